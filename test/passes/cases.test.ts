/**
 * Each `cases/NAME.ir` names its passes on its first line, and `cases/NAME.out` holds what they
 * make of it. `vitest -u` rewrites the latter.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import type { Func, Module } from "../../src/compiler/ir/ir.js";
import { parseModule } from "../../src/compiler/ir/parse.js";
import { printFunc } from "../../src/compiler/ir/print.js";
import { verifyFunc } from "../../src/compiler/ir/verify.js";
import { canonicalizeLoops } from "../../src/compiler/passes/canonicalize-loops.js";
import { fold } from "../../src/compiler/passes/fold.js";
import { hoistInvariants } from "../../src/compiler/passes/hoist-invariants.js";
import { inlineCalls } from "../../src/compiler/passes/inline.js";
import { makeReducible } from "../../src/compiler/passes/make-reducible.js";
import { numberValues } from "../../src/compiler/passes/number-values.js";
import { UNROLL_BUDGET } from "../../src/compiler/passes/plan-unrolling.js";
import { promoteVariables } from "../../src/compiler/passes/promote.js";
import { removeDeadCode } from "../../src/compiler/passes/remove-dead-code.js";
import { resolveMad } from "../../src/compiler/passes/resolve-mad.js";
import { simplify } from "../../src/compiler/passes/simplify.js";
import { simplifyControlFlow } from "../../src/compiler/passes/simplify-control-flow.js";
import { unrollLoops } from "../../src/compiler/passes/unroll.js";
import { checkCanonicalForm } from "../support/canonical-form.js";

const passes: Record<string, (fn: Func, module: Module) => unknown> = {
  inline: (fn) => Object.assign(fn, inlineCalls(fn, simplifyControlFlow)),
  "split-mad": (fn) => resolveMad(fn, false),
  "make-reducible": makeReducible,
  promote: (fn) => promoteVariables(fn),
  fold: (fn, module) => fold(fn, module.flushSubnormals),
  "number-values": numberValues,
  "remove-dead-code": removeDeadCode,
  "simplify-control-flow": simplifyControlFlow,
  simplify,
  "canonicalize-loops": (fn) => {
    canonicalizeLoops(fn);
    checkCanonicalForm(fn);
  },
  "hoist-invariants": (fn) => hoistInvariants(fn),
  unroll: (fn) => unrollLoops(fn, canonicalizeLoops(fn), { left: UNROLL_BUDGET }),
};

const folder = fileURLToPath(new URL("cases", import.meta.url));
const files = readdirSync(folder);
const names = new Set(files.map((file) => file.replace(/\.(ir|out)$/, "")));

test.each([...names])("%s", async (name) => {
  const text = readFileSync(join(folder, `${name}.ir`), "utf8");
  const module = parseModule(text);
  const exported = module.funcs.filter(({ linkage }) => linkage === "export");
  for (const pass of text.slice("; passes: ".length, text.indexOf("\n")).split(", ")) {
    for (const fn of exported) {
      passes[pass](fn, module);
      verifyFunc(fn);
    }
  }
  await expect(exported.map(printFunc).join("\n")).toMatchFileSnapshot(join(folder, `${name}.out`));
});
