/** What the platform claims: versions, extensions, features, and the limits that no device sets. */
import { supportedStandards } from "../compiler/frontend/standards.js";
import { LATEST_MINOR_VERSION } from "../compiler/spirv/words.js";
import type { NameVersion, Version } from "./info.js";

export const PLATFORM_NAME = "WeftCL";
export const DRIVER_VERSION = "0.1.0";
export const API_VERSION: Version = [3, 0, 0];
export const API_VERSION_TEXT = `OpenCL 3.0 ${PLATFORM_NAME} ${DRIVER_VERSION}`;
export const PROFILE = "FULL_PROFILE";

function atVersion(version: Version, names: string[]): NameVersion[] {
  return names.map((name) => ({ name, version }));
}

/** Those of every device. */
export const commonExtensions = atVersion(
  [1, 0, 0],
  [
    "cl_khr_icd",
    "cl_khr_device_uuid",
    "cl_khr_suggested_local_work_size",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_3d_image_writes",
    "cl_khr_image2d_from_buffer",
    "cl_khr_depth_images",
    "cl_khr_subgroups",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_extended_bit_ops",
    "cl_khr_il_program",
    "cl_khr_spirv_queries",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_expect_assume",
  ],
).concat(atVersion([2, 0, 0], ["cl_khr_integer_dot_product"]));

/** The CPU's. */
export const extensions = [
  ...commonExtensions,
  ...atVersion([1, 0, 0], ["cl_ext_device_fission", "cl_intel_exec_by_local_thread"]),
];

/** Only through the installable driver. */
export const glExtension: NameVersion = { name: "cl_khr_gl_sharing", version: [1, 0, 0] };

/** Only where Clang is installed. */
export const cxxExtension: NameVersion = { name: "cl_ext_cxx_for_opencl", version: [1, 0, 0] };

/** That of `-cl-std=CLC++`. */
export const CXX_VERSION: Version = [1, 0, 0];

export const ilVersions = Array.from(
  { length: LATEST_MINOR_VERSION + 1 },
  (_, minor): NameVersion => ({ name: "SPIR-V", version: [1, minor, 0] }),
);

/** Those of every device. */
export const commonFeatures = atVersion(API_VERSION, [
  "__opencl_c_int64",
  "__opencl_c_fp64",
  "__opencl_c_images",
  "__opencl_c_3d_image_writes",
  "__opencl_c_subgroups",
  "__opencl_c_work_group_collective_functions",
  "__opencl_c_read_write_images",
  "__opencl_c_generic_address_space",
  "__opencl_c_program_scope_global_variables",
  "__opencl_c_atomic_order_acq_rel",
  "__opencl_c_atomic_order_seq_cst",
  "__opencl_c_atomic_scope_device",
  "__opencl_c_atomic_scope_all_devices",
  "__opencl_c_integer_dot_product_input_4x8bit",
  "__opencl_c_integer_dot_product_input_4x8bit_packed",
]);

/** The CPU's. */
export const languageFeatures = [
  ...commonFeatures,
  ...atVersion(API_VERSION, ["__opencl_c_pipes", "__opencl_c_device_enqueue"]),
];

/** The newest version that takes all older programs. 3.0 is that only where 2.0 is there too. */
export function compatibleLanguageVersion(features: readonly string[]): string {
  return supportedStandards(features).includes(200) ? "3.0" : "1.2";
}

export function languageVersions(features: readonly string[]): NameVersion[] {
  return supportedStandards(features).map((standard) => ({
    name: "OpenCL C",
    version: [Math.floor(standard / 100), (standard % 100) / 10, 0],
  }));
}

/** The size of `long16`, the largest type. Buffers, sub-buffers and local arguments start on it. */
export const BASE_ALIGNMENT = 128;

/** Of one `__global` variable, and of all that a program should have. */
export const GLOBAL_VARIABLE_BYTES = 2 ** 26;

export const HANDLE_BYTES = 8;

export const imageLimits = {
  size2d: 16384,
  size3d: 2048,
  arraySize: 2048,
  bufferPixels: 2 ** 27,
} as const;
