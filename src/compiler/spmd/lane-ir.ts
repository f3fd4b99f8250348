/**
 * Lane code: what the vectorizer hands to a CPU back end. It is an ordinary sequential program
 * over scalars and over vectors of one width, with no notion of a work-item left in it.
 *
 * It is not SSA: a register may be assigned in several places. One that is assigned in a single
 * place is assigned before every use.
 */
import type { AtomicOp, PureOp } from "../ir/ops.js";
import { bitWidth, type Type } from "../ir/types.js";

export interface Register {
  readonly kind: "register";
  readonly type: Type;
  /** One value for each lane. A wide `i1` is a mask. */
  readonly wide: boolean;
}

/** Lane `l` holds `bits + l * step`. */
export interface Literal {
  readonly kind: "literal";
  readonly type: Type;
  readonly wide: boolean;
  readonly bits: bigint;
  readonly step: bigint;
}

export type Operand = Register | Literal;

interface InstBase {
  results: Register[];
  args: Operand[];
}

/** The IR's arithmetic, all operands wide or none. The condition of a `select` may be scalar. */
export interface Arithmetic extends InstBase {
  op: PureOp;
}

/**
 * `splat` repeats a scalar. `any` and `all` test a mask. `firstLane` is lane 0 of a vector, and
 * `sum` adds its lanes. `lastActive [vector, mask]` is the last lane that the mask has on.
 * `maskBits` gives an `i32` with a bit for each lane of a mask.
 */
export interface Movement extends InstBase {
  op: "copy" | "splat" | "any" | "all" | "firstLane" | "sum" | "lastActive" | "maskBits";
}

/**
 * `[vector, index]` gives the lanes that an `i32` index names, which exist: one for a scalar index,
 * and a vector for a wide one. `picks` stands in for a wide index that is known.
 */
export interface Permutation extends InstBase {
  op: "permute";
  picks: number[] | undefined;
}

/** `load [address]` and `store [address, value]`: a scalar, or all of a vector. */
export interface PlainAccess extends InstBase {
  op: "load" | "store";
  /** `invariant` memory is always readable, and does not change while the code runs. */
  memory: "ordinary" | "invariant" | "volatile";
}

/**
 * An access at an address for each lane; `laneOperands` names the arguments. Only lanes that the
 * mask has on touch memory, and at least one is on. Of lanes that store to one address, any wins.
 */
export interface LaneAccess extends InstBase {
  op: "loadLanes" | "storeLanes";
  /** The results or stored values, all of one type, lie at these ascending offsets from 0. */
  offsets: number[];
  stride: number;
  scale: number;
  /** No other thread uses this memory, and a vector's width around it is readable and writable. */
  exclusive: boolean;
  /** A hint: nothing reads what this stores until the kernel has ended. */
  isOutput?: boolean;
  /** A hint: neighbouring lanes may load one element. Their indices differ by less than 2^31. */
  isGradual?: boolean;
}

/** With the operands of `LaneAccess`, lane after lane; with scalar operands, once. */
export interface LaneAtomic extends InstBase {
  op: "atomic";
  operation: AtomicOp;
  scale: number;
  exclusive: boolean;
}

/** Keeps accesses on either side of it in order: for all threads, or against the compiler only. */
export interface Fence extends InstBase {
  op: "fence";
  scope: "device" | "thread";
  /** It need not keep a store before a later load, and so costs nothing on x86. */
  isAcquireRelease?: boolean;
}

/** `[address]`, which need not be valid, will soon be loaded from. A back end may ignore it. */
export interface Prefetch extends InstBase {
  op: "prefetch";
}

export type LaneInst =
  Arithmetic | Movement | Permutation | PlainAccess | LaneAccess | LaneAtomic | Fence | Prefetch;

/** `barrier` has one target, and is gone before a back end sees the code. */
export interface Exit {
  op: "jump" | "branch" | "barrier" | "return";
  args: Operand[];
  targets: LaneBlock[];
  /** A branch that nearly always goes to its first target. */
  isUsual?: boolean;
  /** A barrier whose vectors go on before those that wait at any other. */
  isPause?: boolean;
  /** A barrier that only gives the other vectors a turn: see `turns.ts`. */
  isYield?: boolean;
}

export interface LaneBlock {
  insts: LaneInst[];
  exit: Exit;
}

export interface LaneFunction {
  lanes: number;
  params: Register[];
  /** In reverse postorder. */
  blocks: LaneBlock[];
}

/** Where the lanes of an access point. Both forms give the same addresses when `isLinear` holds. */
export interface LaneAddress {
  /** A scalar condition under which lane `l` is at `pointer + l * stride`. */
  isLinear: Operand;
  pointer: Operand;
  /** Lane `l` is at `base + index[l] * scale`, for a signed `i32` index. The base may be wide. */
  base: Operand;
  index: Operand;
}

export function laneArguments(mask: Operand, address: LaneAddress, values: Operand[]): Operand[] {
  return [mask, address.isLinear, address.pointer, address.base, address.index, ...values];
}

export function laneOperands(
  inst: LaneAccess | LaneAtomic,
): LaneAddress & { mask: Operand; values: Operand[] } {
  const [mask, isLinear, pointer, base, index, ...values] = inst.args;
  return { mask, isLinear, pointer, base, index, values };
}

export function register(type: Type, wide: boolean): Register {
  return { kind: "register", type, wide };
}

export function literal(type: Type, value: bigint | number, wide = false, step = 0): Literal {
  const bits = BigInt.asUintN(bitWidth(type), BigInt(value));
  return { kind: "literal", type, wide, bits, step: BigInt(step) };
}

export function isLiteral(operand: Operand, value: number): boolean {
  return operand.kind === "literal" && operand.step === 0n && operand.bits === BigInt(value);
}

export function hasEffect(inst: LaneInst): boolean {
  if (inst.op === "load") return inst.memory === "volatile";
  return inst.op === "atomic" || inst.results.length === 0;
}
