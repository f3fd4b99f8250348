/** The built-in variables, by the OpenCL C functions that give their values. */
import { type CType, scalars } from "../frontend/types/types.js";
import type { Value } from "../ir/ir.js";
import type { Body } from "./body.js";
import { refuse } from "./errors.js";
import { callBuiltin } from "./library.js";
import { expectType, integerOperand, signedType } from "./operand.js";

/** Vectors with a component for each dimension. */
const byDimension: Record<number, string> = {
  24: "get_num_groups",
  25: "get_local_size",
  26: "get_group_id",
  27: "get_local_id",
  28: "get_global_id",
  31: "get_global_size",
  32: "get_enqueued_local_size",
  33: "get_global_offset",
};

const whole: Record<number, string> = {
  29: "get_local_linear_id",
  30: "get_work_dim",
  34: "get_global_linear_id",
  36: "get_sub_group_size",
  37: "get_max_sub_group_size",
  38: "get_num_sub_groups",
  39: "get_enqueued_num_sub_groups",
  40: "get_sub_group_id",
  41: "get_sub_group_local_id",
  4416: "get_sub_group_eq_mask",
  4417: "get_sub_group_ge_mask",
  4418: "get_sub_group_gt_mask",
  4419: "get_sub_group_le_mask",
  4420: "get_sub_group_lt_mask",
};

export function readBuiltIn(b: Body, builtIn: number, type: CType): Value[] {
  const query = byDimension[builtIn];
  if (query) {
    if (type.kind !== "vector" || type.length !== 3) refuse(`${query} needs a vector of three`);
    expectType(type.element, scalars.ulong);
    return [0, 1, 2].flatMap((d) => callBuiltin(b, query, integerOperand(scalars.uint, d)).values);
  }
  const result = callBuiltin(b, whole[builtIn] ?? refuse(`BuiltIn ${builtIn} is not supported`));
  expectType(signedType(type), signedType(result.type));
  return result.values;
}
