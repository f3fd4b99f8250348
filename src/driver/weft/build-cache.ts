/**
 * Keeps what the front end makes of a source in the disk cache, beside the machine code. The key
 * covers all that is known before the source is read. The entry lists the files that were asked for,
 * found or not, and holds only while each gives the same answer.
 */
import { Deserializer, Serializer } from "node:v8";
import type { Compilation, Environment } from "../../compiler/compile.js";
import type { Diagnostic } from "../../compiler/diagnostics.js";
import type { Block, Module } from "../../compiler/ir/ir.js";
import { type DiskCache, digest, openCache } from "../../devices/cpu/cache.js";
import { compilerIdentity } from "../../devices/cpu/compiler-identity.js";
import { readSettings } from "../../devices/cpu/settings.js";
import { DeviceError } from "../../devices/device.js";
import type { BuildCache } from "../../runtime/platform.js";

/** By path: the digest of the file's text, if there was one. */
type Includes = Map<string, string | undefined>;

interface Entry {
  includes: Includes;
  diagnostics: Diagnostic[];
  preprocessed: string;
  module: Module;
}

const digestOf = (text: string | undefined): string | undefined =>
  text === undefined ? undefined : digest(text);

function blocksOf(module: Module): Block[] {
  return module.funcs.flatMap((fn) => fn.blocks);
}

function fill(blocks: Block[], bodies: Block["insts"][]): void {
  for (const [index, block] of blocks.entries()) block.insts = bodies[index];
}

/**
 * The serializer recurses, and a path through the blocks can be of any length. So they are first
 * written empty, and the instructions that follow only refer to them.
 */
function pack(entry: Entry): Buffer {
  const serializer = new Serializer();
  serializer.writeHeader();
  const blocks = blocksOf(entry.module);
  const bodies = blocks.map((block) => block.insts);
  try {
    for (const block of blocks) block.insts = [];
    serializer.writeValue(entry);
  } finally {
    fill(blocks, bodies);
  }
  serializer.writeValue(bodies);
  return serializer.releaseBuffer();
}

function unpack(bytes: Buffer): Entry {
  const deserializer = new Deserializer(bytes);
  deserializer.readHeader();
  const entry: Entry = deserializer.readValue();
  fill(blocksOf(entry.module), deserializer.readValue());
  return entry;
}

/** A chain of calls or of types can still be too deep for the stack. Such a build is not cached. */
function unlessTooDeep<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export class DiskBuildCache implements BuildCache {
  constructor(
    private readonly files: DiskCache,
    private readonly compiler: string,
  ) {}

  recall(
    request: string[],
    environment: Environment,
    compile: (environment: Environment) => Compilation,
  ): Compilation {
    const language = JSON.stringify(environment);
    const key = digest("build", this.compiler, process.versions.v8, language, ...request);
    const bytes = this.files.read(key);
    const entry = bytes && unlessTooDeep(() => unpack(bytes));
    const isCurrent = ([path, known]: [string, string | undefined]): boolean =>
      digestOf(environment.readInclude(path)) === known;
    if (entry && [...entry.includes].every(isCurrent)) return entry;
    return this.compileAndKeep(key, environment, compile);
  }

  private compileAndKeep(
    key: string,
    environment: Environment,
    compile: (environment: Environment) => Compilation,
  ): Compilation {
    const includes: Includes = new Map();
    let readsClock = false;
    const compilation = compile({
      ...environment,
      readInclude(path) {
        const text = environment.readInclude(path);
        includes.set(path, digestOf(text));
        return text;
      },
      clock() {
        readsClock = true;
        return new Date();
      },
    });
    const { module, diagnostics } = compilation;
    if (!module || readsClock) return compilation;
    const { preprocessed } = compilation;
    const bytes = unlessTooDeep(() => pack({ includes, diagnostics, preprocessed, module }));
    if (bytes) this.files.write(key, bytes);
    return compilation;
  }
}

export function openBuildCache(): BuildCache | undefined {
  try {
    const files = openCache(readSettings(process.env));
    const compiler = files && compilerIdentity();
    return files && compiler ? new DiskBuildCache(files, compiler) : undefined;
  } catch (error) {
    // Opening the CPU device tells of a wrong setting.
    if (error instanceof DeviceError) return undefined;
    throw error;
  }
}
