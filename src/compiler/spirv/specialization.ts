/** Finds a module's specialization constants, which a host sets before the module is read. */
import type { ScalarName } from "../signature.js";
import { Outline } from "./outline.js";

export interface SpecializationConstant {
  /** An integer has no sign. */
  type: ScalarName | "bool";
  size: number;
}

const typeNames: Record<string, Record<number, ScalarName>> = {
  TypeInt: { 1: "char", 2: "short", 4: "int", 8: "long" },
  TypeFloat: { 2: "half", 4: "float", 8: "double" },
};

/** By `SpecId`. Throws a `SpirvError` unless the module's instructions and functions are whole. */
export function findSpecializationConstants(
  words: Uint32Array,
): Map<number, SpecializationConstant> {
  const outline = new Outline(words);
  const types = new Map<number, SpecializationConstant>();
  const constants = new Map<number, SpecializationConstant>();
  for (const inst of outline.definitions) {
    if (inst.name === "TypeBool") {
      types.set(inst.rest()[0], { type: "bool", size: 1 });
    } else if (inst.name in typeNames) {
      const [id, width] = inst.rest();
      const type = typeNames[inst.name][width / 8];
      if (type) types.set(id, { type, size: width / 8 });
    } else if (/^SpecConstant(True|False)?$/.test(inst.name)) {
      const [typeId, id] = inst.rest();
      const [type, { specId }] = [types.get(typeId), outline.decorations(id)];
      if (type && specId !== undefined) constants.set(specId, type);
    }
  }
  return constants;
}
