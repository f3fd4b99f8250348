/** `weftcl/vite`: lets a module import a `.cl` file, and keeps declarations for it beside the file. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Plugin, Rollup } from "vite";
import { checkOptions, invalid } from "../api/checks.js";
import type { Diagnostic } from "../compiler/diagnostics.js";
import { parseBuildOptions } from "../compiler/options.js";
import { renderDiagnostics } from "../compiler/render-diagnostics.js";
import { compileFile } from "./compile-file.js";
import { HEADING, writeModule } from "./write-module.js";

export interface PluginOptions {
  /** As for `clBuildProgram`. Folders in `-I` count from the current folder. */
  options?: string;
}

export default function weftcl(settings: PluginOptions = {}): Plugin {
  checkOptions(settings, ["options"]);
  const { options = "" } = settings;
  if (typeof options !== "string") throw invalid("'options'", "a string", options);
  parseBuildOptions(options, "build");

  /** The files that each depends on, itself included. Vite forgets those of a module that fails. */
  const failed = new Map<string, string[]>();
  return {
    name: "weftcl",
    transform(text, path): Rollup.TransformResult {
      // With a query, such as `?raw`, the file is left to Vite.
      if (!path.endsWith(".cl")) return undefined;
      const { program, diagnostics, dependencies } = compileFile(path, text, options);
      for (const file of dependencies.filter(existsSync)) this.addWatchFile(file);
      if (!program) {
        failed.set(path, [resolve(path), ...dependencies]);
        return this.error(logOf(diagnostics));
      }
      failed.delete(path);
      if (diagnostics.length > 0) this.warn(logOf(diagnostics));
      const trouble = saveDeclarations(path, writeModule(program, "declarations"));
      if (trouble) this.warn(`${path}.d.ts was not written: ${trouble}`);
      return {
        code: writeModule(program, "javascript"),
        map: { mappings: "" },
        moduleType: "js",
      };
    },
    hotUpdate({ file }): void {
      const isAwaited = [...failed.values()].some((files) => files.includes(resolve(file)));
      if (isAwaited) this.environment.hot.send({ type: "full-reload" });
    },
  };
}

/** Vite's overlay shows the message, and links to the place. Its columns count from 0. */
function logOf(diagnostics: Diagnostic[]): Rollup.RollupLog {
  const { span } = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
  const loc = span && { file: span.file, line: span.line, column: span.column - 1 };
  return { message: renderDiagnostics(diagnostics), loc };
}

/** Gives the reason if it cannot. The module works without them, as in a read-only folder. */
function saveDeclarations(path: string, text: string): string | undefined {
  if (path.includes("/node_modules/")) return undefined;
  const target = `${path}.d.ts`;
  try {
    const old = existsSync(target) ? readFileSync(target, "utf8") : undefined;
    if (old && !old.includes(HEADING)) return "another file has that name";
    if (old?.replaceAll("\r\n", "\n") !== text) writeFileSync(target, text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
