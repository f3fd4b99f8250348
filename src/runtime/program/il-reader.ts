/**
 * The SPIR-V reader is large, and few programs need it. The runtime's calls cannot wait, so whoever
 * may build SPIR-V, C++ or a binary loads the reader first, or brings it along.
 */
import type { translateSpirv } from "../../compiler/spirv/read.js";

type IlReader = typeof translateSpirv;

let reader: IlReader | undefined;

export function provideIlReader(given: IlReader): void {
  reader = given;
}

export async function loadIlReader(): Promise<void> {
  reader ??= (await import("../../compiler/spirv/read.js")).translateSpirv;
}

export function ilReader(): IlReader {
  if (!reader) throw new Error("the SPIR-V reader has not been loaded");
  return reader;
}
