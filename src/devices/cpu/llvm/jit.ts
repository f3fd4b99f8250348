/**
 * Loads object files into the process with ORC's LLJIT. Each object has a JITDylib to itself, which
 * defines only the symbols that it may use: a stray call into the C library is then an error on
 * every version of LLVM.
 */
import { isMainThread } from "node:worker_threads";
import { DeviceError } from "../../device.js";
import { koffi } from "../../ffi.js";
import { ADDRESS, type Address, callAtTeardown, Words } from "../native.js";
import type { Llvm } from "./library.js";

export interface LoadedObject<Name extends string> {
  symbols: Record<Name, Address>;
  unload(): void;
}

/** An `LLVMOrcCSymbolMapPair`. */
const pairLayout = { name: 0, address: 8, flags: 16, size: 24 } as const;
const EXPORTED_AND_CALLABLE = 1 | 4;
const STATIC_LOOKUP = 0;
const MATCH_ALL_SYMBOLS = 1;

export class Jit {
  private readonly handle: Address;
  private readonly session: Address;
  private readonly onLookup: bigint;
  private libraryCount = 0;
  /** The C API cannot remove a JITDylib, so emptied ones are used again. */
  private readonly idleLibraries = new Map<Map<string, Address>, Address[]>();
  private found: Address = 0;
  private errors: string[] = [];

  constructor(private readonly llvm: Llvm) {
    const { api } = llvm;
    llvm.initializeBackEnd(process.arch === "arm64" ? "aarch64" : "x86_64");
    const handle = new BigUint64Array(1);
    llvm.check(api.LLVMOrcCreateLLJIT(handle, null));
    this.handle = Number(handle[0]);
    this.session = api.LLVMOrcLLJITGetExecutionSession(this.handle);
    if (!isMainThread) callAtTeardown(llvm.symbol("LLVMOrcDisposeLLJIT"), this.handle);

    const onError = (_context: Address, error: Address): void => {
      this.errors.push(llvm.takeError(error));
    };
    api.LLVMOrcExecutionSessionSetErrorReporter(this.session, callback(onError, 2), null);
    this.onLookup = callback((error, pairs) => {
      if (error === 0) this.found = Number(koffi().decode.uint64(pairs + pairLayout.address));
      else onError(0, error);
    }, 4);
  }

  load<Name extends string>(
    object: Uint8Array,
    imports: Map<string, Address>,
    exports: readonly Name[],
  ): LoadedObject<Name> {
    const { llvm } = this;
    const idle = this.idleLibraries.get(imports) ?? [];
    this.idleLibraries.set(imports, idle);
    const library = idle.pop() ?? this.createLibrary(imports);
    const tracker = llvm.api.LLVMOrcJITDylibCreateResourceTracker(library);
    const unload = (): void => {
      llvm.check(llvm.api.LLVMOrcResourceTrackerRemove(tracker));
      llvm.api.LLVMOrcReleaseResourceTracker(tracker);
      idle.push(library);
    };
    try {
      const buffer = llvm.createBuffer(object);
      llvm.check(llvm.api.LLVMOrcLLJITAddObjectFileWithRT(this.handle, tracker, buffer));
      const symbols = Object.fromEntries(exports.map((name) => [name, this.lookUp(library, name)]));
      return { symbols: symbols as Record<Name, Address>, unload };
    } catch (error) {
      unload();
      throw error;
    }
  }

  private createLibrary(imports: Map<string, Address>): Address {
    const { api } = this.llvm;
    const name = `weftcl${this.libraryCount++}`;
    const library = api.LLVMOrcExecutionSessionCreateBareJITDylib(this.session, name);
    const pairs = new Words(imports.size * pairLayout.size);
    for (const [index, [symbol, address]] of [...imports].entries()) {
      const pair = index * pairLayout.size;
      pairs.set(pair + pairLayout.name, api.LLVMOrcLLJITMangleAndIntern(this.handle, symbol));
      pairs.set(pair + pairLayout.address, address);
      pairs.set(pair + pairLayout.flags, EXPORTED_AND_CALLABLE);
    }
    const definitions = api.LLVMOrcAbsoluteSymbols(pairs.bytes, imports.size);
    this.llvm.check(api.LLVMOrcJITDylibDefine(library, definitions));
    return library;
  }

  /** The first look-up links the object. LLJIT has no threads, so the callbacks come at once. */
  private lookUp(library: Address, name: string): Address {
    const { api } = this.llvm;
    const interned = api.LLVMOrcLLJITMangleAndIntern(this.handle, name);
    const order = BigUint64Array.of(BigInt(library), BigInt(MATCH_ALL_SYMBOLS));
    const wanted = BigUint64Array.of(BigInt(interned), 0n);
    this.found = 0;
    this.errors = [];
    api.LLVMOrcExecutionSessionLookup(
      this.session,
      STATIC_LOOKUP,
      order,
      1,
      wanted,
      1,
      this.onLookup,
      null,
    );
    if (this.found === 0) throw new DeviceError("compilation", `LLVM: ${this.errors[0]}`);
    return this.found;
  }
}

function callback(body: (first: Address, second: Address) => void, parameterCount: number): bigint {
  const prototype = koffi().proto("void", new Array<string>(parameterCount).fill(ADDRESS));
  return koffi().register(body, koffi().pointer(prototype));
}
