/** All that the layers above need in order to call a driver. */
export type { HostMemory } from "../devices/device.js";
export type * from "../runtime/api-types.js";
export type { Finding, FindingSide } from "../runtime/check/finding.js";
export { loadCheckedMode } from "../runtime/checked-mode.js";
export * from "../runtime/constants.js";
export { ClError, errorName, LinkError } from "../runtime/error.js";
export { holdsIl } from "../runtime/program/binary.js";
export { loadIlReader } from "../runtime/program/il-reader.js";
export type { CommandCalls } from "./commands.js";
export type * from "./driver.js";
