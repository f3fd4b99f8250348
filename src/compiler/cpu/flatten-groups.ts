/**
 * Prepares a kernel that uses sub-groups. A sub-group is a vector, whose lanes take consecutive
 * linear local ids whatever the work-group's shape. So the ids in each dimension follow from those.
 *
 * Needs:  calls inlined, and the queries as `specialize` leaves them.
 * Leaves: no `local_id` or `global_id`, and queries to specialize again.
 */
import type { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { type Func, replaceValues, type Value } from "../ir/ir.js";
import type { WorkItemQuery } from "../ir/ops.js";
import { resolveSubGroups, type SubGroupPlace } from "../passes/resolve-sub-groups.js";
import { dimensionOf, isId } from "../spmd/shape-sources.js";
import type { Triple } from "./launch.js";
import { SUB_GROUP_WIDTH } from "./target.js";

function ask(builder: Builder, query: WorkItemQuery, dimension: number): Value {
  return builder.workItem(query, intConst("i32", dimension));
}

/** In forms that let the vectorizer see a stride wherever a sub-group lies within one row. */
function localIds(builder: Builder, { id, lane }: SubGroupPlace, localSize?: Triple): Value[] {
  const zero = intConst("i32", 0);
  const linear = (subGroup: Value): Value =>
    builder.binary("add", builder.binary("mul", subGroup, intConst("i32", SUB_GROUP_WIDTH)), lane);
  const size = (dimension: number): Value =>
    builder.cast("trunc", ask(builder, "local_size", dimension), "i32");
  const divide = (value: Value, divisor: Value): Value[] => [
    builder.binary("urem", value, divisor),
    builder.binary("udiv", value, divisor),
  ];
  const splitRow = (row: Value): Value[] =>
    localSize?.[2] === 1 ? [row, zero] : divide(row, size(1));

  if (localSize?.[1] === 1 && localSize[2] === 1) return [linear(id), zero, zero];
  if (localSize && localSize[0] % SUB_GROUP_WIDTH === 0) {
    const [inRow, row] = divide(id, intConst("i32", localSize[0] / SUB_GROUP_WIDTH));
    return [linear(inRow), ...splitRow(row)];
  }
  const [column, row] = divide(linear(id), size(0));
  return [column, ...splitRow(row)];
}

function globalId(builder: Builder, localId: Value, dimension: number): Value {
  const size = ask(builder, "enqueued_local_size", dimension);
  const before = builder.binary("mul", ask(builder, "group_id", dimension), size);
  const start = builder.binary("add", before, ask(builder, "global_offset", dimension));
  return builder.binary("add", start, localId);
}

export function flattenGroups(fn: Func, localSize: Triple | undefined): void {
  const queries = fn.blocks.flatMap(({ insts }) => insts.filter((inst) => inst.op === "workitem"));
  const replacements = new Map<Value, Value>();
  resolveSubGroups(fn, SUB_GROUP_WIDTH, (builder) => {
    const place = { id: builder.subGroup("id"), lane: builder.subGroup("lane") };
    const local = localIds(builder, place, localSize).map((id) => builder.cast("zext", id, "i64"));
    const global = local.map((id, dimension) => globalId(builder, id, dimension));
    for (const inst of queries.filter(isId)) {
      replacements.set(inst, (inst.query === "local_id" ? local : global)[dimensionOf(inst)]);
    }
    return place;
  });
  replaceValues(fn, replacements);
}
