/**
 * The IR's arithmetic. Every operation here is pure and total: it never traps and has one defined
 * result for all operands, so it may be moved anywhere and folded at any stage. Only the sign and
 * payload of a NaN that arithmetic produces are open.
 */

/**
 * Two operands and a result of one integer type. Arithmetic wraps.
 *
 * - A shift or rotation takes its count modulo the width.
 * - Division takes a divisor of 0 as 1, and so does signed division of the least value by -1.
 * - `i1` has only `and`, `or` and `xor`.
 */
export const intBinaryOps = [
  "add",
  "sub",
  "mul",
  "smulhi",
  "umulhi",
  "sdiv",
  "udiv",
  "srem",
  "urem",
  "and",
  "or",
  "xor",
  "shl",
  "lshr",
  "ashr",
  "rotl",
  "smin",
  "smax",
  "umin",
  "umax",
] as const;

/** `clz` and `ctz` of 0 are the width. */
export const intUnaryOps = ["clz", "ctz", "popcount"] as const;

/**
 * IEEE 754, rounding to nearest even. `rsqrt` is `sqrt` and then `fdiv`, but a target that has an
 * instruction within 2 ulp may use it for `f32`.
 */
export const floatBinaryOps = ["fadd", "fsub", "fmul", "fdiv"] as const;
export const floatUnaryOps = [
  "fneg",
  "fabs",
  "sqrt",
  "rsqrt",
  "floor",
  "ceil",
  "ftrunc",
  "rint",
] as const;

/**
 * `a * b + c`. `fma` rounds once. `mad` becomes `fma` on a target that has the instruction, and
 * `fmul` then `fadd` on one that does not; nothing else is ever contracted.
 */
export const floatTernaryOps = ["fma", "mad"] as const;

/**
 * A GPU's estimates for `f32`, which may take subnormals as zero. Only the PTX back end makes them, and
 * they are never folded.
 */
export const estimateOps = [
  "near_exp2",
  "near_log2",
  "near_recip",
  "near_sqrt",
  "near_sin",
  "near_cos",
] as const;

/** Two integers or two pointers of one type; the result is `i1`. */
export const intCompareOps = ["eq", "ne", "slt", "sle", "ult", "ule"] as const;

/** With a NaN operand `fne` is true and the others are false. */
export const floatCompareOps = ["feq", "fne", "flt", "fle"] as const;

/**
 * One operand, converted to the instruction's type.
 *
 * - `fptosi` and `fptoui` round toward zero. A NaN, or a value outside the result's range, gives
 *   some value, which may differ between targets.
 * - `fromhalf` takes the `i16` of a half's bits to an `f32`, and `tohalf` rounds to the nearest half.
 *   A subnormal half is never flushed.
 * - `bitcast` keeps the bits, between any two types of one width: pointers and `i64` too.
 * - `spacecast` goes between `ptr.generic` and a global, local or private pointer (`generic.ts`).
 *   Null stays null, and a generic pointer into another space gives null. No back end meets it.
 */
export const castOps = [
  "trunc",
  "zext",
  "sext",
  "fptosi",
  "fptoui",
  "sitofp",
  "uitofp",
  "fpext",
  "fptrunc",
  "fromhalf",
  "tohalf",
  "bitcast",
  "spacecast",
] as const;

/** `select` takes an `i1` and two values. `ptradd` takes a pointer and an `i64` count of bytes. */
export const otherPureOps = ["select", "ptradd"] as const;

export const pureOps = [
  ...intBinaryOps,
  ...intUnaryOps,
  ...floatBinaryOps,
  ...floatUnaryOps,
  ...floatTernaryOps,
  ...estimateOps,
  ...intCompareOps,
  ...floatCompareOps,
  ...castOps,
  ...otherPureOps,
] as const;

export const divisionOps: ReadonlySet<string> = new Set(["sdiv", "udiv", "srem", "urem"]);

/** Too costly to run needlessly, or to run again. */
export const slowOps: ReadonlySet<string> = new Set([...divisionOps, "fdiv", "sqrt"]);

export type BinaryOp = (typeof intBinaryOps | typeof floatBinaryOps)[number];
export type UnaryOp = (typeof intUnaryOps | typeof floatUnaryOps)[number];
export type TernaryOp = (typeof floatTernaryOps)[number];
export type CompareOp = (typeof intCompareOps | typeof floatCompareOps)[number];
export type EstimateOp = (typeof estimateOps)[number];
export type CastOp = (typeof castOps)[number];
export type PureOp = (typeof pureOps)[number];

export const atomicOps = [
  "add",
  "sub",
  "and",
  "or",
  "xor",
  "smin",
  "smax",
  "umin",
  "umax",
  "xchg",
  "cmpxchg",
] as const;
export type AtomicOp = (typeof atomicOps)[number];

/**
 * C11's fences, as other work-items of the whole device see them, or only those of the group.
 * `leading_seq_cst` is a `seq_cst` that is there only to give the next atomic access that order.
 */
export const fenceKinds = [
  "seq_cst",
  "leading_seq_cst",
  "acq_rel",
  "group_seq_cst",
  "group_acq_rel",
] as const;
export type FenceKind = (typeof fenceKinds)[number];

/** Each takes an `i32` dimension and gives an `i64`, as `get_global_id` and its kin do. */
export const workItemQueries = [
  "global_id",
  "local_id",
  "group_id",
  "global_size",
  "local_size",
  "enqueued_local_size",
  "num_groups",
  "global_offset",
] as const;
export type WorkItemQuery = (typeof workItemQueries)[number];

/** No device has larger work-groups. A power of two. */
export const MAX_WORK_GROUP_SIZE = 4096;

/**
 * A sub-group is a run of `width` consecutive linear local ids. Its _active_ work-items are those
 * that come to an instruction together.
 *
 * - `width` is the target's, a power of two up to 32. `id` numbers the sub-group in its work-group,
 *   and `lane` the work-item in its sub-group. Each gives an `i32`.
 * - `ballot [condition]` gives an `i32` with a bit for each active lane whose condition holds.
 * - `shuffle [value, lane]` gives the value of that lane, modulo the width, or some value if it is
 *   not active. `broadcast` is the same where all active work-items name one lane.
 * - `sync` orders all memory among the active work-items.
 */
export const subGroupOps = [
  "width",
  "id",
  "lane",
  "ballot",
  "shuffle",
  "broadcast",
  "sync",
] as const;
export type SubGroupOp = (typeof subGroupOps)[number];

/** What a launch hands to its kernel, with each value's type. */
export const launchValueTypes = {
  /** The argument block, laid out as the kernel's signature says. */
  arguments: "ptr.constant",
  /** The work-group's memory for `__local` arguments. */
  local_arguments: "ptr.local",
  printf_buffer: "ptr.global",
  work_dim: "i32",
} as const;
export type LaunchValue = keyof typeof launchValueTypes;
