/** Loads libLLVM, once for the thread, and binds the part of its C API that the device uses. */
import type { LibraryHandle } from "koffi";
import type { CpuTarget } from "../../../compiler/cpu/target.js";
import { DeviceError } from "../../device.js";
import { koffi } from "../../ffi.js";
import {
  ADDRESS,
  type Address,
  bind,
  libc,
  type NativeFunction,
  once,
  POINTER,
  symbolAddress,
} from "../native.js";
import { findLlvmFiles, type LlvmFile, OLDEST_LLVM, usualFolders } from "./locate.js";

const prototypes = {
  LLVMContextCreate: [ADDRESS],
  LLVMContextDispose: ["void", POINTER],
  LLVMCreateMemoryBufferWithMemoryRangeCopy: [ADDRESS, POINTER, "size_t", "str"],
  LLVMCreatePassBuilderOptions: [ADDRESS],
  LLVMCreateTargetDataLayout: [ADDRESS, POINTER],
  LLVMCreateTargetMachine: [ADDRESS, POINTER, "str", "str", "str", "int", "int", "int"],
  LLVMDisposeErrorMessage: ["void", POINTER],
  LLVMDisposeMemoryBuffer: ["void", POINTER],
  LLVMDisposeMessage: ["void", POINTER],
  LLVMGetBufferSize: ["size_t", POINTER],
  LLVMGetBufferStart: [ADDRESS, POINTER],
  LLVMGetErrorMessage: [ADDRESS, POINTER],
  LLVMGetHostCPUFeatures: [ADDRESS],
  LLVMGetHostCPUName: [ADDRESS],
  LLVMGetTargetFromTriple: ["int", "str", POINTER, POINTER],
  LLVMOrcAbsoluteSymbols: [ADDRESS, POINTER, "size_t"],
  LLVMOrcCreateLLJIT: [ADDRESS, POINTER, POINTER],
  LLVMOrcExecutionSessionCreateBareJITDylib: [ADDRESS, POINTER, "str"],
  LLVMOrcExecutionSessionLookup: [
    "void",
    POINTER,
    "int",
    POINTER,
    "size_t",
    POINTER,
    "size_t",
    POINTER,
    POINTER,
  ],
  LLVMOrcExecutionSessionSetErrorReporter: ["void", POINTER, POINTER, POINTER],
  LLVMOrcJITDylibCreateResourceTracker: [ADDRESS, POINTER],
  LLVMOrcJITDylibDefine: [ADDRESS, POINTER, POINTER],
  LLVMOrcLLJITAddObjectFileWithRT: [ADDRESS, POINTER, POINTER, POINTER],
  LLVMOrcLLJITGetExecutionSession: [ADDRESS, POINTER],
  LLVMOrcLLJITMangleAndIntern: [ADDRESS, POINTER, "str"],
  LLVMOrcReleaseResourceTracker: ["void", POINTER],
  LLVMOrcResourceTrackerRemove: [ADDRESS, POINTER],
  LLVMParseIRInContext: ["int", POINTER, POINTER, POINTER, POINTER],
  LLVMRunPasses: [ADDRESS, POINTER, POINTER, POINTER, POINTER],
  LLVMSetModuleDataLayout: ["void", POINTER, POINTER],
  LLVMSetTarget: ["void", POINTER, POINTER],
  LLVMTargetMachineEmitToMemoryBuffer: ["int", POINTER, POINTER, "int", POINTER, POINTER],
  LLVMVerifyModule: ["int", POINTER, "int", POINTER],
} as const;

export type LlvmApi = Record<keyof typeof prototypes, NativeFunction>;

const RTLD_LAZY = 1;
const RTLD_LOCAL = process.platform === "darwin" ? 4 : 0;
const RTLD_GLOBAL = process.platform === "darwin" ? 8 : 0x100;

/** LLVMGetVersion came with LLVM 16, and LLVMOrcExecutionSessionLookup with 15. */
function askVersion(library: LibraryHandle): number {
  const has = (name: string): boolean => {
    try {
      return symbolAddress(name, library) !== 0;
    } catch {
      return false;
    }
  };
  if (!has("LLVMGetVersion")) return has("LLVMOrcExecutionSessionLookup") ? 15 : 0;
  const major = new Uint32Array(1);
  library.func("void LLVMGetVersion(void *, void *, void *)")(major, null, null);
  return major[0];
}

export class Llvm {
  readonly api: LlvmApi;
  private readonly backEnds = new Set<string>();

  constructor(
    private readonly library: LibraryHandle,
    readonly version: number,
  ) {
    this.api = bind(library, prototypes);
  }

  symbol(name: string): Address {
    return symbolAddress(name, this.library);
  }

  initializeBackEnd(architecture: CpuTarget["architecture"]): void {
    if (this.backEnds.has(architecture)) return;
    const name = architecture === "x86_64" ? "X86" : "AArch64";
    for (const part of ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"]) {
      this.library.func(`LLVMInitialize${name}${part}`, "void", [])();
    }
    this.backEnds.add(architecture);
  }

  /** The text of a string that LLVM made, which is then freed. */
  takeMessage(message: Address): string {
    const text = koffi().decode.string(message);
    this.api.LLVMDisposeMessage(message);
    return text;
  }

  /** The text of an `LLVMErrorRef`, which is then freed. */
  takeError(error: Address): string {
    const message = this.api.LLVMGetErrorMessage(error);
    const text = koffi().decode.string(message);
    this.api.LLVMDisposeErrorMessage(message);
    return text;
  }

  /** Throws for an `LLVMErrorRef` other than success. */
  check(error: Address): void {
    if (error !== 0) throw new DeviceError("compilation", `LLVM: ${this.takeError(error)}`);
  }

  /** An `LLVMMemoryBufferRef` with a copy of the bytes. */
  createBuffer(bytes: Uint8Array): Address {
    return this.api.LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes, bytes.length, "weftcl");
  }
}

export interface LlvmInstallation extends LlvmFile {
  /** Blocks until the library is loaded. */
  load(): Llvm;
}

function openLibrary(path: string, refusal: string): LibraryHandle {
  try {
    const library = koffi().load(path, { lazy: true });
    libc().dlopen(path, RTLD_LAZY | RTLD_LOCAL); // Code may outlive koffi's own reference.
    return library;
  } catch (error) {
    throw new DeviceError("resources", `${refusal}: ${(error as Error).message}`);
  }
}

/** The JIT of LLVM 16 and 17 looks for some of LLVM's own functions among the process's symbols. */
function bindLibrary(library: LibraryHandle, { path, version }: LlvmFile): Llvm {
  if (version === 16 || version === 17) libc().dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
  return new Llvm(library, version);
}

function namedInstallation(path: string): LlvmInstallation {
  const library = openLibrary(path, `WEFTCL_LLVM is '${path}', which cannot be loaded`);
  const version = askVersion(library);
  if (version < OLDEST_LLVM) {
    const reason = `WEFTCL_LLVM is '${path}', which is not libLLVM ${OLDEST_LLVM} or later`;
    throw new DeviceError("resources", reason);
  }
  return { path, version, load: once(() => bindLibrary(library, { path, version })) };
}

function systemInstallation(): LlvmInstallation {
  const [file] = findLlvmFiles(usualFolders());
  if (!file) throw new DeviceError("resources", `no libLLVM ${OLDEST_LLVM} or later was found`);
  const refusal = `${file.path} cannot be loaded (WEFTCL_LLVM can name another libLLVM)`;
  const load = once(() => bindLibrary(openLibrary(file.path, refusal), file));

  // Loading takes longer than the front end needs for most programs, so the two overlap. `load`
  // waits on the dynamic linker's own lock, and thus never on the event loop.
  const { dlopen } = libc();
  const finishLoading = (): void => dlopen(file.path, RTLD_LAZY | RTLD_LOCAL);
  process.once("exit", finishLoading); // Destructors must not run while constructors do.
  dlopen.async(file.path, RTLD_LAZY | RTLD_LOCAL, () => process.off("exit", finishLoading));
  return { ...file, load };
}

let installation: LlvmInstallation | undefined;

/** Two versions of LLVM in one process can clash, so the first choice holds. */
export function llvmInstallation(): LlvmInstallation {
  const named = process.env.WEFTCL_LLVM;
  installation ??= named ? namedInstallation(named) : systemInstallation();
  return installation;
}
