/**
 * Runs the passes that only make code smaller, in turn, until none finds more to do.
 *
 * Needs:  `mad` resolved, reducible control flow.
 * Leaves: no unreachable blocks. Loops need `canonicalizeLoops` again.
 */
import type { Func } from "../ir/ir.js";
import { fold } from "./fold.js";
import { numberValues } from "./number-values.js";
import { promoteVariables } from "./promote.js";
import { removeDeadCode } from "./remove-dead-code.js";
import { simplifyControlFlow } from "./simplify-control-flow.js";

export interface SimplifySettings {
  flushSubnormals: boolean;
  afterPass?: (name: string, fn: Func) => void;
}

/** Real kernels settle in two or three rounds. The bound keeps contrived ones linear. */
const MAX_ROUNDS = 8;

export function simplify(fn: Func, { flushSubnormals, afterPass }: SimplifySettings): void {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const run = (name: string, changed: boolean): boolean => {
      afterPass?.(name, fn);
      return changed;
    };
    run("fold", fold(fn, flushSubnormals));
    const promoted = run("promote", promoteVariables(fn));
    if (promoted) run("fold", fold(fn, flushSubnormals));
    const numbered = run("number-values", numberValues(fn));
    run("remove-dead-code", removeDeadCode(fn));
    const reshaped = run("simplify-control-flow", simplifyControlFlow(fn));
    if (!promoted && !numbered && !reshaped) return;
  }
}
