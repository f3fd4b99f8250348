/** Runs modules on the first NVIDIA GPU. */
import { generatePtx } from "../../src/compiler/ptx/generate.js";
import { generalVariant, hasFlatBlocks } from "../../src/compiler/ptx/plan.js";
import { CudaDevice } from "../../src/devices/cuda/cuda-device.js";
import { listGpus } from "../../src/devices/cuda/discover.js";
import { Dispatcher } from "../../src/devices/cuda/dispatcher.js";
import { deviceRunner, type KernelRunner } from "./runner.js";

/** Nothing without a GPU. The kind `general` assumes only the shape of the launch's blocks. */
export function gpuRunner(): KernelRunner | undefined {
  const [listing] = listGpus();
  if (!listing) return undefined;
  const runner = deviceRunner(
    listing.description.name,
    (kind) =>
      new CudaDevice(listing, new Dispatcher(), (module, kernel, variant) => {
        const { localSize, turns } = variant;
        const isFlat = hasFlatBlocks(variant) || (localSize?.[1] === 1 && localSize[2] === 1);
        const general = { ...generalVariant, turns, localSize };
        if (isFlat && turns === 1) general.localSize = undefined;
        return generatePtx(module, kernel, kind() === "general" ? general : variant);
      }),
  );
  return { ...runner, unflushedTypes: ["double"] };
}
