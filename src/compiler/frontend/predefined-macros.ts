/** The macros that describe the language version, the device and the build's options. */
import { enqueueConstants } from "../builtins/enqueue-constants.js";
import type { BuildOptions } from "../options.js";

export interface DeviceLanguage {
  extensions: string[];
  /** The optional features of OpenCL C 3.0, such as `__opencl_c_images`. */
  features: string[];
  hasFma: boolean;
}

type Macro = [definition: string, body: string];

const KERNEL_EXEC =
  "__kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))";

const fixedMacros: Macro[] = [
  ["__OPENCL_VERSION__", "300"],
  ["CL_VERSION_1_0", "100"],
  ["CL_VERSION_1_1", "110"],
  ["CL_VERSION_1_2", "120"],
  ["CL_VERSION_2_0", "200"],
  ["CL_VERSION_3_0", "300"],
  ["__ENDIAN_LITTLE__", "1"],
  ["__STDC__", "1"],
  ["__STDC_VERSION__", "199901L"],
  ["__kernel_exec(X, typen)", KERNEL_EXEC],
  ["kernel_exec(X, typen)", KERNEL_EXEC],
];

const atomicMacros: Macro[] = [
  ["ATOMIC_VAR_INIT(value)", "(value)"],
  ["ATOMIC_FLAG_INIT", "0"],
];

/** Such a feature says which parts of an extension there are, in every version of the language. */
function describesExtension(feature: string): boolean {
  return feature.startsWith("__opencl_c_integer_dot_product_");
}

const genericKeyword: Macro = ["generic", "__generic"];

export function predefinedMacros(options: BuildOptions, device: DeviceLanguage): Macro[] {
  const hasFeatureMacros = options.standard >= 200;
  const flags = [...device.extensions];
  flags.push(...(hasFeatureMacros ? device.features : device.features.filter(describesExtension)));
  if (device.features.includes("__opencl_c_images")) flags.push("__IMAGE_SUPPORT__");
  if (device.hasFma) flags.push("FP_FAST_FMA", "FP_FAST_FMAF");
  if (options.fastRelaxedMath) flags.push("__FAST_RELAXED_MATH__");
  return [
    ...fixedMacros,
    ...(hasFeatureMacros ? [...atomicMacros, ...enqueueConstants] : []),
    ...(flags.includes("__opencl_c_generic_address_space") ? [genericKeyword] : []),
    ["__OPENCL_C_VERSION__", String(options.standard)],
    ["__FINITE_MATH_ONLY__", options.finiteMathOnly ? "1" : "0"],
    ...flags.map((name): Macro => [name, "1"]),
  ];
}
