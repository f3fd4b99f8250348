/**
 * The contract between the library's device-side enqueue and the runtime. `builtins/enqueue/family.cl`
 * declares the same structures.
 *
 * A _family_ is a launch by the host with all its descendants. It has a block of device memory: a
 * header with a row for each queue, the table of events, and the log to which kernels append commands.
 */

/** `__Context`, which comes before the arguments of a kernel that `enqueues`, and keeps their alignment. */
export const contextFields = { family: 0, launch: 8 };
export const CONTEXT_BYTES = 128;

/** `__Family` */
export const headerFields = {
  defaultQueue: 0,
  queueCount: 8,
  eventsOffset: 12,
  eventCapacity: 16,
  logOffset: 20,
  maxGroupSize: 24,
  chosenGroupSize: 28,
  preferredMultiple: 32,
  subGroupSize: 36,
  localMemoryBytes: 40,
  needsUniformGroups: 44,
  tellsErrors: 48,
  logBytes: 52,
  liveEvents: 56,
  eventCursor: 64,
};
export const HEADER_BYTES = 72;

/** The most work-items in a group of a child that gave no local size. */
export const CHOSEN_GROUP_SIZE = 256;

/** `__QueueRow` */
export const queueFields = { handle: 0, room: 8 };
export const QUEUE_ROW_BYTES = 16;

/** `__Event` */
export const eventFields = {
  references: 0,
  status: 8,
  isUser: 12,
  timesTarget: 16,
  runTime: 24,
  totalTime: 32,
};
export const EVENT_BYTES = 40;

/** `__Record`. The block's arguments follow it, and then the 4-byte indices of the events to wait for. */
export const recordFields = {
  bytes: 0,
  queue: 4,
  launch: 8,
  kernel: 12,
  event: 16,
  waitCount: 20,
  argumentBytes: 24,
  workDim: 28,
  globalOffset: 32,
  globalSize: 56,
  localSize: 80,
};
export const RECORD_BYTES = 104;

/** As a record's kernel, which makes it a marker, or as its event. */
export const NONE = -1;
