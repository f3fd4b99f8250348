/** Which versions of OpenCL C a device has. That follows from its features. */
import type { Standard } from "../options.js";

/** What OpenCL C 2.0 requires, and 3.0 made optional. */
const FEATURES_OF_2_0 = [
  "__opencl_c_atomic_order_acq_rel",
  "__opencl_c_atomic_order_seq_cst",
  "__opencl_c_atomic_scope_device",
  "__opencl_c_atomic_scope_all_devices",
  "__opencl_c_device_enqueue",
  "__opencl_c_generic_address_space",
  "__opencl_c_pipes",
  "__opencl_c_program_scope_global_variables",
  "__opencl_c_work_group_collective_functions",
];

export function supportedStandards(features: readonly string[]): Standard[] {
  const hasVersion2 = FEATURES_OF_2_0.every((feature) => features.includes(feature));
  return hasVersion2 ? [100, 110, 120, 200, 300] : [100, 110, 120, 300];
}

/** Those of a device's features that a program in this version may use. */
export function usableFeatures(standard: Standard, features: readonly string[]): readonly string[] {
  return standard >= 200 ? features : [];
}
