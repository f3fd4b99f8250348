/** `OpenCL.std`. Nearly each of its instructions is the builtin of the same name. */
import { componentType, isArithmetic } from "../../frontend/types/types.js";
import type { Value } from "../../ir/ir.js";
import { emitPrintf, type PrintfOperand } from "../../printf/emit.js";
import type { ScalarName } from "../../signature.js";
import type { Body, Producer } from "../body.js";
import { demand, refuse } from "../errors.js";
import { callBuiltin } from "../library.js";
import { extendedNames } from "../names.js";
import { kindOf, type Operand, signed } from "../operand.js";
import { roundingMode } from "../outline.js";

const otherNames: Record<string, string> = {
  fclamp: "clamp",
  fmax_common: "max",
  fmin_common: "min",
};

function printfOperand({ type, values }: Operand): PrintfOperand {
  const element = componentType(type);
  if (type.kind === "pointer") return { scalar: "pointer", components: values };
  demand(isArithmetic(element) && kindOf(type) !== "bool", "printf takes numbers and pointers");
  return { scalar: element.name as ScalarName, components: values };
}

function printf(b: Body): Value {
  const format = b.pointer();
  demand(format.type.pointee.space === "constant", "printf's format must be in constant memory");
  const args = b.inst.each(() => printfOperand(b.operand()));
  return emitPrintf(b.e.builder, format.values[0], args);
}

/** An `n` in the name stands for a literal operand. */
function vectorLoad(b: Body, name: string): Operand {
  const [offset, pointer] = [b.operand(), b.operand()];
  const length = name.endsWith("n") ? b.inst.next() : 1;
  return callBuiltin(b, name.replace(/n$/, length === 1 ? "" : `${length}`), offset, pointer);
}

/** An `n` in the name stands for the data's length, and `_r` for a literal rounding mode. */
function vectorStore(b: Body, name: string): Operand {
  const [data, offset, pointer] = [b.operand(), b.operand(), b.operand()];
  const mode = name.endsWith("_r") ? `_${roundingMode(b.inst.next())}` : "";
  const length = data.values.length === 1 ? "" : data.values.length;
  return callBuiltin(b, `${name.replace(/n?(_r)?$/, "")}${length}${mode}`, data, offset, pointer);
}

export const extendedInstruction: Producer = (b) => {
  b.inst.next();
  const code = b.inst.next();
  const name = extendedNames().get(code) ?? refuse(`OpenCL.std has no instruction ${code}`);
  if (name === "printf") return [printf(b)];
  if (name === "prefetch") return [];
  if (name.startsWith("vload")) return vectorLoad(b, name);
  if (name.startsWith("vstore")) return vectorStore(b, name);
  const args = b.inst.each(() => b.operand());
  const builtin = otherNames[name] ?? name.replace(/^[su]_/, "");
  return callBuiltin(b, builtin, ...(name.startsWith("s_") ? args.map(signed) : args));
};
