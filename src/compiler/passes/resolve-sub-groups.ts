/**
 * Gives a kernel its target's sub-group width, and has it ask for `id` and `lane` once, at its start.
 *
 * Needs:  calls inlined.
 * Leaves: no `width`, and control flow unchanged.
 */
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { type Func, replaceValues, type Value } from "../ir/ir.js";

export interface SubGroupPlace {
  id: Value;
  lane: Value;
}

export function usesSubGroups(fn: Func): boolean {
  return fn.blocks.some(({ insts }) => insts.some(({ op }) => op === "subgroup"));
}

/** Runs `build` with a builder at the very start of the function. */
function buildAtStart<Result>(fn: Func, build: (builder: Builder) => Result): Result {
  const [entry] = fn.blocks;
  const rest = entry.insts.splice(0);
  const result = build(new Builder(fn, entry));
  entry.insts = entry.insts.concat(rest);
  return result;
}

/** `findPlace` writes the target's own code for the two answers. */
export function resolveSubGroups(
  fn: Func,
  width: number,
  findPlace: (builder: Builder) => SubGroupPlace,
): void {
  const asking = fn.blocks.flatMap(({ insts }) => insts.filter((inst) => inst.op === "subgroup"));
  const answers: Record<string, Value | undefined> = {
    ...buildAtStart(fn, findPlace),
    width: intConst("i32", width),
  };
  const replacements = new Map<Value, Value>();
  for (const inst of asking) {
    const answer = answers[inst.operation];
    if (answer) replacements.set(inst, answer);
  }
  replaceValues(fn, replacements);
}
