/** What the platform claims: versions, extensions, features, and the limits that no device sets. */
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
  ],
);

/** The CPU's. */
export const extensions = [
  ...commonExtensions,
  ...atVersion([1, 0, 0], ["cl_ext_device_fission", "cl_intel_exec_by_local_thread"]),
];

export const languageFeatures = atVersion(API_VERSION, [
  "__opencl_c_int64",
  "__opencl_c_fp64",
  "__opencl_c_images",
  "__opencl_c_3d_image_writes",
]);

export const languageVersions: NameVersion[] = [
  { name: "OpenCL C", version: [1, 0, 0] },
  { name: "OpenCL C", version: [1, 1, 0] },
  { name: "OpenCL C", version: [1, 2, 0] },
  { name: "OpenCL C", version: [3, 0, 0] },
];

/** The size of `long16`, the largest type. Buffers, sub-buffers and local arguments start on it. */
export const BASE_ALIGNMENT = 128;

export const HANDLE_BYTES = 8;

export const imageLimits = {
  size2d: 16384,
  size3d: 2048,
  arraySize: 2048,
  bufferPixels: 2 ** 27,
} as const;
