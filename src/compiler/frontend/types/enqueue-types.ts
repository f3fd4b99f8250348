/** The built-in types that come with device-side enqueue. */
import { completeRecord } from "./layout.js";
import {
  arrayOf,
  type CType,
  deviceEventType,
  queueType,
  type RecordType,
  scalars,
} from "./types.js";

export const DEVICE_ENQUEUE = "__opencl_c_device_enqueue";

/** Its members are Clang's, since a SPIR-V module has them too. */
function defineRange(): RecordType {
  const record: RecordType = {
    kind: "record",
    keyword: "struct",
    name: "ndrange_t",
    alias: "ndrange_t",
    isDefined: true,
    fields: undefined,
    paths: new Map(),
    size: 0,
    align: 1,
    depth: 0,
  };
  const extents = ["globalWorkOffset", "globalWorkSize", "localWorkSize"].map((name) => ({
    name,
    declared: { type: arrayOf(scalars.ulong, 3) },
  }));
  const dimensions = { name: "workDimension", declared: { type: scalars.uint } };
  completeRecord(record, [dimensions, ...extents], {}, Infinity);
  return record;
}

export const rangeType = defineRange();

export const enqueueTypes: ReadonlyMap<string, CType> = new Map<string, CType>([
  ["queue_t", queueType],
  ["clk_event_t", deviceEventType],
  ["ndrange_t", rangeType],
  ["kernel_enqueue_flags_t", scalars.int],
  ["clk_profiling_info", scalars.int],
]);
