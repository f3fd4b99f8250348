/**
 * The engine over shared memory. Jobs go to the Workers through `Control`, except those that the
 * JavaScript thread must do itself and those that are over before a Worker would wake.
 */
import { DeviceError } from "../device.js";
import { Control, type Units } from "./control.js";
import {
  createControlMemory,
  QUEUE_COUNT,
  RING_RECORDS,
  recordAt,
  stepCount,
} from "./control-layout.js";
import { Crew } from "./crew.js";
import {
  deliver,
  type Engine,
  GRACE_MILLISECONDS,
  type Job,
  type Lane,
  type Ticket,
} from "./engine.js";
import { blockingError, lossError } from "./errors.js";
import type { WasmHost } from "./host.js";
import { Runner } from "./runner.js";
import { copyBox, type Ending, PAGE_BYTES, Stop, within } from "./work.js";

/** How often a stopped launch is looked at. */
const PATROL_MILLISECONDS = 5;
/** Below this there is no point in trying for a smaller memory. */
const MIN_PAGES = 1024;

/** A lane holds a queue only while it has records that are not collected. */
interface LaneState {
  units: Units;
  queue: number | undefined;
  records: number;
}

/** Shared memory is reserved whole, and phones refuse the 4 GiB that others grant. */
function reserveMemory(pages: number): { memory: WebAssembly.Memory; maxPages: number } {
  try {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: pages, shared: true });
    return { memory, maxPages: pages };
  } catch (error) {
    if (pages > MIN_PAGES) return reserveMemory(Math.floor(pages / 2));
    throw new DeviceError("allocation", `cannot reserve WebAssembly memory: ${error}`);
  }
}

export class Pool implements Engine {
  loss: DeviceError | undefined = undefined;
  readonly maxPages: number;
  private readonly control: Control;
  private readonly crew: Crew;
  /** The JavaScript thread's own. */
  private readonly runner: Runner;
  private readonly freeQueues: number[] = [];
  private queuesUsed = 0;
  /** When each stopped record was first seen at the head of its queue. */
  private readonly stopTimes = new Map<number, number>();
  private collectedStops = 0;
  private onNews: (() => void) | undefined = undefined;
  private patrolTimer: ReturnType<typeof setTimeout> | undefined = undefined;

  constructor(private readonly host: WasmHost) {
    const { memory, maxPages } = reserveMemory(Math.floor(host.memoryBytes / PAGE_BYTES));
    const ring = (): void => this.onNews?.();
    this.maxPages = maxPages;
    this.runner = new Runner(memory, host.threads);
    this.control = new Control(createControlMemory(host.threads), host.now, () => host.defer(ring));
    this.crew = new Crew(host, memory, this.control, {
      onReply: ring,
      onFailure: (reason) => this.lose(reason),
    });
  }

  get bytes(): Uint8Array {
    return this.runner.bytes;
  }

  grow(pages: number): boolean {
    try {
      this.runner.reach(pages);
    } catch {
      return false;
    }
    this.control.write("pages", pages);
    return true;
  }

  store(address: number, bytes: Uint8Array): void {
    this.bytes.set(bytes, address);
  }

  learn(code: number, module: WebAssembly.Module): void {
    this.runner.learn(code, module);
    this.crew.tell({ kind: "learn", code, module });
  }

  forget(code: number): void {
    this.runner.forget(code);
    this.crew.tell({ kind: "forget", code });
  }

  expect(tiles: number, units: Units): void {
    const busyQueues = this.queuesUsed - this.freeQueues.length;
    this.crew.muster(stepCount(tiles) + busyQueues, units);
  }

  openLane(units: Units): Lane {
    const lane: LaneState = { units, queue: undefined, records: 0 };
    return { start: (job, mayLinger) => this.start(lane, job, mayLinger) };
  }

  news(): number {
    if (this.hasStops()) this.patrol();
    return this.control.read("news");
  }

  awaitNews(seen: number, milliseconds: number): void {
    if (!this.host.canBlock) throw blockingError();
    const limit = this.hasStops() ? PATROL_MILLISECONDS : Infinity;
    this.control.awaitNews(seen, Math.min(milliseconds, limit));
  }

  watch(onNews: () => void): void {
    this.onNews = onNews;
    this.crew.keepAlive(true);
    this.control.listen();
    clearTimeout(this.patrolTimer);
    if (this.hasStops()) this.patrolTimer = setTimeout(onNews, PATROL_MILLISECONDS);
  }

  stopWatching(): void {
    this.onNews = undefined;
    this.crew.keepAlive(false);
  }

  private start(lane: LaneState, job: Job, mayLinger: boolean): Ticket | undefined {
    const { queue } = lane;
    const isNext = queue === undefined || this.control.head(queue) === this.control.tail(queue);
    if (isNext && (job.isBrief || (job.needsHostThread && mayLinger))) return this.runHere(job);
    if (job.needsHostThread || lane.records === RING_RECORDS) return undefined;
    const hasFreeQueue = this.freeQueues.length > 0 || this.queuesUsed < QUEUE_COUNT;
    return queue !== undefined || hasFreeQueue ? this.publish(lane, job) : undefined;
  }

  private runHere(job: Job): Ticket {
    const work = job.prepare();
    const { input } = job;
    const startTime = this.host.now();
    if (input) copyBox(input.from, within(this.bytes, input.to), input.box);
    const ending = { stop: this.runner.run(work, 0, work.tiles), startTime, endTime: startTime };
    this.deliverOutput(job, ending);
    ending.endTime = this.host.now();
    return { hasStarted: () => true, cancel: (): void => {}, collect: () => ending };
  }

  private deliverOutput(job: Job, ending: Ending): void {
    if (job.output) deliver(job, within(this.bytes, job.output.from), ending);
  }

  private publish(lane: LaneState, job: Job): Ticket {
    const { control } = this;
    const work = job.prepare();
    this.expect(work.tiles, lane.units);
    lane.queue ??= this.takeQueue();
    lane.records++;
    const { queue } = lane;
    const position = control.tail(queue);
    const record = recordAt(queue, position);
    const hasEnded = (): boolean => ((control.head(queue) - position) | 0) > 0;
    control.publish(queue, work, lane.units);
    return {
      hasStarted: () => control.hasStarted(queue, record) || hasEnded(),
      cancel: (): void => {
        if (!hasEnded()) control.stop(record, Stop.cancelled);
      },
      collect: () => (hasEnded() ? this.collect(lane, job, record) : undefined),
    };
  }

  private takeQueue(): number {
    const free = this.freeQueues.pop();
    if (free !== undefined) return free;
    this.control.write("queuesUsed", this.queuesUsed + 1);
    return this.queuesUsed++;
  }

  private collect(lane: LaneState, job: Job, record: number): Ending {
    const ending = this.control.endingOf(record);
    if (ending.stop !== Stop.none) {
      this.collectedStops++;
      this.stopTimes.delete(record);
    }
    if (--lane.records === 0) {
      this.freeQueues.push(lane.queue as number);
      lane.queue = undefined;
    }
    this.deliverOutput(job, ending);
    return ending;
  }

  private hasStops(): boolean {
    return !this.loss && this.control.read("stops") !== this.collectedStops;
  }

  /** Ends stopped records: their steps that nobody has, and in time those that will not end. */
  private patrol(): void {
    const { control, stopTimes } = this;
    const now = this.host.now();
    try {
      this.crew.replaceCasualties();
    } catch (error) {
      this.lose(`${error}`);
    }
    for (let queue = 0; queue < this.queuesUsed; queue++) {
      const head = control.head(queue);
      const record = recordAt(queue, head);
      if (head === control.tail(queue) || control.stopOf(record) === Stop.none) continue;
      const offer = control.offer(queue);
      if (offer?.record === record && control.claim(offer, offer.stepsLeft)) {
        control.finish(queue, record, offer.stepsLeft);
      }
      const stopTime = stopTimes.get(record) ?? now;
      stopTimes.set(record, stopTime);
      if (now - stopTime > GRACE_MILLISECONDS) this.crew.evict(queue, record);
    }
  }

  private lose(reason: string): void {
    this.loss ??= lossError(`a Worker failed (${reason})`);
    this.crew.disband();
    this.host.defer(() => this.onNews?.());
  }
}
