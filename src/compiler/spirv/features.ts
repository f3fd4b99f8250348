/** What a module may declare. The reader checks by these tables, and the device reports them. */
import { capabilityNames } from "./names.js";

/** The device's OpenCL extensions and OpenCL C features. */
export interface Claims {
  extensions: string[];
  features: string[];
}

/** Each name, with the claim that it depends on. */
type Needs = Readonly<Record<string, string | undefined>>;

const ALWAYS = undefined;

const capabilityNeeds: Needs = {
  Addresses: ALWAYS,
  Linkage: ALWAYS,
  Kernel: ALWAYS,
  Vector16: ALWAYS,
  Int8: ALWAYS,
  Int16: ALWAYS,
  Int64: ALWAYS,
  Float16Buffer: ALWAYS,
  ExpectAssumeKHR: ALWAYS,
  Float16: "cl_khr_fp16",
  Float64: "cl_khr_fp64",
  Int64Atomics: "cl_khr_int64_base_atomics",
  ImageBasic: "__opencl_c_images",
  LiteralSampler: "__opencl_c_images",
  Sampled1D: "__opencl_c_images",
  Image1D: "__opencl_c_images",
  SampledBuffer: "__opencl_c_images",
  ImageBuffer: "__opencl_c_images",
  ImageReadWrite: "__opencl_c_read_write_images",
  GenericPointer: "__opencl_c_generic_address_space",
  DeviceEnqueue: "__opencl_c_device_enqueue",
  Pipes: "__opencl_c_pipes",
  Groups: "__opencl_c_work_group_collective_functions",
  SubgroupDispatch: "__opencl_c_subgroups",
  GroupNonUniform: "cl_khr_subgroup_non_uniform_vote",
  GroupNonUniformVote: "cl_khr_subgroup_non_uniform_vote",
  GroupNonUniformArithmetic: "cl_khr_subgroup_non_uniform_arithmetic",
  GroupNonUniformBallot: "cl_khr_subgroup_ballot",
  GroupNonUniformShuffle: "cl_khr_subgroup_shuffle",
  GroupNonUniformShuffleRelative: "cl_khr_subgroup_shuffle_relative",
  GroupNonUniformClustered: "cl_khr_subgroup_clustered_reduce",
  GroupNonUniformRotateKHR: "cl_khr_subgroup_rotate",
  BitInstructions: "cl_khr_extended_bit_ops",
  DotProduct: "cl_khr_integer_dot_product",
  DotProductInput4x8Bit: "cl_khr_integer_dot_product",
  DotProductInput4x8BitPacked: "cl_khr_integer_dot_product",
};

const extensionNeeds: Needs = {
  SPV_KHR_no_integer_wrap_decoration: ALWAYS,
  SPV_KHR_linkonce_odr: ALWAYS,
  SPV_KHR_expect_assume: ALWAYS,
  SPV_KHR_bit_instructions: "cl_khr_extended_bit_ops",
  SPV_KHR_integer_dot_product: "cl_khr_integer_dot_product",
  SPV_KHR_subgroup_rotate: "cl_khr_subgroup_rotate",
};

export const STANDARD_SET = "OpenCL.std";

/** Debug information is passed over. */
export const instructionSets: readonly string[] = [STANDARD_SET, "OpenCL.DebugInfo.100"];

function offered(needs: Needs, { extensions, features }: Claims): string[] {
  const isMet = (need: string | undefined): boolean =>
    need === ALWAYS || extensions.includes(need) || features.includes(need);
  return Object.keys(needs).filter((name) => isMet(needs[name]));
}

export function spirvCapabilities(claims: Claims): number[] {
  const names = offered(capabilityNeeds, claims);
  return [...capabilityNames()].filter(([, name]) => names.includes(name)).map(([code]) => code);
}

export function spirvExtensions(claims: Claims): string[] {
  return offered(extensionNeeds, claims);
}
