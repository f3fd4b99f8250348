/**
 * What the shim and the server agree on. Every constant here is also a macro in the shim, where
 * `shim/shim.h` lays out the same memory as structs and checks the offsets.
 *
 * The server inherits a socket and a memory file. The file is a control block and then the heap.
 * After the first handshake the socket only wakes the server, and tells each side of the other's end.
 */

/** An installed shim outlives an upgrade of the package, so every change to a message raises this. */
export const PROTOCOL_VERSION = 5;

export const SOCKET_DESCRIPTOR = 3;
export const MEMORY_DESCRIPTOR = 4;

/** The heap starts at a multiple of this, in the file and in memory. */
export const HUGE_PAGE_BYTES = 2 ** 21;
/** The largest ordinary page of the systems we run on. */
export const PAGE_BYTES = 2 ** 16;

/** A handle is the address of a slot in the host, which points to the dispatch table. */
export const HANDLE_SLOTS = 2 ** 24;

// Offsets in the control block. The first cache line seldom changes, so both sides keep a copy.
export const SERVER_ASLEEP_AT = 0;
export const SERVER_CPU_AT = 4;
export const HANDLE_COUNT_AT = 8;
export const CALLBACK_COUNT_AT = 12;
export const HOST_CPU_AT = 16;
/** Set while only GPUs have commands. */
export const ONLY_GPU_BUSY_AT = 20;
export const SPINNERS_AT = 64;

/**
 * How long both sides spin in a wait for GPUs alone, which takes no core from a kernel. Waking both
 * has taken 0.2 ms, so a longer wait ends at most 5% late.
 */
export const GPU_SPIN_MICROSECONDS = 4000;

/** A lane is a thread of the host that does one job at a time: a state, a job and its operands. */
export const LANES_AT = 128;
export const LANE_BYTES = 128;
export const LANE_COUNT = 4;
export const LANE_TRANSFERS = 0;
export const LANE_CALLBACKS = 1;
export const LANE_NATIVE_KERNELS = 2;
export const LANE_OUTPUT = 3;

export const LANE_IDLE = 0;
export const LANE_POSTED = 1;
/** Posted, and so short that a thread that waits for the server should do it, and not the lane's. */
export const LANE_OFFERED = 2;
export const LANE_TAKEN = 3;
/** Set by the shim when the server is gone. */
export const LANE_CLOSED = 4;

/** Operands: address, row pitch and slice pitch of the target, the same of the source, the box. */
export const JOB_COPY = 0;
/** Operands: a function and four arguments. */
export const JOB_CALL = 1;
/** Operands: an index among the event callbacks, and a status. */
export const JOB_EVENT_CALLBACK = 2;
/** Operands: an address and a length. */
export const JOB_PRINT = 3;
/** Operand: the address of a request of `gl-protocol.ts`. */
export const JOB_GL = 4;

/**
 * The host keeps each request that the server has promised to accept again, at a place that follows
 * from its bytes. To repeat one it posts that place, as a byte in a ring, and then raises the count.
 */
export const PROMISE_COUNT = 128;
export const PROMISE_WORDS = 32;
/** The place of a request that is too long to keep. */
export const NO_PROMISE = PROMISE_COUNT;
export const POST_COUNT_AT = 1024;
export const POSTS_AT = 2048;
/** A power of two. After so many posts in a row the host waits for a reply, which empties the ring. */
export const POST_COUNT = 2048;

/** What a reply says of promises: those given hold, this request gets one too, or none holds. */
export const VERDICT_KEEP = 0;
export const VERDICT_PROMISE = 1;
export const VERDICT_REVOKE = 2;

/** A ticket is where a host thread waits for a deferred reply: a wait state, a status, an owner flag. */
export const TICKETS_AT = 4096;
export const TICKET_BYTES = 16;
export const TICKET_COUNT = 4096;

export const WAIT_OVER = 0;
export const WAIT_SPINNING = 1;
export const WAIT_ASLEEP = 2;

/** Event callbacks not yet run (function, event, user data): the shim runs them if the server dies. */
export const CALLBACKS_AT = 2 ** 17;
export const CALLBACK_BYTES = 24;
export const CALLBACK_COUNT = 2 ** 20;

/**
 * One call at a time. The request is a serial number, written last; a dispatch slot and a place for a
 * promise, 2 bytes each; the C arguments as 8-byte words; and copies of what they point to, each a
 * length (-1 for null) and bytes padded to a word. The number shares a cache line with the arguments,
 * so one transfer brings the server both.
 *
 * The reply is a wait state, a status, a ticket (or -1), a count of actions, a result, a verdict and
 * the actions.
 */
export const REQUEST_AT = 2 ** 25;
export const MESSAGE_BYTES = 2 ** 28;
export const REPLY_AT = REQUEST_AT + MESSAGE_BYTES;
export const REPLY_ACTIONS_AT = REPLY_AT + 32;
export const CONTROL_BYTES = REPLY_AT + MESSAGE_BYTES;

/** Followed by an address in the host, a length and bytes padded to a word. */
export const ACTION_STORE = 0;
/** Followed by a function and two arguments. */
export const ACTION_CALL = 1;

/** No kernel argument or pattern is longer, so the bytes of one that claims to be are not read. */
export const MAX_VALUE_BYTES = 2 ** 16;
