/** A process that uses the WebAssembly device as its argument says. */
import { openWasmDevice } from "../../src/devices/wasm/index.js";
import { buildModule } from "../support/interpret.js";

const device = openWasmDevice({ threads: 2 });
const source = "kernel void test(global int *open) { while (atomic_add(open, 0) == 0); }";
const memory = device.allocate(4);

device.createStream().submit(
  {
    kind: "launch",
    kernel: device.loadProgram(buildModule(source, { hasFma: false })).kernel("test"),
    range: { workDim: 1, globalSize: [1000, 1, 1], globalOffset: [0, 0, 0] },
    arguments: new Uint8Array(BigUint64Array.of(memory.address).buffer),
    localArgumentBytes: 0,
  },
  ({ error }) => console.log(error?.message ?? "reported"),
);

// The timer does not keep the process alive, so the launch must.
setTimeout(() => {
  if (process.argv[2] === "pending") {
    memory.view(0, 4).fill(1);
  } else {
    console.log("exiting");
    process.exit();
  }
}, 300).unref();
