/** Compiles a file with no device, and makes of it source that needs no other file. */

import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { build, type Environment } from "../compiler/compile.js";
import type { Diagnostic } from "../compiler/diagnostics.js";
import { hostKernels } from "../compiler/enqueue/contract.js";
import { parseBuildOptions } from "../compiler/options.js";
import { IncludeInliner } from "../compiler/preprocess/inline-includes.js";
import type { KernelSignature } from "../compiler/signature.js";
import { readInclude } from "../driver/weft/read-include.js";
import { extensions, languageFeatures } from "../runtime/capabilities.js";

/** The language of WeftCL's devices, for builds that open none. */
export const ENVIRONMENT: Environment = {
  readInclude,
  extensions: extensions.map(({ name }) => name),
  features: languageFeatures.map(({ name }) => name),
  hasFma: true,
};

/** Nothing in it tells where the file lay. */
export interface PortableProgram {
  fileName: string;
  source: string;
  spirv?: Uint32Array;
  options: string;
  kernels: KernelSignature[];
}

export interface FileCompilation {
  /** Absent if there is an error. */
  program?: PortableProgram;
  diagnostics: Diagnostic[];
  /** Wherever an included file was looked for: one that appears there would change the result. */
  dependencies: string[];
}

/** Folders in `-I` options count from the current folder. */
export function compileFile(path: string, text: string, options: string): FileCompilation {
  const [folder, fileName] = [dirname(path), basename(path)];
  const buildOptions = parseBuildOptions(options, "build");
  const searched = [folder, ...buildOptions.includeFolders, "."];
  buildOptions.includeFolders = searched.map((each) => relative(folder, each));

  const dependencies = new Set<string>();
  const inliner = new IncludeInliner();
  const readBeside = (name: string): string | undefined => {
    dependencies.add(resolve(folder, name));
    return readInclude(resolve(folder, name));
  };
  const environment = { ...ENVIRONMENT, readInclude: readBeside, inliner };
  const original = build({ name: fileName, text }, buildOptions, environment);
  const outcome = {
    diagnostics: original.diagnostics.map((diagnostic) => placeIn(folder, diagnostic)),
    dependencies: [...dependencies],
  };
  if (!original.module) return outcome;

  // `__has_include` answers otherwise once the files are gone. Then macros are expanded as well.
  const alone = { ...ENVIRONMENT, readInclude: (): undefined => undefined };
  const inlined = inliner.text.replace(/\r\n?/g, "\n");
  const keepsMeaning =
    dependencies.size === 0 ||
    build({ name: fileName, text: inlined }, buildOptions, alone).preprocessed ===
      original.preprocessed;
  const program = {
    fileName,
    source: keepsMeaning ? inlined : original.preprocessed,
    options: withoutIncludeFolders(options),
    kernels: hostKernels(original.module).map((kernel) => kernel.signature),
  };
  return { ...outcome, program };
}

function placeIn(folder: string, diagnostic: Diagnostic): Diagnostic {
  const { span } = diagnostic;
  if (!span || isAbsolute(span.file) || span.file.startsWith("<")) return diagnostic;
  return { ...diagnostic, span: { ...span, file: join(folder, span.file) } };
}

/** The other words keep their quotes. */
export function withoutIncludeFolders(options: string): string {
  const words = options.match(/(?:\\"|"(?:\\"|[^"])*"|[^\s"])+/g) ?? [];
  const isFolder = (word: string, index: number): boolean =>
    /^"?-I/.test(word) || /^"?-I"?$/.test(words[index - 1] ?? "");
  return words.filter((word, index) => !isFolder(word, index)).join(" ");
}
