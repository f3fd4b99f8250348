/** `weftcl/array`. Whatever is exported here stays supported. */
export { arange, fromBuffer, full, toDevice } from "./create.js";
export type { DeviceArray } from "./device-array.js";
