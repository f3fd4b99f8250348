/**
 * JavaScript functions as C function pointers.
 *
 * A driver's own thread that calls one stands still until the event loop turns, so a blocking wait
 * for that thread would never end. Event callbacks and the destructors of memory objects are common
 * enough to be done without these: see `event-watcher.ts` and `lifetimes.ts`.
 */
import { koffi } from "../../devices/ffi.js";
import type { NativeKernel } from "../../runtime/api-types.js";

/** Commands in a queue that will call JavaScript. */
let commandsThatCallBack = 0;

export function isBlockingSafe(): boolean {
  return commandsThatCallBack === 0;
}

function register(parameters: string[], callback: (...args: never[]) => void): bigint {
  return koffi().register(callback, koffi().pointer(koffi().proto("void", parameters)));
}

/** For a function that C calls at most once. `onRefusal` gets the way to drop it uncalled. */
function once(
  parameters: string[],
  callback: (first: bigint) => void,
  onRefusal: (() => void)[],
): bigint {
  const drop = (): void => koffi().unregister(pointer);
  const pointer = register(parameters, (first: bigint) => {
    setImmediate(drop);
    callback(first);
  });
  onRefusal.push(drop);
  return pointer;
}

function fromCommand(
  parameters: string[],
  callback: (first: bigint) => void,
  onRefusal: (() => void)[],
): bigint {
  commandsThatCallBack++;
  onRefusal.push(() => commandsThatCallBack--);
  const run = (first: bigint): void => {
    commandsThatCallBack--;
    callback(first);
  };
  return once(parameters, run, onRefusal);
}

/** Stays registered, since OpenCL 1.2 does not tell when a context is gone. */
export function contextNotify(
  notify: (message: string) => void,
  onRefusal: (() => void)[],
): bigint {
  const pointer = register(["str", "void *", "size_t", "void *"], (text: string) => notify(text));
  onRefusal.push(() => koffi().unregister(pointer));
  return pointer;
}

export function destructor(callback: () => void, onRefusal: (() => void)[]): bigint {
  return once(["void *", "void *"], () => callback(), onRefusal);
}

export function svmFree(free: () => void, onRefusal: (() => void)[]): bigint {
  return fromCommand(["void *", "uint32", "void *", "void *"], () => free(), onRefusal);
}

/** The command ends when `run` returns: a C driver cannot wait for a promise. */
export function nativeKernel(run: NativeKernel, size: number, onRefusal: (() => void)[]): bigint {
  const call = (args: bigint): void => {
    run(size === 0 ? new Uint8Array(0) : new Uint8Array(koffi().view(args, size)).slice());
  };
  return fromCommand(["void *"], call, onRefusal);
}
