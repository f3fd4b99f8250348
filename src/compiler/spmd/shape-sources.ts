/** The views of divergence: between the lanes of a vector, between rows, and in a work-group. */
import type { Inst, Value, WorkItem } from "../ir/ir.js";
import { isInt } from "../ir/types.js";
import type { ShapeSources } from "./divergence.js";
import type { LaneMapping } from "./environment.js";
import type { PrivateLayout } from "./private-memory.js";
import { isUniform, likely, linear, uniform, varying } from "./shape.js";

export function dimensionOf(inst: WorkItem): number {
  const [dimension] = inst.args;
  if (dimension.op !== "const") throw new Error("a work-item query has no constant dimension");
  return Number(dimension.bits);
}

export function isId({ query }: WorkItem): boolean {
  return query === "global_id" || query === "local_id";
}

function isPrivateField(address: Value): boolean {
  if (address.op === "ptradd" && address.args[1].op === "const") {
    return address.args[0].op === "alloca";
  }
  return address.op === "alloca";
}

export function acrossLanes(mapping: LaneMapping, layout: PrivateLayout): ShapeSources {
  const { lanes, dimension, startMultiple } = mapping;
  return {
    lanes,
    hasSmallBuffers: mapping.hasSmallBuffers,
    workItem(inst) {
      if (lanes === 1 || !isId(inst) || dimensionOf(inst) !== dimension) return uniform;
      const multiple = inst.query === "local_id" ? lanes : Math.min(lanes, startMultiple);
      return linear(1, Math.log2(multiple));
    },
    alloca: (inst) => (lanes === 1 ? uniform : linear(layout.slots.get(inst)?.laneStride ?? 0)),
    load(inst, address) {
      if (isUniform(address)) return uniform;
      // An integer beside an array in a private struct is most often a position in it.
      return isInt(inst.type) && isPrivateField(inst.args[0]) ? likely(0) : varying;
    },
    subGroup({ operation }, operands) {
      if (operation === "lane") return linear(1, Math.log2(lanes));
      return operation !== "shuffle" || operands.some(isUniform) ? uniform : varying;
    },
  };
}

export function isIdIn(dimension: number, inst: Inst): boolean {
  return inst.op === "workitem" && isId(inst) && dimensionOf(inst) === dimension;
}

export function acrossRows(dimension: number): ShapeSources {
  return {
    lanes: Infinity,
    workItem: (inst) => (isIdIn(dimension, inst) ? varying : uniform),
    alloca: () => varying,
    load: (_, address) => (isUniform(address) ? uniform : varying),
  };
}

export const acrossGroup: ShapeSources = {
  lanes: Infinity,
  workItem: (inst) => (isId(inst) ? varying : uniform),
  alloca: () => varying,
  load: (inst, address) =>
    isUniform(address) && inst.args[0].type === "ptr.constant" ? uniform : varying,
};
