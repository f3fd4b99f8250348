/**
 * Turns an address into the operands of a lane access: a pointer and a stride where lanes are
 * evenly spaced, 32-bit indices where they are not, and both, with a test between them, where
 * they usually are.
 */
import type { Value } from "../ir/ir.js";
import {
  type AddressForm,
  greatestCommonDivisor,
  MAX_NEAR_BYTES,
  type Term,
} from "./address-form.js";
import { staysInRange } from "./bounds.js";
import type { LaneBuilder } from "./lane-builder.js";
import { type LaneAddress, literal, type Operand } from "./lane-ir.js";
import { isUniform, survivesExtension } from "./shape.js";
import type { WideValues } from "./wide-values.js";

export interface WideAddress extends LaneAddress {
  stride: number;
  scale: number;
  /** `even` includes an index that is uneven only where it wraps. */
  spacing: "even" | "tested" | "uneven";
}

type Indexed = Pick<WideAddress, "base" | "index" | "scale">;

const TRUE = literal("i1", 1);
const FALSE = literal("i1", 0);
const MAX_SCALE = 2 ** 30;
/** Beyond this stride an even spacing is no faster than a gather, so it is not tested for. */
const MAX_TESTED_STRIDE = 64;

function isNonNegative(value: Value): boolean {
  if (value.op !== "and" && value.op !== "lshr" && value.op !== "urem") return false;
  const [, operand] = value.args;
  return operand.op === "const" && operand.bits % 32n !== 0n && operand.bits < 2n ** 31n;
}

export class AddressWidener {
  private readonly builder: LaneBuilder;
  private readonly lanes: number;

  constructor(private readonly values: WideValues) {
    this.builder = values.builder;
    this.lanes = values.divergence.lanes;
  }

  /** The address `shift` bytes from `address`, whose form is given. */
  widen(address: Value, form: AddressForm, shift: bigint, mask: Operand): WideAddress {
    const shifted = { ...form, offset: form.offset + shift };
    const stride = this.exactStride(form);
    if (stride !== undefined) return this.linear(address, shifted, shift, stride);

    const indexed = this.indexed(address, shifted, shift);
    const shape = this.values.divergence.shapeOf(address);
    if (shape.kind !== "varying" && Math.abs(shape.stride) <= MAX_TESTED_STRIDE) {
      if (shape.stride % indexed.scale === 0) return this.tested(indexed, shape.stride, mask);
    }
    return {
      ...indexed,
      isLinear: FALSE,
      pointer: literal(address.type, 0),
      stride: 0,
      spacing: "uneven",
    };
  }

  /** Lane 0's address, when all of its parts are linear. */
  firstLane({ root, terms, offset, wrapUnit }: AddressForm): Operand {
    const { builder } = this;
    let sum = this.scalarSum(terms);
    if (wrapUnit !== undefined)
      sum = builder.cast("sext", builder.cast("trunc", sum, "i32"), "i64");
    return builder.ptradd(builder.ptradd(this.values.stored(root), sum), offset);
  }

  private strideOf(value: Value): number | undefined {
    const shape = this.values.divergence.shapeOf(value);
    return shape.kind === "linear" ? shape.stride : undefined;
  }

  private exactStride({ root, terms, isNear }: AddressForm): number | undefined {
    // Lane 0 may be off, and must still be near.
    const limit = isNear ? MAX_NEAR_BYTES / this.lanes : MAX_SCALE;
    let sum = this.strideOf(root);
    for (const { value, scale } of terms) {
      const stride = this.strideOf(value);
      if (sum === undefined || stride === undefined) return undefined;
      sum += stride * Number(scale);
      if (Math.max(Math.abs(sum), Math.abs(stride * Number(scale))) > limit) return undefined;
    }
    return sum;
  }

  private scalarSum(terms: Term[]): Operand {
    const { builder } = this;
    let sum: Operand = literal("i64", 0);
    for (const { value, extension, scale } of terms) {
      const extended = builder.resize(extension, this.values.stored(value), "i64");
      sum = builder.binary("add", sum, builder.binary("mul", extended, scale));
    }
    return sum;
  }

  private linear(address: Value, form: AddressForm, shift: bigint, stride: number): WideAddress {
    const { builder, values, lanes } = this;
    const mayWrap = form.terms.filter(({ value }) => {
      const shape = values.divergence.shapeOf(value);
      return value.type !== "i64" && !survivesExtension(shape, value.type, lanes);
    });
    const evenly = (pointer: Operand): WideAddress => {
      const index = literal("i32", 0, true, Math.sign(stride));
      const scale = Math.abs(stride);
      return { isLinear: TRUE, pointer, stride, base: pointer, index, scale, spacing: "even" };
    };
    if (mayWrap.length === 0) return evenly(this.firstLane(form));
    if (form.isNear && mayWrap.every(({ value }) => value.type === "i32")) {
      // A valid offset fits in 32 bits, and in that width wrapping changes nothing.
      return evenly(this.firstLane({ ...form, wrapUnit: 1n }));
    }
    let isLinear: Operand = TRUE;
    for (const { value, extension } of mayWrap) {
      const span = (this.strideOf(value) as number) * (lanes - 1);
      const holds = staysInRange(builder, values.stored(value), extension === "sext", span);
      isLinear = builder.binary("and", isLinear, holds);
    }
    const pointer = this.firstLane(form);
    return { ...this.indexed(address, form, shift), isLinear, pointer, stride, spacing: "even" };
  }

  private indexed(address: Value, form: AddressForm, shift: bigint): Indexed {
    const { builder, values } = this;
    const isSame = (value: Value): boolean => isUniform(values.divergence.shapeOf(value));
    const differing = form.terms.filter(({ value }) => !isSame(value));
    const rest = { ...form, terms: form.terms.filter(({ value }) => isSame(value)) };
    const [term] = differing;
    const isExact = form.wrapUnit === undefined;
    if (isExact && isSame(form.root) && differing.length === 1 && term.value.type !== "i64") {
      if (term.scale > 0 && term.scale <= MAX_SCALE) return this.byOneIndex(rest, term);
    }
    if (form.isNear && !values.isWide(form.root)) return this.byOffsets(rest, differing);
    const base = builder.ptradd(values.vector(address), shift);
    return { base, index: literal("i32", 0, true), scale: 1 };
  }

  private byOneIndex(rest: AddressForm, { value, extension, scale }: Term): Indexed {
    const { builder } = this;
    let index = builder.resize(extension, this.values.vector(value), "i32");
    let { offset } = rest;
    if (extension === "zext" && value.type === "i32" && !isNonNegative(value)) {
      // Gathers take signed indices: count from the middle of the unsigned range.
      index = builder.binary("xor", index, 2 ** 31);
      offset += scale << 31n;
    }
    return { base: this.firstLane({ ...rest, offset }), index, scale: Number(scale) };
  }

  /** Sums the terms in 32 bits, in the largest unit that they share. */
  private byOffsets(rest: AddressForm, differing: Term[]): Indexed {
    const { builder, values } = this;
    const rootStride = this.strideOf(rest.root) as number;
    const scales = [...rest.terms, ...differing].map(({ scale }) => scale);
    const shared = [...scales, BigInt(rootStride), rest.wrapUnit ?? 0n].reduce(
      greatestCommonDivisor,
    );
    const unit = shared > 0n && shared <= MAX_SCALE ? shared : 1n;
    const inUnits = (term: Term): Term => ({ ...term, scale: term.scale / unit });

    const sum = builder.cast("trunc", this.scalarSum(rest.terms.map(inUnits)), "i32");
    let index = rootStride === 0 ? sum : builder.ramp(sum, rootStride / Number(unit));
    for (const { value, extension, scale } of differing.map(inUnits)) {
      const narrow = builder.resize(extension, values.vector(value), "i32");
      index = builder.binary("add", index, builder.binary("mul", narrow, scale));
    }
    const base = builder.ptradd(values.stored(rest.root), rest.offset);
    return { base, index: builder.splat(index), scale: Number(unit) };
  }

  /** Compares the active lanes with an even spacing from lane 0. */
  private tested(indexed: Indexed, stride: number, mask: Operand): WideAddress {
    const { builder } = this;
    const { base, index, scale } = indexed;
    const actual = base.wide ? base : index;
    const step = stride / scale;
    const first = builder.reduce("firstLane", actual);
    const differs = builder.compare("ne", actual, builder.ramp(first, step));
    const isEven = builder.not(builder.reduce("any", builder.binary("and", mask, differs)));
    if (base.wide)
      return { ...indexed, isLinear: isEven, pointer: first, stride, spacing: "tested" };

    const inRange = staysInRange(builder, first, true, step * (this.lanes - 1));
    const offset = builder.binary("mul", builder.cast("sext", first, "i64"), scale);
    const isLinear = builder.binary("and", isEven, inRange);
    return {
      ...indexed,
      isLinear,
      pointer: builder.ptradd(base, offset),
      stride,
      spacing: "tested",
    };
  }
}
