/** Sub-group instructions as lane code. The vector is the sub-group, and its mask says who takes part. */
import { intConst } from "../ir/constants.js";
import { evaluate } from "../ir/evaluate.js";
import { type Const, isPure, type SubGroup, type Value } from "../ir/ir.js";
import { isFloat } from "../ir/types.js";
import type { Environment } from "./environment.js";
import { literal, type Operand, register } from "./lane-ir.js";
import { isUniform } from "./shape.js";
import type { WideValues } from "./wide-values.js";

/** How far an index is followed in search of a fixed pattern. */
const MAX_PATTERN_DEPTH = 5;

/** Each lane's value, if it follows from the lane's number alone. */
function patternOf(value: Value, lanes: number, depth = 0): Const[] | undefined {
  const each = (make: (lane: number) => Const): Const[] =>
    Array.from({ length: lanes }, (_, lane) => make(lane));
  if (value.op === "const") return each(() => value);
  if (value.op === "subgroup" && value.operation === "lane") {
    return each((lane) => intConst(value.type, lane));
  }
  if (!isPure(value) || depth === MAX_PATTERN_DEPTH) return undefined;
  const operands: Const[][] = [];
  for (const arg of value.args) {
    const pattern = isFloat(arg.type) ? undefined : patternOf(arg, lanes, depth + 1);
    if (!pattern) return undefined;
    operands.push(pattern);
  }
  return each((lane) =>
    evaluate(
      value.op,
      value.type,
      operands.map((pattern) => pattern[lane]),
    ),
  );
}

function widenShuffle(values: WideValues, inst: SubGroup, mask: Operand): Operand {
  const { builder, divergence } = values;
  const { lanes } = divergence;
  const [source, index] = inst.args;
  if (isUniform(divergence.shapeOf(source))) return values.stored(source);
  const vector = values.vector(source);
  const result = register(inst.type, values.isWide(inst));
  const permute = (args: Operand[], picks?: number[]): Operand => {
    builder.append({ op: "permute", results: [result], args: [vector, ...args], picks });
    return result;
  };
  const permuteBy = (lane: Operand): Operand =>
    permute([
      lane.kind === "literal" && !lane.wide
        ? literal("i32", Number(lane.bits) % lanes)
        : builder.binary("and", lane, lanes - 1),
    ]);

  if (isUniform(divergence.shapeOf(index))) return permuteBy(values.stored(index));
  if (inst.operation === "broadcast") {
    return permuteBy(builder.compute("lastActive", "i32", false, [values.vector(index), mask]));
  }
  const picks = patternOf(index, lanes)?.map(({ bits }) => Number(bits) % lanes);
  return picks ? permute([], picks) : permuteBy(values.vector(index));
}

export function widenSubGroup(
  values: WideValues,
  environment: Environment,
  inst: SubGroup,
  mask: Operand,
): void {
  const { builder } = values;
  switch (inst.operation) {
    case "id": {
      const first = builder.cast("trunc", environment.localId[0], "i32");
      values.define(inst, builder.binary("lshr", first, Math.log2(environment.mapping.lanes)));
      break;
    }
    case "lane":
      values.define(inst, literal("i32", 0));
      break;
    case "ballot": {
      const votes = builder.binary("and", mask, values.vector(inst.args[0]));
      values.define(inst, builder.compute("maskBits", "i32", false, [votes]));
      break;
    }
    case "shuffle":
    case "broadcast":
      values.define(inst, widenShuffle(values, inst, mask));
      break;
    case "sync":
      // Lanes run in step.
      break;
    case "width":
      throw new Error("the width of sub-groups was not resolved");
  }
}
