/** The device's host under Node. */
import { cpus } from "node:os";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { usableMemoryBytes } from "../system.js";
import type { WasmHost, WorkerHandle, WorkerListener } from "./host.js";
import { nodeTiming } from "./node-timing.js";
import { MAX_MEMORY_BYTES } from "./wasm-device.js";
import { workerScript } from "./worker/node.generated.js";

/** A blocked thread hears of no exit. V8 ends a Worker at its next turn of a loop, so this is ample. */
const TERMINATION_MILLISECONDS = 1000;

/** The Worker gets none of the program's flags, variables or streams, which would only slow it. */
function startWorker({ onReply, onFailure }: WorkerListener): WorkerHandle {
  const options = { eval: true, execArgv: [], env: {}, stdout: true, stderr: true };
  const worker = new Worker(workerScript, { ...options, resourceLimits: { stackSizeMb: 32 } });
  worker.on("message", onReply);
  worker.on("error", (error) => onFailure(error.message));
  worker.unref();
  return {
    post: (request, transfer) => worker.postMessage(request, transfer),
    keepAlive: (isKept) => (isKept ? worker.ref() : worker.unref()),
    terminate() {
      let deadline = nodeTiming.now() + TERMINATION_MILLISECONDS;
      worker.terminate().then(() => {
        deadline = 0;
      });
      return () => nodeTiming.now() > deadline;
    },
  };
}

/** V8 has no option for one module, so its flags are changed for the time of the call. */
function compile(
  bytes: Uint8Array<ArrayBuffer>,
  shouldOptimizeAtOnce: boolean,
): WebAssembly.Module {
  // A process whose V8 was given such flags keeps them.
  if (
    !shouldOptimizeAtOnce ||
    process.execArgv.some((flag) => /liftoff|wasm.*(lazy|tier)/.test(flag))
  ) {
    return new WebAssembly.Module(bytes);
  }
  setFlagsFromString("--no-liftoff --no-wasm-lazy-compilation");
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    // Turning Liftoff off has turned the last two off with it.
    setFlagsFromString("--liftoff --wasm-lazy-compilation --wasm-tier-up --wasm-dynamic-tiering");
  }
}

export function nodeHost(threads: number): WasmHost {
  const processor = cpus().at(0);
  return {
    ...nodeTiming,
    name: processor?.model.trim() || `${process.arch} processor`,
    megahertz: processor?.speed ?? 0,
    threads,
    memoryBytes: Math.min(usableMemoryBytes(), MAX_MEMORY_BYTES),
    sharesMemory: true,
    canBlock: true,
    compile,
    startWorker,
  };
}
