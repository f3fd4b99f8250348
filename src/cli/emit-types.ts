/** `weftcl build --emit types`. */

import { basename } from "node:path";
import { hostKernels } from "../compiler/enqueue/contract.js";
import { parseBuildOptions } from "../compiler/options.js";
import { renderDiagnostics } from "../compiler/render-diagnostics.js";
import {
  compileFile,
  ENVIRONMENT,
  type FileCompilation,
  withoutIncludeFolders,
} from "../typegen/compile-file.js";
import { buildAsSpirv } from "../typegen/compile-spirv.js";
import { writeModule } from "../typegen/write-module.js";
import { UsageError } from "./errors.js";
import { OutputFile, readBytes, withSourceFolder } from "./files.js";

/** Gives nothing for a file of OpenCL C. */
function portableSpirv(
  file: string,
  bytes: Uint8Array,
  text: string,
): Omit<FileCompilation, "dependencies"> | undefined {
  const options = parseBuildOptions(withSourceFolder(text, file), "build");
  const built = buildAsSpirv(file, bytes, options, ENVIRONMENT);
  if (!built?.module) return built;
  const program = {
    fileName: basename(file),
    source: "",
    spirv: built.words,
    options: withoutIncludeFolders(text),
    kernels: hostKernels(built.module).map((kernel) => kernel.signature),
  };
  return { program, diagnostics: built.diagnostics };
}

/** After an error in the source, `out` stays as it was. */
export function emitTypes(file: string, options: string, out: string | undefined): void {
  const bytes = readBytes(file);
  const output = out === undefined ? undefined : new OutputFile(out);
  if (out !== undefined && !/(?<!\.d)\.m?ts$/.test(out)) {
    throw new UsageError(`--out must name a TypeScript module, such as ${file}.ts, not ${out}`);
  }

  const { program, diagnostics } =
    portableSpirv(file, bytes, options) ?? compileFile(file, bytes.toString(), options);
  process.stderr.write(renderDiagnostics(diagnostics));
  if (!program) {
    process.exitCode = 1;
    return;
  }
  const module = writeModule(program, "typescript");
  if (output) OutputFile.replaceAll([[output, [Buffer.from(module)]]]);
  else process.stdout.write(module);
}
