/** The arithmetic, bit and logical instructions. */
import type { ArithmeticOperator } from "../../frontend/ast.js";
import { reinterpret } from "../../frontend/lower/operations.js";
import {
  arithmeticScalar,
  compareScalar,
  complementScalar,
  convertScalar,
  irType,
  negateScalar,
  zero,
} from "../../frontend/lower/scalars.js";
import { type CType, componentType, scalars, vectorOf } from "../../frontend/types/types.js";
import type { Value } from "../../ir/ir.js";
import type { BinaryOp } from "../../ir/ops.js";
import type { Body, Producer } from "../body.js";
import { demand } from "../errors.js";
import { askBuiltin, callBuiltin, nextUint } from "../library.js";
import {
  componentsOf,
  expectKind,
  expectLength,
  expectType,
  type Kind,
  memberOf,
  type Operand,
  signed,
} from "../operand.js";
import { asSignExtension, asZeroExtension, complementAsDifference } from "./idioms.js";

type Step = (b: Body, x: Value, y: Value, element: CType) => Value;

function unary(kind: Kind, step: (b: Body, x: Value, element: CType) => Value): Producer {
  return (b, type) => {
    expectKind(type, kind);
    return b.typed(type).map((x) => step(b, x, componentType(type)));
  };
}

function binary(kind: Kind, step: Step): Producer {
  return (b, type) => {
    expectKind(type, kind);
    const [xs, ys] = [b.typed(type), b.typed(type)];
    return xs.map((x, i) => step(b, x, ys[i], componentType(type)));
  };
}

function operation(op: BinaryOp): Step {
  const mayNotWrap = op === "add" || op === "sub" || op === "mul" || op === "shl";
  return (b, x, y) => b.e.pure(op, x.type, [x, y], mayNotWrap && b.decorations.noSignedWrap);
}

const sum: Step = (b, x, y, element) =>
  operation("add")(b, complementAsDifference(b.e, x), complementAsDifference(b.e, y), element);

function floating(operator: ArithmeticOperator): Producer {
  return binary("floating", (b, x, y, element) => arithmeticScalar(b.e, operator, element, x, y));
}

function shift(step: Step): Producer {
  return (b, type) => {
    expectKind(type, "integer");
    const [xs, counts] = [b.typed(type), b.ofKind("integer")];
    expectLength(counts, xs.length);
    const [from, to] = [componentType(counts.type), componentType(type)];
    return xs.map((x, i) => step(b, x, convertScalar(b.e, counts.values[i], from, to), to));
  };
}

/** The remainder with the divisor's sign. */
const signedModulo: Step = ({ e }, x, y) => {
  const { type } = x;
  const remainder = e.pure("srem", type, [x, y]);
  const signsDiffer = e.pure("slt", "i1", [e.pure("xor", type, [remainder, y]), zero(type)]);
  const isOff = e.pure("and", "i1", [signsDiffer, e.pure("ne", "i1", [remainder, zero(type)])]);
  return e.pure("select", type, [isOff, e.pure("add", type, [remainder, y]), remainder]);
};

const floatingModulo: Step = (b, x, y, type) => {
  const { e } = b;
  const scalar = (value: Value): Operand => ({ type, values: [value] });
  const [remainder] = callBuiltin(b, "fmod", scalar(x), scalar(y)).values;
  const signs = [remainder, y].map((value) => askBuiltin(b, "signbit", scalar(value)));
  const isNotZero = compareScalar(e, "!=", type, remainder, zero(x.type));
  const isOff = e.pure("and", "i1", [e.pure("xor", "i1", signs), isNotZero]);
  const moved = arithmeticScalar(e, "+", type, remainder, y);
  const result = e.pure("select", x.type, [isOff, moved, remainder]);
  return callBuiltin(b, "copysign", scalar(result), scalar(y)).values[0];
};

/** The result is a struct of the low half and what does not fit there. */
function extended(low: BinaryOp, high: Step): Producer {
  return (b, pair) => {
    const [type] = memberOf(pair, 0);
    expectKind(type, "integer");
    const [xs, ys] = [b.typed(type), b.typed(type)];
    return [operation(low), high].flatMap((step) => xs.map((x, i) => step(b, x, ys[i], type)));
  };
}

function isBelow({ e }: Body, x: Value, y: Value): Value {
  return e.pure("zext", x.type, [e.pure("ult", "i1", [x, y])]);
}

const vectorTimesScalar: Producer = (b, type) => {
  expectKind(type, "floating");
  const element = componentType(type);
  const [xs, [factor]] = [b.typed(type), b.typed(element)];
  return xs.map((x) => arithmeticScalar(b.e, "*", element, x, factor));
};

/** OpenCL C's `dot` stops at four components. */
const dot: Producer = (b, type) => {
  const [x, y] = [b.ofKind("floating"), b.ofKind("floating")];
  expectType(y.type, x.type);
  expectType(type, componentType(x.type));
  if (x.values.length <= 4) return callBuiltin(b, "dot", x, y);
  const products = x.values.map((value, i) => arithmeticScalar(b.e, "*", type, value, y.values[i]));
  return [products.reduce((sum, product) => arithmeticScalar(b.e, "+", type, sum, product))];
};

/** Four bytes, as a vector or packed into a word. */
function byteVector(b: Body, isSigned: boolean): Operand {
  const { e } = b;
  const given = b.ofKind("integer");
  const type = vectorOf(isSigned ? scalars.char : scalars.uchar, 4);
  if (given.type === scalars.uint) return { type, values: reinterpret(e, given.values, type) };
  expectType(given.type, vectorOf(scalars.uchar, 4));
  return { type, values: given.values };
}

/** The product of bytes fits 32 bits. It is then cut or widened to the result. */
function integerDot(xIsSigned: boolean, yIsSigned: boolean, accumulates = false): Producer {
  return (b, type) => {
    demand(type.kind === "integer" && type !== scalars.bool, "its result must be an integer");
    const product = callBuiltin(b, "dot", byteVector(b, xIsSigned), byteVector(b, yIsSigned));
    const values = [convertScalar(b.e, product.values[0], product.type, type)];
    if (!accumulates) return values;
    const terms = [values, b.typed(type)].map((term) => ({ type, values: term }));
    return callBuiltin(b, "add_sat", ...(xIsSigned ? terms.map(signed) : terms));
  };
}

const bitCount: Producer = (b, type) => {
  expectKind(type, "integer");
  return componentsOf(b.ofKind("integer")).map((x) => {
    const count = b.e.pure("popcount", irType(x.type), x.values);
    return convertScalar(b.e, count, x.type, componentType(type));
  });
};

export function arithmeticProducers(): Record<string, Producer> {
  const integer = (op: BinaryOp): Producer => binary("integer", operation(op));
  const logical = (op: BinaryOp): Producer => binary("bool", operation(op));
  const field =
    (name: string): Producer =>
    (b) =>
      callBuiltin(b, name, b.operand(), nextUint(b), nextUint(b));
  return {
    SNegate: unary("integer", (b, x, type) => operation("sub")(b, zero(x.type), x, type)),
    IAdd: binary("integer", sum),
    ISub: integer("sub"),
    IMul: integer("mul"),
    UDiv: integer("udiv"),
    SDiv: integer("sdiv"),
    UMod: integer("urem"),
    SRem: integer("srem"),
    SMod: binary("integer", signedModulo),
    IAddCarry: extended("add", (b, x, y) => isBelow(b, b.e.pure("add", x.type, [x, y]), x)),
    ISubBorrow: extended("sub", isBelow),
    UMulExtended: extended("mul", operation("umulhi")),
    SMulExtended: extended("mul", operation("smulhi")),

    FNegate: unary("floating", (b, x, type) => negateScalar(b.e, x, type)),
    FAdd: floating("+"),
    FSub: floating("-"),
    FMul: floating("*"),
    FDiv: floating("/"),
    FRem: (b) => callBuiltin(b, "fmod", b.operand(), b.operand()),
    FMod: binary("floating", floatingModulo),
    VectorTimesScalar: vectorTimesScalar,
    Dot: dot,

    SDot: integerDot(true, true),
    UDot: integerDot(false, false),
    SUDot: integerDot(true, false),
    SDotAccSat: integerDot(true, true, true),
    UDotAccSat: integerDot(false, false, true),
    SUDotAccSat: integerDot(true, false, true),

    ShiftRightLogical: shift(operation("lshr")),
    ShiftRightArithmetic: shift(
      ({ e }, x, y) => asSignExtension(e, x, y) ?? e.pure("ashr", x.type, [x, y]),
    ),
    ShiftLeftLogical: shift(operation("shl")),
    BitwiseOr: integer("or"),
    BitwiseXor: integer("xor"),
    BitwiseAnd: binary(
      "integer",
      ({ e }, x, y) => asZeroExtension(e, x, y) ?? e.pure("and", x.type, [x, y]),
    ),
    Not: unary("integer", (b, x) => complementScalar(b.e, x)),
    BitCount: bitCount,
    BitReverse: (b) => callBuiltin(b, "bit_reverse", b.operand()),
    BitFieldSExtract: field("bitfield_extract_signed"),
    BitFieldUExtract: field("bitfield_extract_unsigned"),
    BitFieldInsert: (b) =>
      callBuiltin(b, "bitfield_insert", b.operand(), b.operand(), nextUint(b), nextUint(b)),

    LogicalOr: logical("or"),
    LogicalAnd: logical("and"),
    LogicalNotEqual: logical("xor"),
    LogicalEqual: binary("bool", ({ e }, x, y) => complementScalar(e, e.pure("xor", "i1", [x, y]))),
    LogicalNot: unary("bool", (b, x) => complementScalar(b.e, x)),
  };
}
