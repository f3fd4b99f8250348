/** NVIDIA GPUs, through the CUDA driver API: see docs/gpu-device.md. */
import { generatePtx } from "../../compiler/ptx/generate.js";
import { rememberGpuCount } from "./census.js";
import { CudaDevice } from "./cuda-device.js";
import { listGpus } from "./discover.js";
import { Dispatcher } from "./dispatcher.js";

export { rememberedGpuCount } from "./census.js";
export type { CudaDevice };

/** Empty without a driver or a GPU. Starting the driver is slow, so call this only for a GPU. */
export function openCudaDevices(): CudaDevice[] {
  const dispatcher = new Dispatcher();
  const listings = listGpus();
  rememberGpuCount(listings.length);
  return listings.map((listing) => new CudaDevice(listing, dispatcher, generatePtx));
}
