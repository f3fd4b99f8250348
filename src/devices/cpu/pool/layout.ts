/**
 * The native memory that JavaScript and the pool's threads share: byte offsets of 64-bit words.
 * Words that different threads write often lie 128 bytes apart, in different cache lines.
 */

/** Streams that can have commands in the pool at one time. Further ones wait their turn. */
export const MAX_QUEUES = 256;

/** A command, as the pool sees it: `entry(payload, firstTile, endTile, scratch)` over all tiles. */
export const recordLayout = {
  entry: 0,
  tiles: 8,
  scratchBytes: 16,
  flushSubnormals: 24,
  /** It is expected to end sooner than a thread could be woken to help. */
  isBrief: 32,
  next: 40,
  /** A `StopReason`. */
  stop: 48,
  /** A `RecordState`. */
  state: 56,
  startTime: 64,
  endTime: 72,
  payload: 128,
} as const;

export const RecordState = { queued: 0, running: 1, done: 2 } as const;
export const StopReason = { none: 0, cancelled: 1, noScratch: 2 } as const;

/**
 * Runs a list of records in order. The tiles of all its records are numbered by one sequence of
 * tickets that never restarts, so a thread cannot mistake one record's tiles for another's.
 */
export const queueLayout = {
  pool: 0,
  /** The compute units that may serve it. */
  firstUnit: 8,
  endUnit: 16,
  current: 24,
  /** Copied from the current record, which only a thread that holds a ticket may read. */
  isBrief: 32,
  /** The end of the current record's tickets. */
  limit: 40,
  /** Records published and not yet done. */
  pending: 48,
  nextTicket: 128,
  finishedTickets: 136,
  size: 256,
} as const;

/** One for each compute unit, and one for the JavaScript thread. */
export const workerLayout = {
  pool: 0,
  unit: 8,
  thread: 16,
  scratch: 24,
  scratchBytes: 32,
  /** The first ticket of its latest claim. */
  ticket: 40,
  takesOnlyBrief: 48,
  /** A `struct timespec`. */
  deadline: 56,
  /** Room for the floating-point control register. */
  floatMode: 72,
  /** A `WorkerState`. */
  state: 128,
  /** Linux and macOS need at most 64 bytes for each. */
  mutex: 192,
  condition: 256,
  size: 384,
} as const;

/** A dozing worker looks for work again within a millisecond; a sleeping one must be woken. */
export const WorkerState = { awake: 0, dozing: 1, asleep: 2 } as const;

export const poolLayout = {
  unitCount: 0,
  /** Queues in use have indices below this. */
  queueCount: 8,
  closing: 16,
  /** The two ends of the pipe that tells JavaScript of a completion. */
  bellReader: 24,
  bellWriter: 32,
  /** The lowest address of the stack on which the JavaScript thread runs tiles. */
  callerStack: 40,
  completions: 128,
  /** JavaScript is away, and wants the pipe written at the next completion. */
  listening: 136,
  /** Unit 0 is at work, in the person of its worker or of the JavaScript thread. */
  seatTaken: 256,
  queues: 384,
  caller: 384 + MAX_QUEUES * queueLayout.size,
  workers: 384 + MAX_QUEUES * queueLayout.size + workerLayout.size,
} as const;

/** Of each thread that runs tiles. Spill frames of large kernels and LLVM itself need megabytes. */
export const STACK_BYTES = 32 * 2 ** 20;

/** The payload of a copy or a fill. A tile is a piece of a row. */
export const transferLayout = {
  to: 0,
  toRowPitch: 8,
  toSlicePitch: 16,
  from: 24,
  fromRowPitch: 32,
  fromSlicePitch: 40,
  rowBytes: 48,
  rowCount: 56,
  pieceBytes: 64,
  piecesPerRow: 72,
  /** 0 for a copy. */
  patternBytes: 80,
  pattern: 88,
  size: 88 + 128,
} as const;

export const CALL_ARGUMENTS = 5;

/** One in a list of calls to C functions, which ends at a null function or at the first failure. */
export const callLayout = {
  function: 0,
  /** The call has failed if its result has any of these bits. They are then kept in `failure`. */
  failureMask: 8,
  failure: 16,
  /** For each argument the address to load it from, and room for it if it is a constant. */
  sources: 24,
  values: 24 + 8 * CALL_ARGUMENTS,
  size: 24 + 16 * CALL_ARGUMENTS,
} as const;
