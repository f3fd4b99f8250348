/** The limit on a launch's local memory, for those of the host and of kernels alike. */
import type { KernelSignature } from "../../compiler/signature.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { KernelCode } from "./kernel.js";

export function checkLocalMemory(
  { name }: KernelSignature,
  { kernel, device }: KernelCode,
  argumentBytes: number,
): void {
  const needed = kernel.localVariableBytes + argumentBytes;
  const { localMemoryBytes } = device.description;
  if (needed <= localMemoryBytes) return;
  throw new ClError(
    cl.CL_OUT_OF_RESOURCES,
    `kernel '${name}' needs ${needed} bytes of local memory, and the device has ${localMemoryBytes}`,
  );
}
