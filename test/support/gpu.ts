/** Runs modules on the first NVIDIA GPU. */
import { generatePtx } from "../../src/compiler/ptx/generate.js";
import { generalVariant, hasFlatBlocks } from "../../src/compiler/ptx/plan.js";
import { CudaDevice } from "../../src/devices/cuda/cuda-device.js";
import { listGpus } from "../../src/devices/cuda/discover.js";
import { Dispatcher } from "../../src/devices/cuda/dispatcher.js";
import type { Command, DeviceMemory, Outcome } from "../../src/devices/device.js";
import { findKernel, packArguments, toNdRange } from "./interpret.js";
import { type NativeRunner, nativeRunner } from "./native.js";

function region<Memory>(memory: Memory) {
  return { memory, offset: 0, rowPitch: 0, slicePitch: 0 };
}

/** Nothing without a GPU. The kind `general` assumes only the shape of the launch's blocks. */
export function gpuRunner(): NativeRunner | undefined {
  const [listing] = listGpus();
  if (!listing) return undefined;
  let isGeneral = false;
  const device = new CudaDevice(listing, new Dispatcher(), (module, kernel, variant) => {
    const { localSize, turns } = variant;
    const isFlat = hasFlatBlocks(variant) || (localSize?.[1] === 1 && localSize[2] === 1);
    const general = { ...generalVariant, turns, localSize: isFlat ? undefined : localSize };
    return generatePtx(module, kernel, isGeneral ? general : variant);
  });
  const stream = device.createStream();

  function execute(command: Command) {
    let outcome: Outcome | undefined;
    stream.submit(command, (result) => {
      outcome = result;
    });
    while (!outcome) device.wait();
    if (outcome.error) throw outcome.error;
    return outcome;
  }

  const run: NativeRunner["run"] = (module, name, range, args, kind) => {
    isGeneral = kind === "general";
    const buffers: [DeviceMemory, Uint8Array][] = [];
    const packed = packArguments(findKernel(module, name), args, (_, bytes) => {
      const memory = device.allocate(bytes.length);
      execute({
        kind: "write",
        from: region(bytes),
        to: region(memory),
        box: [bytes.length, 1, 1],
      });
      buffers.push([memory, bytes]);
      return memory.address;
    });
    const program = device.loadProgram(module);
    const launch = { kernel: program.kernel(name), range: toNdRange(range), ...packed };
    const { printed } = execute({ kind: "launch", ...launch });
    for (const [memory, bytes] of buffers) {
      execute({ kind: "read", from: region(memory), to: region(bytes), box: [bytes.length, 1, 1] });
      memory.release();
    }
    program.release();
    return new TextDecoder().decode(printed);
  };
  return { name: device.description.name, hasFma: true, flushesOnlyFloats: true, run };
}

/** The CPU device, or the GPU with `WEFTCL_TEST_DEVICE=gpu`. */
export function runnerUnderTest(): NativeRunner {
  if (process.env.WEFTCL_TEST_DEVICE !== "gpu") return nativeRunner();
  const runner = gpuRunner();
  if (!runner) throw new Error("WEFTCL_TEST_DEVICE asks for a GPU, and there is none");
  return runner;
}
