/** Sets a SPIR-V program's specialization constants from JavaScript values. */

import type { DataType } from "../compiler/signature.js";
import { findSpecializationConstants } from "../compiler/spirv/specialization.js";
import { toWords } from "../compiler/spirv/words.js";
import * as cl from "../driver/index.js";
import { invalid, isRecord } from "./checks.js";
import type { ContextResource } from "./resource.js";
import { encodeValue } from "./values.js";

/** @internal */
export function specialize(program: ContextResource, module: Uint8Array, constants: unknown): void {
  if (!isRecord(constants)) throw invalid("'constants'", "an object of values by id", constants);
  const declared = findSpecializationConstants(toWords(module));
  for (const [key, value] of Object.entries(constants)) {
    const constant = /^\d+$/.test(key) ? declared.get(Number(key)) : undefined;
    if (!constant) {
      const known = [...declared.keys()].join(", ") || "none";
      const reason = `the module has no specialization constant ${key}; it has ${known}`;
      throw new cl.ClError(cl.CL_INVALID_SPEC_ID, reason);
    }
    const { type: scalar, size } = constant;
    const isSignless = !["half", "float", "double"].includes(scalar);
    const type: DataType =
      scalar === "bool" ? { kind: "opaque", size } : { kind: "scalar", scalar, size, isSignless };
    const bytes = encodeValue(type, value, `specialization constant ${key}`);
    program.driver.setProgramSpecializationConstant(program.handle, Number(key), size, bytes);
  }
}
