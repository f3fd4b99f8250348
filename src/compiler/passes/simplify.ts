/**
 * Runs the passes that only make code smaller, each again only if another gave it cause.
 *
 * Needs:  `mad` resolved, reducible control flow.
 * Leaves: no unreachable blocks. Loops need `canonicalizeLoops` again.
 */
import type { Func } from "../ir/ir.js";
import { fold } from "./fold.js";
import { inferSpaces } from "./infer-spaces.js";
import { numberValues } from "./number-values.js";
import { promoteVariables } from "./promote.js";
import { removeDeadCode } from "./remove-dead-code.js";
import { simplifyControlFlow } from "./simplify-control-flow.js";

export interface SimplifySettings {
  flushSubnormals: boolean;
  afterPass?: (name: string, fn: Func) => void;
}

/** Real kernels settle in two or three rounds. The bound keeps contrived ones linear. */
const MAX_ROUNDS = 6;

type Runner = <Result>(name: string, pass: (fn: Func) => Result) => Result;

/** Runs passes on `fn`, and reports each to `afterPass`. */
export function runnerFor(fn: Func, { afterPass }: SimplifySettings): Runner {
  return (name, pass) => {
    const result = pass(fn);
    afterPass?.(name, fn);
    return result;
  };
}

/** Folding makes offsets constant for promotion, which in turn gives pointers and indices to fold. */
export function foldAndPromote(fn: Func, settings: SimplifySettings): void {
  const run = runnerFor(fn, settings);
  for (let round = 0; ; round++) {
    run("fold", () => fold(fn, settings.flushSubnormals));
    run("infer-spaces", inferSpaces);
    run("remove-dead-code", removeDeadCode);
    if (round === MAX_ROUNDS || !run("promote", promoteVariables)) return;
  }
}

export function simplify(fn: Func, settings: SimplifySettings): void {
  const run = runnerFor(fn, settings);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    foldAndPromote(fn, settings);
    const reshaped = run("simplify-control-flow", simplifyControlFlow);
    const numbered = run("number-values", numberValues);
    if (!reshaped && !numbered) return;
    const folded = run("fold", () => fold(fn, settings.flushSubnormals));
    run("remove-dead-code", removeDeadCode);
    if (!run("simplify-control-flow", simplifyControlFlow) && !folded) return;
  }
}
