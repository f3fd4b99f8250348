/** The half of an array that computes nothing: each method adds to an expression. */
import type { ArrayType, Context, TypedArray } from "../../index.js";
import { invalid, refusal } from "../checks.js";
import type { DeviceArray } from "./device-array.js";
import { checkScalar, checkType, type ElementType, type Scalar, TYPES } from "./element-types.js";
import { constant, type Expression, OPERAND_NAMES, operation } from "./expression.js";
import { castCode, type OperationName, operationCode } from "./operations.js";

/** An array of the same type and length, or one value for all elements. */
export type Operand<Data extends TypedArray> = DeviceArray<Data> | Scalar<Data> | number;

/** An element other than 0 means true. Comparisons give 1. */
export type Mask = DeviceArray<Uint8Array>;

export abstract class Elementwise<Data extends TypedArray> {
  /** @internal */
  readonly expression: Expression;
  readonly context: Context;
  readonly length: number;

  /** @internal */
  constructor(context: Context, length: number, expression: Expression) {
    this.context = context;
    this.length = length;
    this.expression = expression;
  }

  get type(): ArrayType<Data> {
    return this.expression.type.array as ArrayType<Data>;
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return `device array of ${this.type.name}`;
  }

  add(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("add", other);
  }

  sub(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("sub", other);
  }

  mul(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("mul", other);
  }

  /** Integers round towards zero, and give 0 for a divisor of 0. */
  div(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("div", other);
  }

  /** Has the sign of this array, as `%` does. Integers give 0 for a divisor of 0. */
  rem(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("rem", other);
  }

  minimum(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("minimum", other);
  }

  maximum(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("maximum", other);
  }

  neg(): DeviceArray<Data> {
    return this.#apply("neg");
  }

  abs(): DeviceArray<Data> {
    return this.#apply("abs");
  }

  eq(other: Operand<Data>): Mask {
    return this.#compare("eq", other);
  }

  ne(other: Operand<Data>): Mask {
    return this.#compare("ne", other);
  }

  lt(other: Operand<Data>): Mask {
    return this.#compare("lt", other);
  }

  le(other: Operand<Data>): Mask {
    return this.#compare("le", other);
  }

  gt(other: Operand<Data>): Mask {
    return this.#compare("gt", other);
  }

  ge(other: Operand<Data>): Mask {
    return this.#compare("ge", other);
  }

  and(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("and", other);
  }

  or(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("or", other);
  }

  xor(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("xor", other);
  }

  shl(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("shl", other);
  }

  shr(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("shr", other);
  }

  pow(other: Operand<Data>): DeviceArray<Data> {
    return this.#apply("pow", other);
  }

  sqrt(): DeviceArray<Data> {
    return this.#apply("sqrt");
  }

  exp(): DeviceArray<Data> {
    return this.#apply("exp");
  }

  log(): DeviceArray<Data> {
    return this.#apply("log");
  }

  sin(): DeviceArray<Data> {
    return this.#apply("sin");
  }

  cos(): DeviceArray<Data> {
    return this.#apply("cos");
  }

  floor(): DeviceArray<Data> {
    return this.#apply("floor");
  }

  ceil(): DeviceArray<Data> {
    return this.#apply("ceil");
  }

  /** A tie goes to the even neighbour. */
  round(): DeviceArray<Data> {
    return this.#apply("round");
  }

  /** This array's elements where the mask is true, and elsewhere those of `other`. */
  where(mask: Mask, other: Operand<Data>): DeviceArray<Data> {
    const condition = this.partner("'mask'", mask, TYPES.uchar);
    return this.#then(this.expression.type, "b ? a : c", condition, this.#operand("where", other));
  }

  /** Any OpenCL C expression in this array's element `a`, and those of the others, `b` and `c`. */
  map(code: string, ...others: Operand<Data>[]): DeviceArray<Data> {
    if (typeof code !== "string") throw invalid("'code'", "a string of OpenCL C", code);
    if (others.length >= OPERAND_NAMES.length) {
      throw refusal(`'map' takes at most ${OPERAND_NAMES.length - 1} other operands`);
    }
    const operands = others.map((other) => this.#operand("map", other));
    return this.#then(this.expression.type, code, ...operands);
  }

  /** Integers wrap. Floats become integers by truncation, clamped to the range, and NaN gives 0. */
  cast<Other extends TypedArray>(type: ArrayType<Other>): DeviceArray<Other> {
    const target = checkType(this.context, type);
    return this.#then(target, castCode(this.expression.type, target));
  }

  /** The bits of the nearest `half`s. */
  toHalf(this: DeviceArray<Float32Array>): DeviceArray<Uint16Array> {
    this.partner("the array of 'toHalf'", this, TYPES.float);
    return this.#then(TYPES.ushort, "to_half(a)");
  }

  /** The values of `half`s with these bits. */
  fromHalf(this: DeviceArray<Uint16Array>): DeviceArray<Float32Array> {
    this.partner("the array of 'fromHalf'", this, TYPES.ushort);
    return this.#then(TYPES.float, "from_half(a)");
  }

  /** @internal */
  protected abstract derive<Other extends TypedArray>(expression: Expression): DeviceArray<Other>;

  /**
   * The expression of an array that must line up with this one.
   * @internal
   */
  protected partner(what: string, other: unknown, type?: ElementType): Expression {
    if (!(other instanceof Elementwise) || (type && other.expression.type !== type)) {
      throw invalid(what, type ? `a device array of ${type.array.name}` : "a device array", other);
    }
    if (other.context !== this.context) throw refusal(`${what} belongs to another context`);
    if (other.length !== this.length) {
      throw refusal(`${what} has ${other.length} elements, but the array has ${this.length}`);
    }
    return other.expression;
  }

  #operand(method: string, other: unknown): Expression {
    const what = `the operand of '${method}'`;
    const { type } = this.expression;
    const isScalar = typeof other === "number" || typeof other === "bigint";
    return isScalar
      ? constant(type, checkScalar(what, type, other))
      : this.partner(what, other, type);
  }

  #then<Other extends TypedArray>(
    type: ElementType,
    code: string,
    ...others: Expression[]
  ): DeviceArray<Other> {
    return this.derive(operation(type, code, this.expression, ...others));
  }

  #apply(name: OperationName, ...others: unknown[]): DeviceArray<Data> {
    const { type } = this.expression;
    const code = operationCode(name, type);
    return this.#then(type, code, ...others.map((other) => this.#operand(name, other)));
  }

  #compare(name: OperationName, other: unknown): Mask {
    const code = operationCode(name, this.expression.type);
    return this.#then(TYPES.uchar, code, this.#operand(name, other));
  }
}
