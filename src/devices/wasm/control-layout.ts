/** Where the pool's state lies in its shared memory. */

export const QUEUE_COUNT = 64;
export const RING_RECORDS = 1024;

/** A step is one tile, unless there are more tiles than this. */
const MAX_STEPS = 2 ** 24;

/** Offsets count 4-byte words. What different threads write lies in different cache lines. */
export const header = {
  /** Changes whenever there is new work. */
  epoch: 0,
  sleepers: 1,
  workers: 2,
  /** Changes whenever there is something for the JavaScript thread to look at. */
  news: 16,
  listener: 17,
  queuesUsed: 32,
  pages: 33,
  stops: 34,
  size: 64,
};
export const queueLayout = { published: 0, head: 16, nextStep: 17, doneSteps: 18, size: 32 };
export const threadLayout = { record: 0, steps: 1, size: 16 };
export const recordLayout = {
  firstStep: 0,
  endStep: 1,
  stop: 2,
  code: 3,
  firstUnit: 4,
  endUnit: 5,
};
/** These offsets count the record's 8-byte numbers. */
export const recordNumbers = { tiles: 3, startTime: 4, endTime: 5, operands: 6 };
const RECORD_WORDS = 32;
export const MAX_OPERANDS = 9;

const RECORDS_START = header.size + QUEUE_COUNT * queueLayout.size;
export const THREADS_START = RECORDS_START + QUEUE_COUNT * RING_RECORDS * RECORD_WORDS;

export function tilesPerStep(tiles: number): number {
  return Math.ceil(tiles / MAX_STEPS);
}

export function stepCount(tiles: number): number {
  return Math.ceil(tiles / tilesPerStep(tiles));
}

export function createControlMemory(threads: number): SharedArrayBuffer {
  return new SharedArrayBuffer(4 * (THREADS_START + threads * threadLayout.size));
}

export const queueAt = (queue: number): number => header.size + queue * queueLayout.size;
export const threadAt = (thread: number): number => THREADS_START + thread * threadLayout.size;

export function recordAt(queue: number, position: number): number {
  return RECORDS_START + (queue * RING_RECORDS + (position & (RING_RECORDS - 1))) * RECORD_WORDS;
}
