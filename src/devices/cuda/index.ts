/** NVIDIA GPUs, through the CUDA driver API: see docs/gpu-device.md. */
import { generatePtx } from "../../compiler/ptx/generate.js";
import { CudaDevice } from "./cuda-device.js";
import { listGpus } from "./discover.js";
import { Dispatcher } from "./dispatcher.js";

export type { CudaDevice };

/** Empty without a driver or a GPU. Starting the driver is slow, so call this only for a GPU. */
export function openCudaDevices(): CudaDevice[] {
  const dispatcher = new Dispatcher();
  return listGpus().map((listing) => new CudaDevice(listing, dispatcher, generatePtx));
}
