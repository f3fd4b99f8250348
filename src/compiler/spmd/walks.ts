/** Loads that take the next element of an array in each iteration of a loop. */
import { asCounter, isInvariant } from "../analysis/counters.js";
import type { Loop } from "../analysis/loops.js";
import type { Inst } from "../ir/ir.js";
import { byteSize } from "../ir/types.js";
import { type AddressForm, addressForm } from "./address-form.js";
import type { Divergence } from "./divergence.js";

/** Where the walk starts, if the instruction is one. */
export function walkStart(inst: Inst, loop: Loop, divergence: Divergence): AddressForm | undefined {
  if (inst.op !== "load" || inst.volatile || inst.args[0].type === "ptr.private") return undefined;
  const form = addressForm(inst.args[0], divergence);
  const moving = form.terms.filter(({ value }) => !isInvariant(value, loop));
  const counter = moving.length === 1 && asCounter(moving[0].value, loop);
  if (!isInvariant(form.root, loop) || !counter || counter.step.op !== "const") return undefined;
  if (Number(counter.step.bits * moving[0].scale) !== byteSize(inst.type)) return undefined;
  const terms = form.terms.map((term) =>
    term === moving[0] ? { ...term, value: counter.start } : term,
  );
  return { ...form, terms };
}
