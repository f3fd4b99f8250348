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
 * - `bitcast` keeps the bits, between any two types of one width: pointers and `i64` too.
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
  "bitcast",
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

/** Too costly to run needlessly, or to run again. */
export const slowOps: ReadonlySet<string> = new Set([
  "sdiv",
  "udiv",
  "srem",
  "urem",
  "fdiv",
  "sqrt",
]);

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
