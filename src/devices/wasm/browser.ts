/** The WebAssembly device in a page, or in a Worker of the page's own: see docs/webassembly.md. */
import { generateWasm } from "../../compiler/wasm/generate.js";
import { browserTiming } from "./browser-timing.js";
import type { WasmHost, WorkerHandle, WorkerListener } from "./host.js";
import { MAX_MEMORY_BYTES, WasmDevice } from "./wasm-device.js";
import { workerScript } from "./worker/browser.generated.js";

/** For a page that may not use locks. Chromium lets a terminated Worker run on for two seconds. */
const TERMINATION_MILLISECONDS = 3000;
const REFUSAL = "it did not start; a Content-Security-Policy must allow 'worker-src blob:'";

let scriptUrl: string | undefined;

/** A Worker that shares memory has a name, and holds the lock of that name until it has ended. */
function startWorker({ onReply, onFailure }: WorkerListener, name: string): WorkerHandle {
  scriptUrl ??= URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
  const worker = new Worker(scriptUrl, { name });
  worker.onmessage = ({ data }): void => onReply(data);
  worker.onerror = (event): void => {
    event.preventDefault();
    onFailure(event.message || REFUSAL);
  };
  return {
    post: (request, transfer) => worker.postMessage(request, { transfer }),
    keepAlive: (): void => {},
    terminate() {
      let hasEnded = false;
      const noteEnd = (): void => {
        hasEnded = true;
      };
      worker.terminate();
      if (name !== "") {
        const waitInstead = (): unknown => setTimeout(noteEnd, TERMINATION_MILLISECONDS);
        navigator.locks.request(name, noteEnd).catch(waitInstead);
      }
      return () => hasEnded;
    },
  };
}

export function openBrowserDevice(): WasmDevice {
  const sharesMemory = self.crossOriginIsolated;
  const host: WasmHost = {
    ...browserTiming,
    name: "WebAssembly",
    megahertz: 0,
    threads: sharesMemory ? navigator.hardwareConcurrency : 1,
    memoryBytes: MAX_MEMORY_BYTES,
    sharesMemory,
    canBlock: false,
    compile: (bytes) => new WebAssembly.Module(bytes),
    startWorker: (listener) =>
      startWorker(listener, sharesMemory ? `weftcl ${crypto.randomUUID()}` : ""),
  };
  return WasmDevice.open(host, generateWasm);
}
