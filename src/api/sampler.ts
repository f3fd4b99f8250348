/** Samplers: how a kernel reads an image between and beyond its pixels. */
import * as cl from "../driver/index.js";
import { checkOptions, choose } from "./checks.js";
import type { Context } from "./context.js";
import { ContextResource, type ResourceKind } from "./resource.js";

export interface SamplerOptions {
  /** Coordinates run from 0 to 1 and not over the pixels. The default is `false`. */
  normalized?: boolean;
  /** The default is `clamp-to-edge`. */
  addressing?: "none" | "clamp-to-edge" | "clamp" | "repeat" | "mirrored-repeat";
  /** The default is `nearest`. */
  filter?: "nearest" | "linear";
}

/** @internal */
export const ADDRESSING_MODES = {
  none: cl.CL_ADDRESS_NONE,
  "clamp-to-edge": cl.CL_ADDRESS_CLAMP_TO_EDGE,
  clamp: cl.CL_ADDRESS_CLAMP,
  repeat: cl.CL_ADDRESS_REPEAT,
  "mirrored-repeat": cl.CL_ADDRESS_MIRRORED_REPEAT,
};

/** @internal */
export const FILTER_MODES = { nearest: cl.CL_FILTER_NEAREST, linear: cl.CL_FILTER_LINEAR };

const SAMPLER: ResourceKind = {
  noun: "sampler",
  staleCode: cl.CL_INVALID_SAMPLER,
  free: (driver, handle) => driver.releaseSampler(handle),
};

export class Sampler extends ContextResource {
  /** @internal */
  static create(context: Context, options: SamplerOptions): Sampler {
    checkOptions(options, ["normalized", "addressing", "filter"]);
    const { normalized = false, addressing = "clamp-to-edge", filter = "nearest" } = options;
    const addressingMode = choose("'addressing'", addressing, ADDRESSING_MODES);
    const filterMode = choose("'filter'", filter, FILTER_MODES);
    if (addressing.endsWith("repeat") && !normalized) {
      const reason = `addressing '${addressing}' needs normalized coordinates`;
      throw new cl.ClError(cl.CL_INVALID_VALUE, reason);
    }
    const { driver } = context;
    const handle = driver.createSampler(context.handle, normalized, addressingMode, filterMode);
    return new Sampler(SAMPLER, context, handle);
  }
}
