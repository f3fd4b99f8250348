/** How the address spaces nest (OpenCL C 6.7.9): the generic one holds all others but `__constant`. */
import type { AddressSpace } from "../../ir/types.js";
import type { PointerType } from "../types/types.js";

export function encloses(outer: AddressSpace, inner: AddressSpace): boolean {
  return outer === inner || (outer === "generic" && inner !== "constant");
}

/** The one of two pointers whose space holds the other's, if there is one. */
export function enclosingPointer(a: PointerType, b: PointerType): PointerType | undefined {
  if (encloses(a.pointee.space, b.pointee.space)) return a;
  return encloses(b.pointee.space, a.pointee.space) ? b : undefined;
}
