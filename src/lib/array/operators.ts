/** The operators that reductions and scans combine elements with. */
import { choose } from "../checks.js";
import { defines } from "../group-kernel.js";
import { type ElementType, integerRange } from "./element-types.js";
import { type OperationName, operationCode } from "./operations.js";

export type Operator = "sum" | "product" | "min" | "max";

const COMBINES_BY: Record<Operator, OperationName> = {
  sum: "add",
  product: "mul",
  min: "minimum",
  max: "maximum",
};

/** The elements that one work-group takes, in a reduction, a scan and a filter alike. */
export const CHUNK = 4096;

export function checkOperator(operator: Operator): void {
  choose("'operator'", operator, COMBINES_BY);
}

function identityCode(operator: Operator, type: ElementType): string {
  if (operator === "sum") return "0";
  if (operator === "product") return "1";
  if (type.kind === "float") return operator === "min" ? "INFINITY" : "-INFINITY";
  const [min, max] = integerRange(type);
  return `${BigInt.asUintN(64, operator === "min" ? max : min)}UL`;
}

/** Defines `CHUNK`, `IDENTITY` and `combine`. */
export function operatorSource(operator: Operator, type: ElementType): string {
  const { name } = type;
  const macros = defines({ CHUNK, IDENTITY: `((${name})${identityCode(operator, type)})` });
  const code = operationCode(COMBINES_BY[operator], type);
  return `${macros}${name} combine(${name} a, ${name} b) { return ${code}; }\n`;
}
