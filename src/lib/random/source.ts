/** The generators in OpenCL C. */
import { source as distributions } from "./distributions.generated.js";
import { source as philox } from "./philox.generated.js";
import { source as twister } from "./twister.generated.js";

export const PHILOX_SOURCE = distributions + philox;
export const TWISTER_SOURCE = distributions + twister;

/** Goes before a source of one's own, whose lines keep their numbers in diagnostics. */
export const randomSource: string = `${distributions}${philox}${twister}#line 1\n`;
