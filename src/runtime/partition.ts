/** Sub-devices, as OpenCL 1.2 and `cl_ext_device_fission` ask for them. */
import type { Handle, Properties, Room } from "./api-types.js";
import { askDevice, invalidValue, isSize, notNull, wantsObjects } from "./checks.js";
import * as cl from "./constants.js";
import { ClDevice } from "./device.js";
import { ClError } from "./error.js";
import { hex } from "./info.js";

/** The two calls differ only in their constants. */
export interface PartitionDialect {
  equally: number;
  byCounts: number;
  failed: number;
  invalidCount: number;
}

export const corePartitions: PartitionDialect = {
  equally: cl.CL_DEVICE_PARTITION_EQUALLY,
  byCounts: cl.CL_DEVICE_PARTITION_BY_COUNTS,
  failed: cl.CL_DEVICE_PARTITION_FAILED,
  invalidCount: cl.CL_INVALID_DEVICE_PARTITION_COUNT,
};

export const fissionPartitions: PartitionDialect = {
  equally: cl.CL_DEVICE_PARTITION_EQUALLY_EXT,
  byCounts: cl.CL_DEVICE_PARTITION_BY_COUNTS_EXT,
  failed: cl.CL_DEVICE_PARTITION_FAILED_EXT,
  invalidCount: cl.CL_INVALID_PARTITION_COUNT_EXT,
};

interface Division {
  /** The compute units of each sub-device. */
  counts: number[];
  properties: number[];
}

export function createSubDevices(
  parent: ClDevice,
  dialect: PartitionDialect,
  request: Properties,
  room: Room | undefined,
): Handle[] {
  const { counts, properties } = divide(parent, dialect, notNull(request, "the partition list"));
  if (!wantsObjects(room, counts.length, "sub-devices")) return counts.map(() => 0);
  let nextUnit = parent.partition?.firstUnit ?? 0;
  return counts.map((count) => {
    const firstUnit = nextUnit;
    nextUnit += count;
    const backend = askDevice(() => parent.root.backend.subDevice(firstUnit, count));
    return new ClDevice(parent.platform, backend, { parent, firstUnit, properties }).handle;
  });
}

function divide(parent: ClDevice, dialect: PartitionDialect, request: readonly number[]): Division {
  const [scheme = 0, ...values] = request;
  if (!parent.canPartition) throw invalidValue("only a CPU of several compute units is divisible");
  const units = parent.description.computeUnits;
  if (scheme === dialect.equally) return divideEqually(units, dialect, values[0] ?? 0);
  if (scheme === dialect.byCounts) return divideByCounts(units, dialect, values);
  throw invalidValue(`the device divides equally or by counts, and not by ${hex(scheme)}`);
}

function divideEqually(units: number, dialect: PartitionDialect, count: number): Division {
  if (count === 0) throw invalidValue("a sub-device needs at least one compute unit");
  checkCounts(units, dialect, [count]);
  if (count === units) {
    throw new ClError(dialect.failed, `parts of ${count} compute units leave the device whole`);
  }
  return {
    counts: new Array(Math.floor(units / count)).fill(count),
    properties: [dialect.equally, count, 0],
  };
}

function divideByCounts(units: number, dialect: PartitionDialect, values: number[]): Division {
  const end = values.indexOf(cl.CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
  const counts = end < 0 ? values : values.slice(0, end);
  if (counts.length === 0) throw new ClError(dialect.invalidCount, "the list of counts is empty");
  checkCounts(units, dialect, counts);
  return {
    counts,
    properties: [dialect.byCounts, ...counts, cl.CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0],
  };
}

function checkCounts(units: number, dialect: PartitionDialect, counts: number[]): void {
  if (!counts.every(isSize) || counts.reduce((sum, count) => sum + count) > units) {
    throw new ClError(
      dialect.invalidCount,
      `cannot take ${counts.join(" + ")} compute units from a device that has ${units}`,
    );
  }
}
