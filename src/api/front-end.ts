/** Asks our own front end for the signatures in source that is meant for another vendor's device. */

import { compile } from "../compiler/compile.js";
import { InvalidOptionsError, parseBuildOptions } from "../compiler/options.js";
import type { KernelSignature } from "../compiler/signature.js";
import { readInclude } from "../driver/weft/read-include.js";
import type { Device } from "./device.js";

/** Gives none where the source or the options use what only that vendor's compiler knows. */
export function compileSignatures(
  text: string,
  options: string,
  device: Device,
): KernelSignature[] {
  const features = ["__opencl_c_int64"];
  if (device.supportsImages) features.push("__opencl_c_images");
  if (device.extensions.includes("cl_khr_fp64")) features.push("__opencl_c_fp64");
  const environment = { readInclude, extensions: [...device.extensions], features, hasFma: true };
  try {
    const buildOptions = parseBuildOptions(options, "build");
    const { module } = compile({ name: "source", text }, buildOptions, environment);
    return module?.kernels.map((kernel) => kernel.signature) ?? [];
  } catch (error) {
    if (error instanceof InvalidOptionsError) return [];
    throw error;
  }
}
