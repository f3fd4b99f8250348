/** The queries about a kernel's sub-groups, whose width depends on the device alone. */
import type { KernelSignature } from "../../compiler/signature.js";
import { invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { type InfoTable, int64 } from "../info.js";

export interface SubGroupQuery {
  signature: KernelSignature;
  maxWorkGroupSize: number;
  subGroupSize: number;
  input: Uint8Array | null;
  /** The room for the answer, from which one query takes its number of dimensions. */
  capacity: number | undefined;
}

const SIZE_BYTES = 8;
const MAX_DIMENSIONS = 3;

function readSizes(input: Uint8Array | null, most: number, what: string): number[] {
  const count = (input?.length ?? 0) / SIZE_BYTES;
  if (!input || !Number.isInteger(count) || count < 1 || count > most) {
    throw invalidValue(`the input of this query must be ${what}`);
  }
  return Array.from(new BigUint64Array(Uint8Array.from(input).buffer), Number);
}

function product(sizes: readonly number[]): number {
  return sizes.reduce((all, size) => all * size);
}

function givenWorkItems({ input }: SubGroupQuery): number {
  return product(readSizes(input, MAX_DIMENSIONS, "a local size, as 1 to 3 values of size_t"));
}

function localSizeForCount(query: SubGroupQuery): Uint8Array {
  const { signature, maxWorkGroupSize, subGroupSize, input, capacity = SIZE_BYTES } = query;
  const [count] = readSizes(input, 1, "a number of sub-groups, as one size_t");
  const dimensions = Math.min(Math.max(Math.floor(capacity / SIZE_BYTES), 1), MAX_DIMENSIONS);
  const size = [count * subGroupSize, 1, 1];
  const isAllowed = signature.requiredLocalSize?.every((extent, d) => extent === size[d]) ?? true;
  const fits = isAllowed && count > 0 && size[0] <= maxWorkGroupSize;
  return int64(...(fits ? size : [0, 0, 0]).slice(0, dimensions));
}

export const subGroupInfo: InfoTable<SubGroupQuery> = {
  [cl.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE]: (query) => {
    givenWorkItems(query);
    return int64(query.subGroupSize);
  },
  [cl.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE]: (query) =>
    int64(Math.ceil(givenWorkItems(query) / query.subGroupSize)),
  [cl.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT]: localSizeForCount,
  [cl.CL_KERNEL_MAX_NUM_SUB_GROUPS]: ({ maxWorkGroupSize, subGroupSize }) =>
    int64(maxWorkGroupSize / subGroupSize),
  [cl.CL_KERNEL_COMPILE_NUM_SUB_GROUPS]: () => int64(0),
};
