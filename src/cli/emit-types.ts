/** `weftcl build --emit types`. */
import { renderDiagnostics } from "../compiler/render-diagnostics.js";
import { compileFile } from "../typegen/compile-file.js";
import { writeModule } from "../typegen/write-module.js";
import { UsageError } from "./errors.js";
import { OutputFile, readSource } from "./files.js";

/** After an error in the source, `out` stays as it was. */
export function emitTypes(file: string, options: string, out: string | undefined): void {
  const text = readSource(file);
  const output = out === undefined ? undefined : new OutputFile(out);
  if (out !== undefined && !/(?<!\.d)\.m?ts$/.test(out)) {
    throw new UsageError(`--out must name a TypeScript module, such as ${file}.ts, not ${out}`);
  }

  const { program, diagnostics } = compileFile(file, text, options);
  process.stderr.write(renderDiagnostics(diagnostics));
  if (!program) {
    process.exitCode = 1;
    return;
  }
  const module = writeModule(program, "typescript");
  if (output) OutputFile.replaceAll([[output, [Buffer.from(module)]]]);
  else process.stdout.write(module);
}
