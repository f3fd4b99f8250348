/** What turns LLVM IR into code that can be called: the target, the disk cache and the JIT. */
import { statSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { KERNEL_SYMBOL } from "../../compiler/cpu/launch.js";
import type { CpuTarget } from "../../compiler/cpu/target.js";
import { type DiskCache, digest, openCache } from "./cache.js";
import { compilerIdentity } from "./compiler-identity.js";
import { chooseLevel, type Processor } from "./host.js";
import { Compilation, compileNow, type LlvmSource } from "./llvm/compilation.js";
import { Jit, type LoadedObject } from "./llvm/jit.js";
import { type Llvm, llvmInstallation } from "./llvm/library.js";
import { type Address, libc, once, startThread, symbolAddress } from "./native.js";
import { bootstrapSource, poolExports, poolImports, poolSource } from "./pool/code.js";
import { STACK_BYTES } from "./pool/layout.js";
import type { PoolRoutines } from "./pool/pool.js";
import type { Settings } from "./settings.js";
import { type CpuLevel, levelTarget, tunedTarget } from "./targets.js";

/** What LLVM calls where a processor has no instruction. Kernels can call nothing else. */
const kernelHelpers = [
  ...["memcpy", "memmove", "memset", "bzero"],
  ...["fma", "fmaf", "fmod", "fmodf", "round", "roundf"],
];

function importsOf(names: string[]): Map<string, Address> {
  return new Map(names.map((name) => [name, symbolAddress(name)]));
}

const jit = once(() => new Jit(llvmInstallation().load()));
const kernelImports = once(() => importsOf(kernelHelpers));

/** The best level is tuned to this processor. A lower one stands for all processors of its kind. */
export function hostTarget(processor: Processor, wanted: CpuLevel | undefined): CpuTarget {
  const llvm = llvmInstallation().load();
  const level = chooseLevel(processor, wanted);
  const target = levelTarget(level, llvm.version);
  if (level !== processor.levels[0]) return target;
  const cpu = llvm.takeMessage(llvm.api.LLVMGetHostCPUName());
  return tunedTarget(target, cpu, llvm.takeMessage(llvm.api.LLVMGetHostCPUFeatures()));
}

/** For any target, whatever this processor is. */
export function emitAssembly(source: LlvmSource, target: CpuTarget): string {
  return compileNow(llvmInstallation().load(), source, target, "assembly").toString();
}

/** Making one blocks until libLLVM is loaded. */
export class Toolchain {
  readonly llvm: Llvm;
  readonly target: CpuTarget;
  private readonly cache: { files: DiskCache; keyPrefix: string } | undefined;
  private poolObject: Buffer | undefined;

  constructor(settings: Settings, processor: Processor) {
    const files = openCache(settings);
    const compiler = files && compilerIdentity();
    const installation = llvmInstallation();
    this.llvm = installation.load();
    this.target = hostTarget(processor, settings.level);
    if (files && compiler) {
      // The library's size tells apart releases of LLVM that share a major version.
      const llvmBytes = statSync(installation.path, { throwIfNoEntry: false })?.size;
      const keyPrefix = digest(compiler, `${llvmBytes}`, JSON.stringify(this.target));
      this.cache = { files, keyPrefix };
    }
  }

  /** `name` must tell all that shapes the entry, besides the compiler, LLVM and the target. */
  readCached(name: string): Buffer | undefined {
    return this.cache?.files.read(digest(this.cache.keyPrefix, name));
  }

  writeCached(name: string, contents: Uint8Array): void {
    this.cache?.files.write(digest(this.cache.keyPrefix, name), contents);
  }

  loadKernel(object: Uint8Array): LoadedObject<typeof KERNEL_SYMBOL> {
    return jit().load(object, kernelImports(), [KERNEL_SYMBOL]);
  }

  /**
   * With an empty cache the pool's own code takes 10 to 20 ms to compile. This has another thread
   * do that during `action`. A Worker cannot, since it may be ended with its heap at any moment.
   */
  compilePoolDuring<Result>(action: () => Result): Result {
    this.poolObject ??= this.readCached("pool");
    if (this.poolObject || !isMainThread) return action();
    const bootstrapObject = compileNow(this.llvm, bootstrapSource(), this.target, "object");
    const bootstrap = jit().load(bootstrapObject, kernelImports(), ["runCalls"]);
    const compilation = this.poolCompilation();
    const thread = startThread(bootstrap.symbols.runCalls, compilation.encode(), STACK_BYTES);
    try {
      return action();
    } finally {
      if (thread === undefined) compilation.run();
      else libc().pthread_join(thread, null);
      bootstrap.unload();
      this.keepPoolObject(compilation);
    }
  }

  loadPoolRoutines(): PoolRoutines {
    let object = this.poolObject ?? this.readCached("pool");
    if (!object) {
      const compilation = this.poolCompilation();
      compilation.run();
      object = this.keepPoolObject(compilation);
    }
    this.poolObject = object;
    return jit().load(object, importsOf(poolImports), poolExports).symbols;
  }

  private poolCompilation(): Compilation {
    return new Compilation(this.llvm, poolSource(this.target.architecture), this.target, "object");
  }

  private keepPoolObject(compilation: Compilation): Buffer {
    this.poolObject = compilation.finish();
    this.writeCached("pool", this.poolObject);
    return this.poolObject;
  }
}
