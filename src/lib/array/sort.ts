/** A stable radix sort, from the least significant digit up, in the order of `TypedArray.sort`. */
import type { DeviceBuffer } from "../../index.js";
import { buildGroupKernel, defines } from "../group-kernel.js";
import { type ElementType, integerOfSize, TYPES } from "./element-types.js";
import { inMemory } from "./evaluate.js";
import type { Expression } from "./expression.js";
import type { Job } from "./job.js";
import { type ScanKind, scan } from "./scan.js";
import { source as sortSource } from "./sort.generated.js";

const PLACING: ScanKind = { type: TYPES.int, operator: "sum", exclusive: true };

interface Layout {
  digitBits: number;
  groupSize: number;
  runLength: number;
}

/** A GPU wants many short runs, and then only a short digit keeps their counts few. */
const GPU_LAYOUT: Layout = { digitBits: 4, groupSize: 128, runLength: 32 };
const CPU_RUNS_PER_CORE = 8;
const MIN_CPU_RUN_LENGTH = 16384;

function layoutFor(job: Job, length: number): Layout {
  if (!job.isOnCpu) return GPU_LAYOUT;
  const share = Math.ceil(length / (job.context.device.computeUnits * CPU_RUNS_PER_CORE));
  return { digitBits: 8, groupSize: 1, runLength: Math.max(share, MIN_CPU_RUN_LENGTH) };
}

function rankCode({ kind, bits }: ElementType): string {
  if (kind === "unsigned") return "key";
  const unsigned = integerOfSize(bits, "unsigned").name;
  const sign = `((${unsigned})1 << ${bits - 1})`;
  if (kind === "signed") return `(as_${unsigned}(key) ^ ${sign})`;
  // A negative float has all its bits turned, since its magnitude grows downwards.
  const turned = `-(as_${unsigned}(key) >> ${bits - 1}) | ${sign}`;
  return `(as_${unsigned}(key) ^ (${turned}) | -(${unsigned})isnan(key))`;
}

/** `columns` are the keys, and the values if there are any. Gives a new buffer for each. */
export async function sort(
  job: Job,
  columns: Expression[],
  length: number,
  descending: boolean,
): Promise<DeviceBuffer[]> {
  const types = columns.map((column) => column.type);
  const [keyType, valueType = keyType] = types;
  const { digitBits, groupSize, runLength } = layoutFor(job, length);
  const digits = 2 ** digitBits;
  const macros = defines({
    KEY: keyType.name,
    VALUE: valueType.name,
    HAS_VALUES: columns.length - 1,
    DIGITS: digits,
    "RANK(key)": rankCode(keyType),
  });
  const source = macros + sortSource;
  const count = await buildGroupKernel(job.context, source, "count_digits", groupSize);
  const distribute = await buildGroupKernel(job.context, source, "distribute", groupSize);

  const runs = Math.ceil(length / runLength);
  const counts = job.allocate(TYPES.int, digits * runs);
  let from: DeviceBuffer[] = [];
  for (const column of columns) from.push(await inMemory(job, column, length));
  let spare: DeviceBuffer[] | undefined;
  for (let shift = 0; shift < keyType.bits; shift += digitBits) {
    const to = spare ?? types.map((type) => job.allocate(type, length));
    const pass = [length, runs, runLength, shift, descending ? digits - 1 : 0, from[0], counts];
    await count.runItems(runs, pass);
    await scan(job, PLACING, counts, counts);
    await distribute.runItems(runs, [...pass, to[0], from[1] ?? null, to[1] ?? null]);
    // The first pass read the caller's own buffers.
    if (shift > 0) spare = from;
    from = to;
  }
  return from;
}
