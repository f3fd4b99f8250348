/** What `clGetDeviceInfo` says of SPIR-V and of C++ for OpenCL. */
import { instructionSets, spirvCapabilities, spirvExtensions } from "../compiler/spirv/features.js";
import {
  CXX_VERSION,
  commonExtensions,
  commonFeatures,
  HANDLE_BYTES,
  ilVersions,
} from "./capabilities.js";
import { invalidValue } from "./checks.js";
import * as cl from "./constants.js";
import type { ClDevice } from "./device.js";
import { type InfoTable, int32, type NameVersion, nameVersions, text, version } from "./info.js";

/**
 * The queries that C answers with an array of pointers to strings. Only the caller's process can
 * make those, so the runtime gives room for them, and the ICD's shim fills it from this table.
 */
export function stringListQueries(): Record<number, readonly string[]> {
  const nameOf = ({ name }: NameVersion): string => name;
  const claims = {
    extensions: commonExtensions.map(nameOf),
    features: commonFeatures.map(nameOf),
  };
  return {
    [cl.CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR]: instructionSets,
    [cl.CL_DEVICE_SPIRV_EXTENSIONS_KHR]: spirvExtensions(claims),
  };
}

function roomForStrings(query: number): InfoTable<ClDevice> {
  return { [query]: () => new Uint8Array(HANDLE_BYTES * stringListQueries()[query].length) };
}

export const ilInfo: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_IL_VERSION]: () =>
    text(
      ilVersions.map(({ name, version: [major, minor] }) => `${name}_${major}.${minor}`).join(" "),
    ),
  [cl.CL_DEVICE_ILS_WITH_VERSION]: () => nameVersions(ilVersions),
  [cl.CL_DEVICE_SPIRV_CAPABILITIES_KHR]: (device) => int32(...spirvCapabilities(device.claims)),
  ...roomForStrings(cl.CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR),
  ...roomForStrings(cl.CL_DEVICE_SPIRV_EXTENSIONS_KHR),
  [cl.CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT]({ platform }): Uint8Array {
    if (platform.cxxCompiler) return version(CXX_VERSION);
    throw invalidValue("the device has no C++ for OpenCL, since Clang is not installed");
  },
};
