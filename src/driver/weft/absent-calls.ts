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
import { ClKernel } from "../../runtime/program/kernel.js";
import { Program } from "../../runtime/program/program.js";
import { Queue } from "../../runtime/queue/queue.js";
import type { EntryPoints } from "../driver.js";
import { resolveAll } from "./calls.js";

type AbsentName =
  | (keyof EntryPoints & `${string}${"SVM" | "svm" | "Pipe"}${string}`)
  | "setKernelExecInfo"
  | "setDefaultDeviceCommandQueue"
  | "createProgramWithIL"
  | "setProgramSpecializationConstant"
  | "setProgramReleaseCallback"
  | "createProgramWithBuiltInKernels"
  | "getKernelSubGroupInfo";

/** A group of entry points, less those of this file. */
export type Present<Calls> = Omit<Calls, AbsentName>;

const SVM = "shared virtual memory";
const IL = "programs in an intermediate language";

export function absentCalls(registry: Registry): Pick<EntryPoints, AbsentName> {
  const lacks =
    (type: ObjectClass<ClObject>, feature: string) =>
    (handle: Handle): never => {
      registry.resolve(type, handle);
      throw new ClError(cl.CL_INVALID_OPERATION, `the device does not support ${feature}`);
    };
  return {
    svmAlloc: () => 0n,
    svmFree: () => {},
    enqueueSVMFree: lacks(Queue, SVM),
    enqueueSVMMemcpy: lacks(Queue, SVM),
    enqueueSVMMemFill: lacks(Queue, SVM),
    enqueueSVMMap: lacks(Queue, SVM),
    enqueueSVMUnmap: lacks(Queue, SVM),
    enqueueSVMMigrateMem: lacks(Queue, SVM),
    setKernelArgSVMPointer: lacks(ClKernel, SVM),
    setKernelExecInfo: lacks(ClKernel, SVM),
    createPipe: lacks(Context, "pipes"),
    getPipeInfo() {
      throw new ClError(cl.CL_INVALID_MEM_OBJECT, "the device does not support pipes");
    },
    setDefaultDeviceCommandQueue: lacks(Context, "on-device queues"),
    createProgramWithIL: lacks(Context, IL),
    setProgramSpecializationConstant: lacks(Program, IL),
    setProgramReleaseCallback: lacks(Program, "program clean-up kernels"),
    getKernelSubGroupInfo: lacks(ClKernel, "sub-groups"),
    createProgramWithBuiltInKernels(handle, devices, names) {
      const context = registry.resolve(Context, handle);
      for (const device of resolveAll(registry, ClDevice, devices)) context.checkHasDevice(device);
      throw invalidValue(
        `the device has no built-in kernel '${notNull(names, "the list of names")}'`,
      );
    },
  };
}
