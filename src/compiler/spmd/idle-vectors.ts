/**
 * Finds the vectors of a work-group that have nothing to do between two barriers, as most have in
 * the late steps of a tree: `if (lid < 4)`. It runs the region's scalar code for each vector, as far
 * as the local id alone decides it. That also shows the branches that all other vectors take alike.
 */
import { evaluate } from "../ir/evaluate.js";
import type { Const } from "../ir/ir.js";
import { type PureOp, pureOps } from "../ir/ops.js";
import { isInt } from "../ir/types.js";
import { hasEffect, type LaneBlock, type LaneInst, type Operand } from "./lane-ir.js";

/** In instructions, for one vector. A test of a bound takes about twenty. */
const MAX_STEPS = 300;

const arithmetic: ReadonlySet<string> = new Set(pureOps);

export interface VectorCode {
  start: LaneBlock;
  end: LaneBlock;
  /** Lane 0's. */
  localId: Operand;
}

function constantOf(operand: Operand, known: Map<Operand, Const>): Const | undefined {
  if (operand.kind !== "literal") return known.get(operand);
  return operand.wide ? undefined : { op: "const", type: operand.type, bits: operand.bits };
}

function resultOf(
  { op, args, results: [result] }: LaneInst,
  known: Map<Operand, Const>,
): Const | undefined {
  const values = args.map((arg) => constantOf(arg, known));
  if (!result || result.wide || !isInt(result.type) || values.includes(undefined)) return undefined;
  if (op === "copy") return values[0];
  const isIntegral = arithmetic.has(op) && args.every(({ type }) => isInt(type));
  return isIntegral ? evaluate(op as PureOp, result.type, values as Const[]) : undefined;
}

/** The blocks that one vector runs before `end`, if its id decides them and all are `wanted`. */
function pathOf(
  { start, end, localId }: VectorCode,
  firstId: number,
  isWanted: (block: LaneBlock) => boolean,
): LaneBlock[] | undefined {
  const known = new Map<Operand, Const>([
    [localId, { op: "const", type: localId.type, bits: BigInt(firstId) }],
  ]);
  const path: LaneBlock[] = [];
  let steps = 0;
  for (let block = start; block !== end; ) {
    steps += block.insts.length + 1;
    if (steps > MAX_STEPS || !isWanted(block)) return undefined;
    path.push(block);
    for (const inst of block.insts) {
      const value = resultOf(inst, known);
      for (const result of inst.results) known.delete(result);
      if (value) known.set(inst.results[0], value);
    }
    const { op, args, targets } = block.exit;
    const condition = op === "branch" ? constantOf(args[0], known)?.bits : 1n;
    if (condition === undefined) return undefined;
    block = targets[condition === 1n ? 0 : 1];
  }
  return path;
}

/** The local id from which all vectors are idle. The first always runs, for what the group shares. */
export function busyExtent(code: VectorCode, localSize: number, lanes: number): number {
  const doesNothing = ({ insts }: LaneBlock): boolean => !insts.some(hasEffect);
  let last = lanes * (Math.ceil(localSize / lanes) - 1);
  while (last > 0 && pathOf(code, last, doesNothing)) last -= lanes;
  return last + lanes;
}

/** Removes the branches to blocks that no vector below `extent` runs, if all their paths are known. */
export function dropUntakenBranches(code: VectorCode, extent: number, lanes: number): void {
  const reached = new Set<LaneBlock>();
  for (let firstId = 0; firstId < extent; firstId += lanes) {
    const path = pathOf(code, firstId, () => true);
    if (!path) return;
    for (const block of path) reached.add(block);
  }
  for (const block of reached) {
    const targets = block.exit.targets.filter((next) => next === code.end || reached.has(next));
    if (targets.length === 1) block.exit = { op: "jump", args: [], targets };
  }
}
