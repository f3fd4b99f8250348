/**
 * Fuses an expression into stages, each the body of one kernel. There is one stage unless the
 * expression is past what a kernel can take. Scalars are parameters, so a stage's source depends
 * only on the form of the expression.
 */
import { defines } from "../group-kernel.js";
import {
  type Expression,
  evaluationOrder,
  OPERAND_NAMES,
  type Operation,
  operation,
} from "./expression.js";

/** Bounds the time of one build. */
const MAX_OPERATIONS = 256;
/** Every device takes 1024 bytes of arguments. This leaves room for the kernel's own. */
const MAX_PARAMETERS = 112;

export interface Stage {
  operations: Operation[];
  /** The value of the last operation. */
  result: Operation;
  /** Buffers, scalars and the results of earlier stages. */
  inputs: Expression[];
  /** Values besides the result that later stages need. */
  spills: Operation[];
}

export function fuse(root: Expression): Stage[] {
  const top = root.kind === "operation" ? root : operation(root.type, "a", root);
  const order = evaluationOrder(top).filter((node) => node.kind === "operation");
  const lastUser = new Map<Expression, Operation>();
  for (const node of order) {
    for (const operand of node.operands) lastUser.set(operand, node);
  }

  const stages: Stage[] = [];
  const operations = new Set<Expression>();
  const inputs = new Set<Expression>();
  const live = new Set<Expression>();
  for (const node of order) {
    for (const operand of node.operands) {
      if (!operations.has(operand)) inputs.add(operand);
      if (lastUser.get(operand) === node) live.delete(operand);
    }
    operations.add(node);
    const isFull = operations.size >= MAX_OPERATIONS || inputs.size + live.size >= MAX_PARAMETERS;
    if (!isFull && node !== top) {
      live.add(node);
      continue;
    }
    stages.push({
      operations: [...operations] as Operation[],
      result: node,
      inputs: [...inputs],
      spills: [...live] as Operation[],
    });
    for (const set of [operations, inputs, live]) set.clear();
  }
  return stages;
}

/**
 * Defines the type `T` and `T element(int i PARAMETERS)`. A kernel ends its own parameters with
 * `PARAMETERS`, which are the inputs and then the spills, and passes them on as `ARGUMENTS`.
 */
export function stageSource({ operations, result, inputs, spills }: Stage): string {
  const values = new Map<Expression, string>();
  const parameters: [type: string, name: string][] = [];
  for (const [index, input] of inputs.entries()) {
    const name = `input${index}`;
    const isScalar = input.kind === "constant";
    parameters.push([isScalar ? `${input.type.name} ` : `global const ${input.type.name} *`, name]);
    values.set(input, isScalar ? name : `${name}[i]`);
  }

  const lines: string[] = [];
  for (const [index, node] of operations.entries()) {
    const name = `value${index}`;
    const operands = node.operands.map(
      (operand, at) => `${operand.type.name} ${OPERAND_NAMES[at]} = ${values.get(operand)};`,
    );
    lines.push(`${node.type.name} ${name};`, `{ ${operands.join(" ")} ${name} = (${node.code}); }`);
    values.set(node, name);
  }
  for (const [index, spill] of spills.entries()) {
    parameters.push([`global ${spill.type.name} *`, `spill${index}`]);
    lines.push(`spill${index}[i] = ${values.get(spill)};`);
  }

  const macros = defines({
    T: result.type.name,
    PARAMETERS: parameters.map(([type, name]) => `, ${type}${name}`).join(""),
    ARGUMENTS: parameters.map(([, name]) => `, ${name}`).join(""),
  });
  return `${macros}T element(int i PARAMETERS) {\n${lines.join("\n")}\nreturn ${values.get(result)};\n}\n`;
}
