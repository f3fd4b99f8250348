import type { Parameter } from "../../api/parameters.js";

/** What the page knows of a kernel: enough to draw its fields and to guess their defaults. */
export interface KernelInfo {
  name: string;
  parameters: Parameter[];
  /** How many dimensions of its range it asks about. */
  dimensions: number;
  observesGroups: boolean;
  usesPrintf: boolean;
  requiredLocalSize?: number[];
  /** The channel type that suits the image functions in its source. */
  pixelType: PixelType;
}

export type MemoryParameter = Extract<Parameter, { kind: "buffer" | "image" }>;

/** The channel types on offer, with the scalar that holds a channel. */
export const PIXEL_SCALARS = {
  unorm8: "uchar",
  uint8: "uchar",
  int32: "int",
  float: "float",
} as const;

export type PixelType = keyof typeof PIXEL_SCALARS;

export const IMAGE_AXES = {
  image1d_t: ["width"],
  image1d_buffer_t: ["width"],
  image1d_array_t: ["width", "layers"],
  image2d_t: ["width", "height"],
  image2d_array_t: ["width", "height", "layers"],
  image3d_t: ["width", "height", "depth"],
} as const;

export function isMemory(parameter: Parameter): parameter is MemoryParameter {
  return parameter.kind === "buffer" || parameter.kind === "image";
}

/**
 * Whether this looks like where the kernel puts its result. Beginners leave out `const`, so where
 * every pointer is writable, it goes by name and then takes the last.
 */
export function isResult(kernel: KernelInfo, parameter: MemoryParameter): boolean {
  const memories = kernel.parameters.filter(isMemory);
  if (memories.some(({ writable }) => !writable)) return parameter.writable;
  const named = memories.filter(({ name }) => /^(out|de?st|res|sum|hist|count)/i.test(name));
  return named.length > 0 ? named.includes(parameter) : parameter === memories.at(-1);
}
