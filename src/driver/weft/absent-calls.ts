/**
 * The entry points of the optional features that no device has. They answer as the specification's
 * appendix "OpenCL 3.0 Backwards Compatibility" says.
 */
import type { Handle } from "../../runtime/api-types.js";
import { invalidValue, notNull } from "../../runtime/checks.js";
import * as cl from "../../runtime/constants.js";
import { Context } from "../../runtime/context.js";
import { ClDevice } from "../../runtime/device.js";
import { ClError } from "../../runtime/error.js";
import type { ClObject, ObjectClass, Registry } from "../../runtime/object.js";
import { Program } from "../../runtime/program/program.js";
import type { EntryPoints } from "../driver.js";
import { resolveAll } from "./calls.js";
import type { SvmName } from "./svm-calls.js";

type AbsentName = "setProgramReleaseCallback" | "createProgramWithBuiltInKernels";

/** A group of entry points, less those of this file and of `svm-calls.ts`. */
export type Present<Calls> = Omit<Calls, AbsentName | SvmName>;

export function absentCalls(registry: Registry): Pick<EntryPoints, AbsentName> {
  const lacks =
    (type: ObjectClass<ClObject>, feature: string) =>
    (handle: Handle): never => {
      registry.resolve(type, handle);
      throw new ClError(cl.CL_INVALID_OPERATION, `the device does not support ${feature}`);
    };
  return {
    setProgramReleaseCallback: lacks(Program, "program clean-up kernels"),
    createProgramWithBuiltInKernels(handle, devices, names) {
      const context = registry.resolve(Context, handle);
      for (const device of resolveAll(registry, ClDevice, devices)) context.checkHasDevice(device);
      throw invalidValue(
        `the device has no built-in kernel '${notNull(names, "the list of names")}'`,
      );
    },
  };
}
