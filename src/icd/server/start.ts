/**
 * What the shim runs: `icd-server.cjs BYTECODE_FILE`. It starts `main.ts`, bundled as one script, from
 * the bytecode that the installation made. Parsing the text would take as long as starting Node.
 * This file too is bundled as a script, which spares starting the loader of ES modules.
 * Bytecode of another build or another Node is ignored. `icd-server.cjs --compile` prints fresh bytecode.
 */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "icd-server-code.cjs");
const code = readFileSync(filename, "utf8");
const source = `(function (require, __filename) {${code}\n})`;
/** The first line names the build. V8 itself tells sources apart only by their length. */
const stamp = Buffer.from(code.slice(0, code.indexOf("\n")));

function compileEveryFunction(): Buffer {
  // Loaded only here, since it brings Node's streams with it.
  const { setFlagsFromString }: typeof import("node:v8") = require("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  // Bytecode is accepted only under the flags that were in force when it was saved.
  setFlagsFromString("--lazy");
  return Buffer.concat([stamp, script.createCachedData()]);
}

function readBytecode(path: string): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  const file = readFileSync(path);
  return stamp.equals(file.subarray(0, stamp.length)) ? file.subarray(stamp.length) : undefined;
}

const [argument] = process.argv.slice(2);
if (argument === "--compile") {
  process.stdout.write(compileEveryFunction());
} else {
  const script = new Script(source, { filename, cachedData: readBytecode(argument) });
  script.runInThisContext()(require, filename);
}
