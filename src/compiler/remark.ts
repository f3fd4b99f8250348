import type { SourcePosition } from "./ir/ir.js";

/** Tells a kernel's author what the compiler made of it, and why. */
export interface Remark {
  message: string;
  position?: SourcePosition;
}
