/** What an array's elements are: a graph of elementwise operations on buffers and scalars. */
import type { DeviceBuffer } from "../../index.js";
import type { ElementType } from "./element-types.js";

export interface Stored {
  kind: "stored";
  type: ElementType;
  buffer: DeviceBuffer;
}

export interface Constant {
  kind: "constant";
  type: ElementType;
  value: number | bigint;
}

export interface Operation {
  kind: "operation";
  type: ElementType;
  /** OpenCL C in the operands `a`, `b` and `c`, and the index `i`. */
  code: string;
  operands: readonly Expression[];
  /** The operations on the longest path from here to a leaf. */
  depth: number;
}

export type Expression = Stored | Constant | Operation;

export const OPERAND_NAMES = ["a", "b", "c"];

export function stored(type: ElementType, buffer: DeviceBuffer): Stored {
  return { kind: "stored", type, buffer };
}

export function constant(type: ElementType, value: number | bigint): Constant {
  return { kind: "constant", type, value };
}

export function operation(type: ElementType, code: string, ...operands: Expression[]): Operation {
  const depth = 1 + Math.max(0, ...operands.map(depthOf));
  return { kind: "operation", type, code, operands, depth };
}

function depthOf(expression: Expression): number {
  return expression.kind === "operation" ? expression.depth : 0;
}

/**
 * Each node once, after its operands. The deepest operand goes first, so that few values wait to
 * be used, whichever side a long chain grows on.
 */
export function evaluationOrder(root: Expression): Expression[] {
  const done = new Set<Expression>();
  const stack = [root];
  while (stack.length > 0) {
    const node = stack[stack.length - 1];
    const operands = node.kind === "operation" ? node.operands : [];
    const missing = operands.filter((operand) => !done.has(operand));
    if (missing.length === 0) done.add(stack.pop() as Expression);
    else stack.push(...missing.sort((first, second) => depthOf(first) - depthOf(second)));
  }
  return [...done];
}
