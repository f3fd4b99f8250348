/**
 * The edges that a queue adds to the graph, and when its commands go to the device.
 *
 * These edges only order. A failure passes along wait lists alone, so that one failed or cancelled
 * command does not take with it the unrelated ones that share its queue. Every method that
 * changes the graph is called with the scheduler paused.
 */
import type { LaunchCommand } from "../../devices/device.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { Channel } from "./channel.js";
import { type Command, needsHost } from "./command.js";

export interface Ordering {
  /** A command that `awaitsAll` ends only after all those before it. */
  add(command: Command, awaitsAll: boolean): void;
  /** Runs a launch to its end, if nothing is ahead of it and its device finds that quickest. */
  runAtOnce?(launch: LaunchCommand): boolean;
  /** The last of the command's blockers has ended. */
  unblock(command: Command): void;
  /** The command has ended. */
  remove(command: Command): void;
  /** Commands whose ends imply the end of all that were added. */
  frontier(): Command[];
  release(): void;
}

/** One stream keeps the order, so a command need not wait for those ahead of it to end. */
export class InOrder implements Ordering {
  private readonly channel: Channel;
  private firstWaiting: Command | undefined = undefined;
  private last: Command | undefined = undefined;
  /** The command that runs on the host, which the stream cannot wait for. */
  private onHost: Command | undefined = undefined;
  private isAdvancing = false;

  constructor(device: ClDevice, isProfiled: boolean, isChecked: boolean) {
    this.channel = new Channel(device, isProfiled, isChecked);
  }

  add(command: Command): void {
    if (this.firstWaiting && this.last) this.last.next = command;
    else this.firstWaiting = command;
    this.last = command;
    this.advance();
  }

  runAtOnce(launch: LaunchCommand): boolean {
    return !this.last && this.channel.runAtOnce(launch);
  }

  unblock(): void {
    this.advance();
  }

  remove(command: Command): void {
    if (this.onHost === command) this.onHost = undefined;
    if (this.last === command) this.last = undefined;
    this.advance();
  }

  frontier(): Command[] {
    return this.last ? [this.last] : [];
  }

  release(): void {
    this.channel.release();
  }

  private advance(): void {
    // A marker can end within this loop, which must not then be entered again.
    if (this.isAdvancing) return;
    this.isAdvancing = true;
    while (this.firstWaiting && this.mayStart(this.firstWaiting)) {
      const command: Command = this.firstWaiting;
      this.firstWaiting = command.next;
      command.next = undefined;
      this.start(command);
    }
    this.isAdvancing = false;
  }

  private mayStart(command: Command): boolean {
    if (command.blockers > 0 || this.onHost) return false;
    // Neither host work nor a move runs in the stream, so they wait until it is empty.
    const isOutside = needsHost(command.work) || command.needsMoves();
    return (!isOutside || this.channel.length === 0) && command.gatherMemory();
  }

  private start(command: Command): void {
    const { work } = command;
    if (needsHost(work) || (work.kind === "marker" && this.channel.length === 0)) {
      this.onHost = command;
      command.runHere();
    } else {
      command.submit(work, this.channel);
    }
  }
}

/** So that copies can pass a long kernel even on a device with one compute unit. */
const MIN_CHANNELS = 4;

/** Ready commands are spread over several streams. Only markers and barriers add edges. */
export class OutOfOrder implements Ordering {
  private readonly channels: Channel[];
  /** The unfinished commands that no later one which awaits all stands for. */
  private readonly open = new Set<Command>();
  private barrier: Command | undefined = undefined;

  constructor(
    private readonly device: ClDevice,
    private readonly isProfiled: boolean,
    private readonly isChecked: boolean,
  ) {
    this.channels = [new Channel(device, isProfiled, isChecked)];
  }

  add(command: Command, awaitsAll: boolean): void {
    if (this.barrier) command.follow(this.barrier);
    if (awaitsAll) {
      for (const earlier of this.open) command.follow(earlier);
      this.open.clear();
    }
    this.open.add(command);
    if (command.type === cl.CL_COMMAND_BARRIER) this.barrier = command;
    if (command.blockers === 0) this.unblock(command);
  }

  unblock(command: Command): void {
    if (!command.gatherMemory()) return;
    const { work } = command;
    if (needsHost(work) || work.kind === "marker") command.runHere();
    else command.submit(work, this.shortestChannel());
  }

  remove(command: Command): void {
    this.open.delete(command);
    if (this.barrier === command) this.barrier = undefined;
  }

  frontier(): Command[] {
    return [...this.open];
  }

  release(): void {
    for (const channel of this.channels) channel.release();
  }

  private shortestChannel(): Channel {
    const { channels, device } = this;
    const shortest = channels.reduce((best, next) => (next.length < best.length ? next : best));
    const limit = Math.max(MIN_CHANNELS, device.description.computeUnits);
    if (shortest.length === 0 || channels.length === limit) return shortest;
    const added = new Channel(device, this.isProfiled, this.isChecked);
    channels.push(added);
    return added;
  }
}
