/**
 * The Worker that holds the whole device where memory cannot be shared. It runs commands in the
 * order of their arrival, and reads its messages between runs of tiles.
 */
import type { CodeMessage, LoneMessage, RunMessage, WorkerPort } from "../messages.js";
import { Runner } from "../runner.js";
import { copyBox, nextRunLength, packBox, Stop, within } from "../work.js";

const SLICE_MILLISECONDS = 10;

interface Progress {
  command: RunMessage;
  stop: Stop;
  startTime: number;
  nextTile: number;
  runLength: number;
}

export class LoneThread {
  private readonly runner = new Runner(new WebAssembly.Memory({ initial: 1, maximum: 65536 }), 0);
  /** By id, oldest first. */
  private readonly commands = new Map<number, Progress>();

  constructor(private readonly port: WorkerPort) {
    port.post({ kind: "ring" });
  }

  /** It throws if the memory cannot grow, and the device is then lost. */
  receive(message: CodeMessage | LoneMessage): void {
    const { runner, commands } = this;
    if ("pages" in message) runner.reach(message.pages);
    switch (message.kind) {
      case "learn":
        runner.learn(message.code, message.module);
        break;
      case "forget":
        runner.forget(message.code);
        break;
      case "store":
        runner.bytes.set(message.bytes, message.address);
        break;
      case "cancel": {
        const progress = commands.get(message.id);
        if (progress) progress.stop = Stop.cancelled;
        break;
      }
      case "run": {
        if (commands.size === 0) this.port.defer(this.runSlice);
        const start = { stop: Stop.none, startTime: 0, nextTile: 0, runLength: 1 };
        commands.set(message.id, { command: message, ...start });
        break;
      }
    }
  }

  private readonly runSlice = (): void => {
    const deadline = this.port.now() + SLICE_MILLISECONDS;
    for (const progress of this.commands.values()) {
      if (!this.advance(progress, deadline)) {
        this.port.defer(this.runSlice);
        return;
      }
      this.end(progress);
    }
  };

  /** Tells whether the command has ended. */
  private advance(progress: Progress, deadline: number): boolean {
    const { work } = progress.command;
    let time = this.port.now();
    if (progress.nextTile === 0) progress.startTime = time;
    while (progress.stop === Stop.none && progress.nextTile < work.tiles) {
      if (time > deadline) return false;
      const endTile = Math.min(progress.nextTile + progress.runLength, work.tiles);
      progress.stop = this.runner.run(work, progress.nextTile, endTile);
      progress.nextTile = endTile;
      const before = time;
      time = this.port.now();
      progress.runLength = nextRunLength(progress.runLength, time - before);
    }
    return true;
  }

  private end({ command, stop, startTime }: Progress): void {
    const { bytes } = this.runner;
    const { input, output: wanted } = command;
    if (input && stop === Stop.none) copyBox(input.from, within(bytes, input.to), input.box);
    const output = wanted && packBox(within(bytes, wanted.from), wanted.box);
    const ending = { stop, startTime, endTime: this.port.now() };
    this.commands.delete(command.id);
    this.port.post({ kind: "ended", ending, output }, output && [output.memory.buffer]);
  }
}
