/**
 * Replaces what a variant knows of its launches by constants.
 *
 * Needs:  calls inlined.
 * Leaves: every `workitem` instruction with a constant dimension below 3.
 */
import { splitAddress } from "../analysis/memory.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { type Func, replaceValues, type Value, type WorkItem } from "../ir/ir.js";
import type { WorkItemQuery } from "../ir/ops.js";
import type { FlattenSettings } from "../passes/flatten.js";
import type { Variant } from "./plan.js";

/** What the variants of every back end have in common. */
type Assumptions = Pick<Variant, "localSize" | "zeroOffset" | "argumentWords">;

const pastLastDimension: Record<WorkItemQuery, number> = {
  global_id: 0,
  local_id: 0,
  group_id: 0,
  global_offset: 0,
  global_size: 1,
  local_size: 1,
  enqueued_local_size: 1,
  num_groups: 1,
};

function knownAnswer(
  query: WorkItemQuery,
  dimension: number,
  variant: Assumptions,
): number | undefined {
  if (dimension >= 3) return pastLastDimension[query];
  const localSize = variant.localSize?.[dimension];
  if (query === "local_size" || query === "enqueued_local_size") return localSize;
  if (query === "local_id" && localSize === 1) return 0;
  if (query === "global_offset" && variant.zeroOffset) return 0;
  return undefined;
}

function answer(builder: Builder, { query, args }: WorkItem, variant: Assumptions): Value {
  const inDimension = (dimension: number): Value => {
    const known = knownAnswer(query, dimension, variant);
    if (known !== undefined) return intConst("i64", known);
    return builder.workItem(query, intConst("i32", dimension));
  };
  const [asked] = args;
  if (asked.op === "const") return inDimension(Number(asked.bits));
  let result = inDimension(3);
  for (const dimension of [2, 1, 0]) {
    const isAsked = builder.compare("eq", asked, intConst("i32", dimension));
    result = builder.select(isAsked, inDimension(dimension), result);
  }
  return result;
}

/** For the inliner, which can then leave out the code for other image formats and samplers. */
export function argumentLoads({ argumentWords }: Assumptions): FlattenSettings["knownLoad"] {
  if (argumentWords.length === 0) return undefined;
  const words = new Map(argumentWords);
  return (load, address) => {
    const { base, offset } = splitAddress(address);
    const isArgument = base.op === "launch" && base.value === "arguments";
    const word = isArgument && load.type === "i32" ? words.get(offset) : undefined;
    return word === undefined ? undefined : intConst("i32", word);
  };
}

export function specialize(fn: Func, variant: Assumptions): void {
  const replacements = new Map<Value, Value>();
  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    for (const inst of block.insts.splice(0)) {
      if (inst.op === "workitem") replacements.set(inst, answer(builder, inst, variant));
      else block.insts.push(inst);
    }
  }
  replaceValues(fn, replacements);
}
