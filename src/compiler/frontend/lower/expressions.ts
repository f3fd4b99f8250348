/** Lowers expressions. A scalar or a vector becomes its components, and a struct its address. */
import type { Value } from "../../ir/ir.js";
import { type Expr, type ExprOf, isOperation, isPlace, type Operation } from "../ast.js";
import { voidType } from "../types/types.js";
import { copyObject } from "./aggregates.js";
import { lowerConditional, lowerConditionalRecord, lowerLogical } from "./branches.js";
import { lowerCall, lowerRecordCall } from "./calls.js";
import type { Emitter } from "./emitter.js";
import { lowerEnqueue } from "./enqueue.js";
import { type Address, pointerValue, read, write } from "./memory.js";
import { applyOperation } from "./operations.js";
import { addressOf, locate } from "./places.js";
import { lowerStatement } from "./statements.js";

/** Thrown to end the evaluation of a constant expression. Made once, as a stack trace is slow. */
export const NOT_CONSTANT = new Error("the expression is not constant");

/** Keeps its own stack, because a chain of operators may be of any length. */
function lowerOperations(e: Emitter, root: Operation): Value[] {
  const pending: { node: Operation; values: Value[][] }[] = [{ node: root, values: [] }];
  for (;;) {
    const { node, values } = pending[pending.length - 1];
    if (values.length < node.operands.length) {
      const operand = node.operands[values.length];
      if (isOperation(operand)) pending.push({ node: operand, values: [] });
      else values.push(lowerValue(e, operand));
      continue;
    }
    const result = applyOperation(e, node, values);
    pending.pop();
    if (pending.length === 0) return result;
    pending[pending.length - 1].values.push(result);
  }
}

function lowerAssign(e: Emitter, { target, value, span }: ExprOf<"assign">): Value[] {
  const values = lowerValue(e, value);
  const location = locate(e, target);
  e.at(span);
  write(e, location, target.type, values);
  return values;
}

/** The right side comes first: in `x += f(&x)` the call must not fall between read and write. */
function lowerUpdate(e: Emitter, expr: ExprOf<"update">): Value[] {
  const steps: { node: Operation; others: Value[][] }[] = [];
  for (let node = expr.result; isOperation(node); node = node.operands[0]) {
    steps.unshift({ node, others: node.operands.slice(1).map((other) => lowerValue(e, other)) });
  }
  const location = locate(e, expr.target);
  e.at(expr.span);
  const previous = read(e, location, expr.type);
  let values = previous;
  for (const { node, others } of steps) values = applyOperation(e, node, [values, ...others]);
  write(e, location, expr.type, values);
  return expr.yieldsPrevious ? previous : values;
}

/** A struct is evaluated for its effects and, like `void`, has no components. */
export function lowerValue(e: Emitter, expr: Expr): Value[] {
  if (expr.kind === "constant") return [expr.value];
  if (expr.type.kind === "error") throw NOT_CONSTANT;
  if (expr.type.kind === "record") {
    lowerRecord(e, expr);
    return [];
  }
  if (isOperation(expr)) return lowerOperations(e, expr);
  if (isPlace(expr)) {
    const location = locate(e, expr);
    if (location.kind !== "values") e.at(expr.span);
    return expr.type === voidType ? [] : read(e, location, expr.type);
  }
  switch (expr.kind) {
    case "address":
      return [pointerValue(e, addressOf(e, expr.place))];
    case "call":
      return lowerCall(e, expr);
    case "block":
      return [];
    case "enqueue":
      return [lowerEnqueue(e, expr)];
    case "assign":
      return lowerAssign(e, expr);
    case "update":
      return lowerUpdate(e, expr);
    case "logical":
      return [lowerLogical(e, expr)];
    case "conditional":
      return lowerConditional(e, expr);
    case "sequence":
      for (const statement of expr.statements) lowerStatement(e, statement);
      return expr.result ? lowerValue(e, expr.result) : [];
    case "previous":
    case "error":
      throw new Error(`a '${expr.kind}' node has no value of its own`);
  }
}

export function lowerScalar(e: Emitter, expr: Expr): Value {
  return lowerValue(e, expr)[0];
}

/** The address may be that of a variable, so the caller copies from it before anything else runs. */
export function lowerRecord(e: Emitter, expr: Expr): Address {
  if (expr.type.kind === "error") throw NOT_CONSTANT;
  if (isPlace(expr)) return addressOf(e, expr);
  switch (expr.kind) {
    case "call":
      return lowerRecordCall(e, expr);
    case "assign": {
      const source = lowerRecord(e, expr.value);
      const target = addressOf(e, expr.target);
      e.at(expr.span);
      copyObject(e, expr.type, target, source);
      return target;
    }
    case "conditional":
      return lowerConditionalRecord(e, expr);
    case "sequence":
      for (const statement of expr.statements) lowerStatement(e, statement);
      return lowerRecord(e, expr.result as Expr);
    default:
      throw new Error(`a '${expr.kind}' node cannot give a struct`);
  }
}
