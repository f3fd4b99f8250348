/** A Worker of the pool: it takes a run of tiles from each queue in turn. */
import { Control, type Offer } from "../control.js";
import { tilesPerStep } from "../control-layout.js";
import type { CodeMessage, JoinMessage, WorkerPort } from "../messages.js";
import { Runner } from "../runner.js";
import { nextRunLength, Stop } from "../work.js";

const MAX_UNCHECKED_TILES = 4096;

/** How many steps to take of a queue's head, which is known by its first step. */
interface Pace {
  firstStep: number;
  steps: number;
}

export class PoolThread {
  private readonly thread: number;
  private readonly control: Control;
  private readonly runner: Runner;
  private readonly paces: (Pace | undefined)[] = [];
  private isDoomed = false;

  constructor(
    { thread, memory, control }: JoinMessage,
    private readonly port: WorkerPort,
  ) {
    this.thread = thread;
    this.control = new Control(control, port.now, () => port.post({ kind: "ring" }));
    this.runner = new Runner(memory, thread);
    this.control.join();
  }

  receive(message: CodeMessage): void {
    if (message.kind === "learn") this.runner.learn(message.code, message.module);
    else this.runner.forget(message.code);
    this.serve();
  }

  /** Returns to the event loop only for code that it lacks, which is then among its messages. */
  serve(): void {
    const { control, thread } = this;
    while (!this.isDoomed) {
      const epoch = control.read("epoch");
      const queues = control.read("queuesUsed");
      let isIdle = true;
      for (let queue = 0; queue < queues && !this.isDoomed; queue++) {
        const offer = control.offer(queue);
        if (!offer || thread < offer.firstUnit || thread >= offer.endUnit) continue;
        if (!this.runner.knows(offer.code)) return;
        isIdle = false;
        this.take(offer);
      }
      if (isIdle) control.awaitWork(epoch);
    }
  }

  private take(offer: Offer): void {
    const { control, thread } = this;
    const { queue, record, stepsLeft } = offer;
    const pace = this.paceOf(offer);
    // Runs shrink towards the end, so that all threads finish together.
    const share = Math.ceil(stepsLeft / (2 * (offer.endUnit - offer.firstUnit)));
    const steps = Math.min(pace.steps, share);
    if (!control.claim(offer, steps)) return;
    if (control.stopOf(record) === Stop.none) {
      const startTime = this.port.now();
      control.enter(thread, record, steps);
      const stop = this.run(offer, steps);
      this.isDoomed = !control.leave(thread, record);
      if (this.isDoomed) return;
      if (stop !== Stop.none) control.stop(record, stop);
      pace.steps = nextRunLength(steps, this.port.now() - startTime);
    } else {
      pace.steps = stepsLeft;
    }
    control.finish(queue, record, steps);
  }

  private paceOf({ queue, nextStep, stepsTaken }: Offer): Pace {
    const firstStep = (nextStep - stepsTaken) | 0;
    let pace = this.paces[queue];
    if (pace?.firstStep !== firstStep) {
      pace = { firstStep, steps: 1 };
      this.paces[queue] = pace;
    }
    return pace;
  }

  private run({ record, stepsTaken }: Offer, steps: number): Stop {
    const work = this.control.workOf(record);
    const grain = tilesPerStep(work.tiles);
    const endTile = Math.min((stepsTaken + steps) * grain, work.tiles);
    this.runner.reach(this.control.read("pages"));
    if (grain === 1) return this.runner.run(work, stepsTaken, endTile);
    // In so large a launch even one step is long, and must heed a stop.
    let stop: Stop = Stop.none;
    for (let tile = stepsTaken * grain, count = 1; tile < endTile && stop === Stop.none; ) {
      stop = this.runner.run(work, tile, Math.min(tile + count, endTile));
      stop ||= this.control.stopOf(record);
      tile += count;
      count = Math.min(2 * count, MAX_UNCHECKED_TILES);
    }
    return stop;
  }
}
