/** Calls of the checks in `support.cl`, which is compiled when the first kernel needs it. */
import { compile } from "../compile.js";
import type { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import type { Func, Value } from "../ir/ir.js";
import { parseBuildOptions } from "../options.js";
import { renderDiagnostics } from "../render-diagnostics.js";
import { DECOY_BYTES, faults, objectFlags, stampBits, traitBits } from "./layout.js";
import { source } from "./support.generated.js";

/** The size of an `Item`. */
export const ITEM_BYTES = 72;

let functions: Map<string, Func> | undefined;

function compileSupport(): Map<string, Func> {
  const constants = Object.entries({
    ...faults,
    ...objectFlags,
    ...stampBits,
    ...traitBits,
    DECOY_BYTES,
  });
  const macros = constants.map(([name, value]) => `-D ${name}=${value}`).join(" ");
  const { module, diagnostics } = compile(
    { name: "support.cl", text: source },
    parseBuildOptions(macros, "compile"),
    { readInclude: () => undefined, extensions: [], features: [], hasFma: false },
  );
  if (!module) throw new Error(`the checks have a fault:\n${renderDiagnostics(diagnostics)}`);
  return new Map(module.funcs.map((fn) => [fn.name, fn]));
}

/** A number or a truth value becomes a constant of its parameter's type. */
export type Operand = Value | number | boolean;

/** `item` is the work-item's state, which every check takes first. */
export function callCheck(builder: Builder, name: string, item: Value, ...args: Operand[]): Value {
  functions ??= compileSupport();
  const callee = functions.get(name) as Func;
  const values = [item, ...args].map((arg, index) =>
    typeof arg === "object" ? arg : intConst(callee.params[index].type, Number(arg)),
  );
  return builder.call(callee, values);
}
