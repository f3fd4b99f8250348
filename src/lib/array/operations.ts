/**
 * The meaning of each elementwise operation, as OpenCL C in its operands `a`, `b` and `c`.
 * C leaves signed overflow and division by zero undefined, so the code here avoids both.
 */
import { refusal } from "../checks.js";
import type { ElementType } from "./element-types.js";

/** A kind of type takes the most particular column that the row has. */
type Row = Partial<Record<ElementType["kind"] | "integer" | "any", string>>;

/** `WRAPPING` is an unsigned type that holds the operands, and `TOP_BIT` their last bit's index. */
const OPERATIONS = {
  add: { integer: "(WRAPPING)a + (WRAPPING)b", float: "a + b" },
  sub: { integer: "(WRAPPING)a - (WRAPPING)b", float: "a - b" },
  mul: { integer: "(WRAPPING)a * (WRAPPING)b", float: "a * b" },
  div: {
    signed: "b == 0 ? 0 : b == -1 ? -(WRAPPING)a : (WRAPPING)(a / b)",
    unsigned: "b == 0 ? 0 : a / b",
    float: "a / b",
  },
  rem: {
    signed: "b == 0 || b == -1 ? 0 : a % b",
    unsigned: "b == 0 ? 0 : a % b",
    float: "fmod(a, b)",
  },
  minimum: {
    integer: "min(a, b)",
    float: "(a < b) | isnan(a) | ((a == b) & signbit(a)) ? a : b",
  },
  maximum: {
    integer: "max(a, b)",
    float: "(a > b) | isnan(a) | ((a == b) & signbit(b)) ? a : b",
  },
  neg: { integer: "-(WRAPPING)a", float: "-a" },
  abs: { integer: "abs(a)", float: "fabs(a)" },

  eq: { any: "a == b" },
  ne: { any: "a != b" },
  lt: { any: "a < b" },
  le: { any: "a <= b" },
  gt: { any: "a > b" },
  ge: { any: "a >= b" },

  and: { integer: "a & b" },
  or: { integer: "a | b" },
  xor: { integer: "a ^ b" },
  shl: { integer: "(WRAPPING)a << (b & TOP_BIT)" },
  shr: { integer: "a >> (b & TOP_BIT)" },

  pow: { float: "pow(a, b)" },
  sqrt: { float: "sqrt(a)" },
  exp: { float: "exp(a)" },
  log: { float: "log(a)" },
  sin: { float: "sin(a)" },
  cos: { float: "cos(a)" },
  floor: { float: "floor(a)" },
  ceil: { float: "ceil(a)" },
  round: { float: "rint(a)" },
} satisfies Record<string, Row>;

export type OperationName = keyof typeof OPERATIONS;

export function operationCode(name: OperationName, type: ElementType): string {
  const row: Row = OPERATIONS[name];
  const isFloat = type.kind === "float";
  const code = row[type.kind] ?? (isFloat ? undefined : row.integer) ?? row.any;
  if (code === undefined) {
    const wanted = isFloat ? "integers" : "floats";
    throw refusal(
      `'${name}' needs an array of ${wanted}, not of ${type.array.name}: cast it first`,
    );
  }
  return code
    .replaceAll("WRAPPING", type.bits === 64 ? "ulong" : "uint")
    .replaceAll("TOP_BIT", String(type.bits - 1));
}

export function castCode(from: ElementType, to: ElementType): string {
  const canOverflow = from.kind === "float" && to.kind !== "float";
  // Saturation is meant to turn NaN into 0, but not every driver's does.
  return canOverflow ? `isnan(a) ? 0 : convert_${to.name}_sat(a)` : `(${to.name})a`;
}
