/** Source that brings its kernels' types along. */
import { invalid, isRecord } from "./checks.js";
import type { BuildOptions } from "./program.js";

/** What `weftcl build --emit types` and the Vite plug-in make of a file, for `context.build`. */
export interface ProgramSource<Kernels> {
  /** OpenCL C that needs no other file. */
  readonly source: string;
  /** The words of a SPIR-V module. With these, `source` is empty. */
  readonly spirv?: readonly number[];
  /** The options that the types were made under. Those given to `build` follow them. */
  readonly options: string;
  readonly fileName: string;
  /** Never present. It ties the kernels' arguments to the source for `tsc`. */
  readonly types?: Kernels;
}

/**
 * Joins the two arguments of `context.build`.
 * @internal
 */
export function combine(
  given: string | Uint8Array | ProgramSource<unknown>,
  { options = "", fileName }: BuildOptions,
): { source: string | Uint8Array; options: string; fileName?: string } {
  if (typeof options !== "string") throw invalid("'options'", "a string", options);
  if (typeof given === "string" || given instanceof Uint8Array)
    return { source: given, options, fileName };
  if (!isRecord(given) || typeof given.source !== "string" || typeof given.options !== "string") {
    throw invalid(
      "the source",
      "a string, SPIR-V in a Uint8Array, or a generated module's default export",
      given,
    );
  }
  return {
    source: given.spirv ? new Uint8Array(Uint32Array.from(given.spirv).buffer) : given.source,
    options: `${given.options} ${options}`.trim(),
    fileName: fileName ?? given.fileName,
  };
}
