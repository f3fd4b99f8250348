/** Runs modules on the WebAssembly device. */
import { generateWasm } from "../../src/compiler/wasm/generate.js";
import { openWasmDevice } from "../../src/devices/wasm/index.js";
import { deviceRunner, type KernelRunner, variantOfKind } from "./runner.js";

export function wasmRunner(): KernelRunner {
  const runner = deviceRunner("WebAssembly", (kind) =>
    openWasmDevice({
      generate: (module, kernel, variant, target) =>
        generateWasm(module, kernel, variantOfKind(variant, kind()), target),
    }),
  );
  return { ...runner, unflushedTypes: ["float", "double"] };
}
