/**
 * The C library and Node's own exports, through koffi. Within this device an address is a plain
 * number: user space ends far below 2^53, and BigInt would allocate on every command.
 */
import { constants } from "node:buffer";
import type { LibraryHandle } from "koffi";
import { DeviceError } from "../device.js";
import { koffi } from "../ffi.js";

export type Address = number;
export type NativeFunction = ReturnType<LibraryHandle["func"]>;

/** For each function: its result type, then its parameters' types. */
export type Prototypes = Record<string, readonly [string, ...string[]]>;

/** As a parameter, this takes an address, a typed array or null. */
export const POINTER = "void *";
/** As a result, this gives an `Address`. */
export const ADDRESS = "uintptr_t";

export function bind<Table extends Prototypes>(
  library: LibraryHandle,
  table: Table,
): Record<keyof Table, NativeFunction> {
  const functions = Object.entries(table).map(([name, [result, ...parameters]]) => [
    name,
    library.func(name, result, parameters),
  ]);
  return Object.fromEntries(functions);
}

/** Delays `make` until the first call, and gives its result from then on. */
export function once<Result extends object>(make: () => Result): () => Result {
  let result: Result | undefined;
  return () => {
    result ??= make();
    return result;
  };
}

const processLibrary = once(() => koffi().load(null));

/** All are bound at once, because a look-up would block while libLLVM loads in the background. */
export const libc = once(() =>
  bind(processLibrary(), {
    dlopen: [ADDRESS, "str", "int"],
    fcntl: ["int", "int", "int", "..."],
    free: ["void", POINTER],
    madvise: ["int", POINTER, "size_t", "int"],
    memmove: ["void", POINTER, POINTER, "size_t"],
    memset: ["void", POINTER, "int", "size_t"],
    mmap: ["intptr_t", POINTER, "size_t", "int", "int", "int", "int64_t"],
    mprotect: ["int", POINTER, "size_t", "int"],
    napi_add_env_cleanup_hook: ["int", POINTER, POINTER, POINTER],
    pipe: ["int", POINTER],
    poll: ["int", POINTER, "unsigned long", "int"],
    posix_memalign: ["int", POINTER, "size_t", "size_t"],
    pthread_attr_destroy: ["int", POINTER],
    pthread_attr_init: ["int", POINTER],
    pthread_attr_setstacksize: ["int", POINTER, "size_t"],
    pthread_cond_init: ["int", POINTER, POINTER],
    pthread_create: ["int", POINTER, POINTER, POINTER, POINTER],
    pthread_join: ["int", POINTER, POINTER],
    pthread_mutex_init: ["int", POINTER, POINTER],
    read: ["intptr_t", "int", POINTER, "size_t"],
    usleep: ["int", "unsigned int"],
  }),
);

export function processFunction(prototype: string): NativeFunction {
  return processLibrary().func(prototype);
}

export function symbolAddress(name: string, library = processLibrary()): Address {
  return Number(library.symbol(name));
}

/** Generated functions take and give 64-bit integers. */
export function functionAt(address: Address, parameterCount: number): NativeFunction {
  const parameters = new Array<string>(parameterCount).fill("int64_t");
  return koffi().decode(address, koffi().proto("int64_t", parameters));
}

/**
 * Has Node call a native function before it frees this thread's heap, last registered first. On the
 * main thread `process.exit` and an uncaught error free nothing, and call nothing.
 */
export function callAtTeardown(nativeFunction: Address, argument: Address): void {
  libc().napi_add_env_cleanup_hook(koffi().node.env, nativeFunction, argument);
}

/** Gives the `pthread_t`, or `undefined` if the system refuses. */
export function startThread(
  main: Address,
  argument: Address,
  stackBytes: number,
): Address | undefined {
  const [thread, attributes] = [new BigUint64Array(1), new BigUint64Array(16)];
  libc().pthread_attr_init(attributes);
  libc().pthread_attr_setstacksize(attributes, stackBytes);
  const error = libc().pthread_create(thread, attributes, main, argument);
  libc().pthread_attr_destroy(attributes);
  return error === 0 ? Number(thread[0]) : undefined;
}

export function allocationError(byteLength: number): DeviceError {
  return new DeviceError("allocation", `cannot allocate ${byteLength} bytes`);
}

const allocated = new BigUint64Array(1);

/** Throws a `DeviceError`. `libc().free` gives the memory back. */
export function allocateAligned(byteLength: number, alignment = 128): Address {
  if (libc().posix_memalign(allocated, alignment, byteLength) !== 0) {
    throw allocationError(byteLength);
  }
  return Number(allocated[0]);
}

export function viewAt(address: Address, byteLength: number): ArrayBuffer {
  // Beyond this size koffi would abort the process.
  if (byteLength > constants.MAX_LENGTH) {
    const reason = `a view holds at most ${constants.MAX_LENGTH} bytes, not ${byteLength}`;
    throw new DeviceError("resources", reason);
  }
  return koffi().view(address, byteLength);
}

export function addressOf(array: Uint8Array): Address {
  // Asking for the buffer moves a small array out of V8's heap, where it could be moved.
  return Number(koffi().address(new Uint8Array(array.buffer))) + array.byteOffset;
}

/**
 * Memory for native code, read and written as 64-bit words at byte offsets. It starts zeroed, is
 * aligned to 128 bytes, and lives as long as this object.
 */
export class Words {
  readonly address: Address;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  private readonly halves: Int32Array;

  constructor(byteLength: number) {
    const buffer = new ArrayBuffer(byteLength + 128);
    const unaligned = addressOf(new Uint8Array(buffer));
    this.address = Math.ceil(unaligned / 128) * 128;
    const start = this.address - unaligned;
    this.bytes = new Uint8Array(buffer, start, byteLength);
    this.view = new DataView(buffer, start, byteLength);
    this.halves = new Int32Array(buffer, start, byteLength >> 2);
  }

  get(offset: number): number {
    return this.view.getUint32(offset, true) + this.view.getInt32(offset + 4, true) * 2 ** 32;
  }

  set(offset: number, value: number): void {
    this.view.setUint32(offset, value >>> 0, true);
    this.view.setInt32(offset + 4, Math.floor(value / 2 ** 32), true);
  }

  /** The low half of a word that other threads change. */
  getShared(offset: number): number {
    return Atomics.load(this.halves, offset >> 2);
  }

  setShared(offset: number, value: number): void {
    Atomics.store(this.halves, offset >> 2, value);
  }
}
