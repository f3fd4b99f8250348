/**
 * The pool's own state, in shared memory that no kernel can reach.
 *
 * A queue is a ring of records, of which only the head runs. The JavaScript thread publishes
 * records, any thread claims some of the head's steps, and the one that finishes the last step
 * moves the head on. Steps are counted over the queue's whole life, so a claim that was worked out
 * for a record that has since ended cannot succeed. All counts wrap at 32 bits.
 */
import {
  header,
  MAX_OPERANDS,
  queueAt,
  queueLayout,
  recordAt,
  recordLayout,
  recordNumbers,
  stepCount,
  THREADS_START,
  threadAt,
  threadLayout,
} from "./control-layout.js";
import { type Ending, Stop, type Work } from "./work.js";

const Listener = { absent: 0, blocked: 1, inEventLoop: 2 } as const;
const NO_RECORD = 0;
const DOOMED = -1;

/** Waking a thread takes about this long, so looking for as long at most doubles the cost. */
const SPIN_MILLISECONDS = 0.05;

export interface Units {
  first: number;
  end: number;
}

/** The unclaimed steps of a queue's head, as they were a moment ago. */
export interface Offer {
  queue: number;
  record: number;
  code: number;
  firstUnit: number;
  endUnit: number;
  /** In the queue's count, and from the record's start. */
  nextStep: number;
  stepsTaken: number;
  stepsLeft: number;
}

export class Control {
  private readonly words: Int32Array;
  private readonly numbers: Float64Array;
  private readonly threads: number;

  /** `ring` gets the attention of a JavaScript thread that is in its event loop. */
  constructor(
    readonly buffer: SharedArrayBuffer,
    private readonly now: () => number,
    private readonly ring: () => void,
  ) {
    this.words = new Int32Array(buffer);
    this.numbers = new Float64Array(buffer);
    this.threads = (this.words.length - THREADS_START) / threadLayout.size;
  }

  read(name: "epoch" | "news" | "queuesUsed" | "pages" | "stops"): number {
    return Atomics.load(this.words, header[name]);
  }

  write(name: "queuesUsed" | "pages", value: number): void {
    Atomics.store(this.words, header[name], value);
  }

  /** The position of the queue's first record that has not ended. */
  head(queue: number): number {
    return Atomics.load(this.words, queueAt(queue) + queueLayout.head);
  }

  /** The position that the queue's next record will have. */
  tail(queue: number): number {
    return Atomics.load(this.words, queueAt(queue) + queueLayout.published);
  }

  publish(queue: number, { code, tiles, operands }: Work, units: Units): void {
    const { words, numbers } = this;
    const position = this.tail(queue);
    const record = recordAt(queue, position);
    const firstStep = words[recordAt(queue, position - 1) + recordLayout.endStep];
    words[record + recordLayout.firstStep] = firstStep;
    words[record + recordLayout.endStep] = firstStep + stepCount(tiles);
    words[record + recordLayout.stop] = Stop.none;
    words[record + recordLayout.code] = code;
    words[record + recordLayout.firstUnit] = units.first;
    words[record + recordLayout.endUnit] = units.end;
    numbers[record / 2 + recordNumbers.tiles] = tiles;
    numbers.set(operands, record / 2 + recordNumbers.operands);
    Atomics.store(words, queueAt(queue) + queueLayout.published, position + 1);
    if (this.head(queue) === position) this.announce(queue, record);
  }

  offer(queue: number): Offer | undefined {
    const { words } = this;
    for (let head = this.head(queue); head !== this.tail(queue); head = this.head(queue)) {
      const record = recordAt(queue, head);
      const nextStep = Atomics.load(words, queueAt(queue) + queueLayout.nextStep);
      const offer = {
        queue,
        record,
        code: words[record + recordLayout.code],
        firstUnit: words[record + recordLayout.firstUnit],
        endUnit: words[record + recordLayout.endUnit],
        nextStep,
        stepsTaken: (nextStep - words[record + recordLayout.firstStep]) | 0,
        stepsLeft: (words[record + recordLayout.endStep] - nextStep) | 0,
      };
      // Otherwise the record may have been written anew while it was read.
      if (this.head(queue) === head) return offer.stepsLeft > 0 ? offer : undefined;
    }
    return undefined;
  }

  /** Takes the offer's first steps, unless another thread was quicker. They must be finished. */
  claim({ queue, record, nextStep, stepsTaken }: Offer, steps: number): boolean {
    const at = queueAt(queue) + queueLayout.nextStep;
    if (Atomics.compareExchange(this.words, at, nextStep, nextStep + steps) !== nextStep) {
      return false;
    }
    if (stepsTaken === 0) this.numbers[record / 2 + recordNumbers.startTime] = this.now();
    return true;
  }

  finish(queue: number, record: number, steps: number): void {
    const { words } = this;
    const endStep = words[record + recordLayout.endStep];
    const doneBefore = Atomics.add(words, queueAt(queue) + queueLayout.doneSteps, steps);
    if (((doneBefore + steps) | 0) !== endStep) return;
    this.numbers[record / 2 + recordNumbers.endTime] = this.now();
    const head = (Atomics.add(words, queueAt(queue) + queueLayout.head, 1) + 1) | 0;
    if (head !== this.tail(queue)) this.announce(queue, recordAt(queue, head));
    this.tellListener();
  }

  workOf(record: number): Work {
    const first = record / 2 + recordNumbers.operands;
    const operands: number[] = [];
    for (let index = 0; index < MAX_OPERANDS; index++) operands.push(this.numbers[first + index]);
    return {
      code: this.words[record + recordLayout.code],
      tiles: this.numbers[record / 2 + recordNumbers.tiles],
      operands: operands as Work["operands"],
    };
  }

  hasStarted(queue: number, record: number): boolean {
    const nextStep = Atomics.load(this.words, queueAt(queue) + queueLayout.nextStep);
    const isHead = recordAt(queue, this.head(queue)) === record;
    return isHead && nextStep !== this.words[record + recordLayout.firstStep];
  }

  stopOf(record: number): Stop {
    return Atomics.load(this.words, record + recordLayout.stop) as Stop;
  }

  /** No more of its tiles will start. The first reason stays. */
  stop(record: number, reason: Stop): void {
    const at = record + recordLayout.stop;
    if (Atomics.compareExchange(this.words, at, Stop.none, reason) !== Stop.none) return;
    Atomics.add(this.words, header.stops, 1);
    this.tellListener();
  }

  endingOf(record: number): Ending {
    return {
      stop: this.stopOf(record),
      startTime: this.numbers[record / 2 + recordNumbers.startTime],
      endTime: this.numbers[record / 2 + recordNumbers.endTime],
    };
  }

  /** Counts the calling Worker among those that look for work. */
  join(): void {
    Atomics.add(this.words, header.workers, 1);
  }

  /** From here to `leave` the thread touches nothing of the pool's, and so may be terminated. */
  enter(thread: number, record: number, steps: number): void {
    this.words[threadAt(thread) + threadLayout.steps] = steps;
    Atomics.store(this.words, threadAt(thread) + threadLayout.record, record);
  }

  /** False if the thread is doomed. Its steps are then no longer its own. */
  leave(thread: number, record: number): boolean {
    const at = threadAt(thread) + threadLayout.record;
    return Atomics.compareExchange(this.words, at, record, NO_RECORD) === record;
  }

  /** Takes over the steps of the record that the thread is in the middle of. Gives their count. */
  doom(thread: number, record: number): number {
    const at = threadAt(thread);
    const found = Atomics.compareExchange(this.words, at + threadLayout.record, record, DOOMED);
    if (found !== record) return 0;
    Atomics.sub(this.words, header.workers, 1);
    return this.words[at + threadLayout.steps];
  }

  /** For a Worker with nothing to do. */
  awaitWork(epoch: number): void {
    if (this.spinWhile(header.epoch, epoch, SPIN_MILLISECONDS)) return;
    Atomics.add(this.words, header.sleepers, 1);
    Atomics.wait(this.words, header.epoch, epoch);
    Atomics.sub(this.words, header.sleepers, 1);
  }

  /** Blocks the JavaScript thread. */
  awaitNews(news: number, milliseconds: number): void {
    const spin = Math.min(SPIN_MILLISECONDS, milliseconds);
    if (this.spinWhile(header.news, news, spin)) return;
    Atomics.store(this.words, header.listener, Listener.blocked);
    Atomics.wait(this.words, header.news, news, milliseconds - spin);
    Atomics.store(this.words, header.listener, Listener.absent);
  }

  /** Has the next news rung in. */
  listen(): void {
    Atomics.store(this.words, header.listener, Listener.inEventLoop);
  }

  /** Tells whether the word has changed. */
  private spinWhile(word: number, value: number, milliseconds: number): boolean {
    const deadline = this.now() + milliseconds;
    do {
      if (Atomics.load(this.words, word) !== value) return true;
    } while (this.now() < deadline);
    return false;
  }

  private announce(queue: number, record: number): void {
    const { words } = this;
    Atomics.add(words, header.epoch, 1);
    const sleepers = Atomics.load(words, header.sleepers);
    if (sleepers === 0) return;
    const units = words[record + recordLayout.endUnit] - words[record + recordLayout.firstUnit];
    const steps =
      (words[record + recordLayout.endStep] - words[record + recordLayout.firstStep]) | 0;
    // With no other work, the Workers that are awake will come by themselves.
    const coming = this.isOnlyBusy(queue) ? Atomics.load(words, header.workers) - sleepers : 0;
    // Only waking all is sure to reach those of a sub-device.
    const wanted = units === this.threads ? steps - coming : Infinity;
    if (wanted > 0) Atomics.notify(words, header.epoch, wanted);
  }

  private isOnlyBusy(queue: number): boolean {
    for (let other = this.read("queuesUsed") - 1; other >= 0; other--) {
      if (other !== queue && this.head(other) !== this.tail(other)) return false;
    }
    return true;
  }

  private tellListener(): void {
    Atomics.add(this.words, header.news, 1);
    const listener = Atomics.exchange(this.words, header.listener, Listener.absent);
    if (listener === Listener.blocked) Atomics.notify(this.words, header.news);
    else if (listener === Listener.inEventLoop) this.ring();
  }
}
