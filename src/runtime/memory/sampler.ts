/** Samplers. */
import { samplerBits } from "../../compiler/image-layout.js";
import type { Properties } from "../api-types.js";
import { invalidValue, readProperties } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import { handles, hex, type InfoTable, int32, int64 } from "../info.js";

type Setting = keyof typeof settings;

/** For each setting, the bits that kernels get for each of its values. */
const settings = {
  normalized: new Map<number, number>([
    [cl.CL_FALSE, samplerBits.CLK_NORMALIZED_COORDS_FALSE],
    [cl.CL_TRUE, samplerBits.CLK_NORMALIZED_COORDS_TRUE],
  ]),
  addressing: new Map<number, number>([
    [cl.CL_ADDRESS_NONE, samplerBits.CLK_ADDRESS_NONE],
    [cl.CL_ADDRESS_CLAMP_TO_EDGE, samplerBits.CLK_ADDRESS_CLAMP_TO_EDGE],
    [cl.CL_ADDRESS_CLAMP, samplerBits.CLK_ADDRESS_CLAMP],
    [cl.CL_ADDRESS_REPEAT, samplerBits.CLK_ADDRESS_REPEAT],
    [cl.CL_ADDRESS_MIRRORED_REPEAT, samplerBits.CLK_ADDRESS_MIRRORED_REPEAT],
  ]),
  filter: new Map<number, number>([
    [cl.CL_FILTER_NEAREST, samplerBits.CLK_FILTER_NEAREST],
    [cl.CL_FILTER_LINEAR, samplerBits.CLK_FILTER_LINEAR],
  ]),
};

export type SamplerModes = Record<Setting, number>;

export class Sampler extends ContextObject {
  static readonly noun = "sampler";
  static readonly invalidCode = cl.CL_INVALID_SAMPLER;

  constructor(
    context: Context,
    readonly modes: SamplerModes,
    /** Its value in a kernel. */
    readonly bits: number,
    readonly properties: readonly number[],
  ) {
    super(context);
  }

  /** It owns nothing. */
  protected dispose(): void {}
}

export function createSampler(
  context: Context,
  modes: SamplerModes,
  properties: Properties = null,
): Sampler {
  const bitsOf = (setting: Setting): number => {
    const bits = settings[setting].get(modes[setting]);
    if (bits === undefined) throw invalidValue(`${hex(modes[setting])} is no ${setting} mode`);
    return bits;
  };
  const bits = bitsOf("normalized") | bitsOf("addressing") | bitsOf("filter");
  return new Sampler(context, modes, bits, [...(properties ?? [])]);
}

export function createSamplerWithProperties(context: Context, properties: Properties): Sampler {
  const values = readProperties(
    properties,
    [cl.CL_SAMPLER_NORMALIZED_COORDS, cl.CL_SAMPLER_ADDRESSING_MODE, cl.CL_SAMPLER_FILTER_MODE],
    cl.CL_INVALID_VALUE,
  );
  const modes = {
    normalized: values.get(cl.CL_SAMPLER_NORMALIZED_COORDS) ?? cl.CL_TRUE,
    addressing: values.get(cl.CL_SAMPLER_ADDRESSING_MODE) ?? cl.CL_ADDRESS_CLAMP,
    filter: values.get(cl.CL_SAMPLER_FILTER_MODE) ?? cl.CL_FILTER_NEAREST,
  };
  return createSampler(context, modes, properties);
}

export const samplerInfo: InfoTable<Sampler> = {
  [cl.CL_SAMPLER_REFERENCE_COUNT]: (sampler) => int32(sampler.referenceCount),
  [cl.CL_SAMPLER_CONTEXT]: (sampler) => handles(sampler.context),
  [cl.CL_SAMPLER_NORMALIZED_COORDS]: ({ modes }) => int32(modes.normalized),
  [cl.CL_SAMPLER_ADDRESSING_MODE]: ({ modes }) => int32(modes.addressing),
  [cl.CL_SAMPLER_FILTER_MODE]: ({ modes }) => int32(modes.filter),
  [cl.CL_SAMPLER_PROPERTIES]: (sampler) => int64(...sampler.properties),
};
