/** The rules for `cl_mem_flags`. */
import type { HostMemory } from "../../devices/device.js";
import { checkFlags, invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { sliceHost } from "./box.js";

export const KERNEL_ACCESS = cl.CL_MEM_READ_WRITE | cl.CL_MEM_WRITE_ONLY | cl.CL_MEM_READ_ONLY;
const HOST_ACCESS = cl.CL_MEM_HOST_WRITE_ONLY | cl.CL_MEM_HOST_READ_ONLY | cl.CL_MEM_HOST_NO_ACCESS;
const NEEDS_HOST_POINTER = cl.CL_MEM_USE_HOST_PTR | cl.CL_MEM_COPY_HOST_PTR;
const ORIGIN = NEEDS_HOST_POINTER | cl.CL_MEM_ALLOC_HOST_PTR;

function hasSeveral(bits: number): boolean {
  return (bits & (bits - 1)) !== 0;
}

export function checkMemFlags(flags: number, alsoKnown = 0): void {
  checkFlags(flags, KERNEL_ACCESS | HOST_ACCESS | ORIGIN | alsoKnown, "memory flags");
  if (hasSeveral(flags & KERNEL_ACCESS)) {
    throw invalidValue("CL_MEM_READ_WRITE, _READ_ONLY and _WRITE_ONLY exclude each other");
  }
  if (hasSeveral(flags & HOST_ACCESS)) {
    throw invalidValue("CL_MEM_HOST_READ_ONLY, _WRITE_ONLY and _NO_ACCESS exclude each other");
  }
  if (flags & cl.CL_MEM_USE_HOST_PTR && hasSeveral(flags & ORIGIN)) {
    throw invalidValue("CL_MEM_USE_HOST_PTR excludes _ALLOC_HOST_PTR and _COPY_HOST_PTR");
  }
}

/** The flags of an object made from another, which may narrow its parent's access only. */
export function inheritFlags(flags: number, parent: number): number {
  if (flags & ORIGIN) throw invalidValue("flags about the host pointer come from the parent alone");
  const kernelAccess = flags & KERNEL_ACCESS || parent & KERNEL_ACCESS;
  const kernelLimit = parent & (cl.CL_MEM_READ_ONLY | cl.CL_MEM_WRITE_ONLY);
  if (kernelLimit && kernelAccess !== kernelLimit) {
    throw invalidValue("the flags give kernels an access that the parent denies them");
  }
  const hostLimit = parent & HOST_ACCESS;
  const hostAccess = flags & HOST_ACCESS || hostLimit;
  if (hostLimit && hostAccess !== hostLimit && hostAccess !== cl.CL_MEM_HOST_NO_ACCESS) {
    throw invalidValue("the flags give the host an access that the parent denies it");
  }
  return kernelAccess | hostAccess | (parent & ORIGIN);
}

/** Gives the `byteLength` bytes of the host's memory that a new object takes, if it takes any. */
export function checkHostPointer(
  flags: number,
  host: HostMemory | null,
  byteLength: number,
): HostMemory | undefined {
  if (Boolean(flags & NEEDS_HOST_POINTER) !== Boolean(host)) {
    throw new ClError(
      cl.CL_INVALID_HOST_PTR,
      "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with those",
    );
  }
  if (host && host.byteLength < byteLength) {
    throw new ClError(
      cl.CL_INVALID_HOST_PTR,
      `the object takes ${byteLength} bytes, but the host memory has only ${host.byteLength}`,
    );
  }
  return host ? sliceHost(host, 0, byteLength) : undefined;
}

export function checkHostAccess(flags: number, access: "read" | "write"): void {
  const otherOnly = access === "read" ? cl.CL_MEM_HOST_WRITE_ONLY : cl.CL_MEM_HOST_READ_ONLY;
  if (flags & (otherOnly | cl.CL_MEM_HOST_NO_ACCESS)) {
    throw new ClError(
      cl.CL_INVALID_OPERATION,
      `the CL_MEM_HOST_* flag that this object was created with forbids the host to ${access} it`,
    );
  }
}
