/** Workloads: `NAME.cl` with a `NAME.json` that gives its buffers, their contents and its launches. */
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ARRAY_TYPES = {
  char: Int8Array,
  uchar: Uint8Array,
  short: Int16Array,
  ushort: Uint16Array,
  int: Int32Array,
  uint: Uint32Array,
  float: Float32Array,
  double: Float64Array,
};

export type ElementType = keyof typeof ARRAY_TYPES;
export type NumberArray = InstanceType<(typeof ARRAY_TYPES)[ElementType]>;
export type Arrays = Record<string, NumberArray>;

interface RandomFill {
  seed: number;
  min: number;
  max: number;
}

type Fill =
  | { kind: "poison" | "zero" | "iota" }
  | ({ kind: "uniform" | "integers" | "offsets" } & RandomFill)
  | ({ kind: "band"; per: number; modulus: number } & RandomFill);

export interface BufferSpec {
  /** Outputs and scratch buffers are restored before each repetition. Outputs are compared. */
  role: "input" | "output" | "scratch";
  type: ElementType;
  length: number;
  fill: Fill;
  /** The width and height of an RGBA image. */
  image?: [number, number];
}

export type ArgumentSpec =
  | { buffer: string }
  | { local: number }
  | { sampler: SamplerSpec }
  | { [Type in ElementType]: Record<Type, number> }[ElementType];

interface SamplerSpec {
  normalized: boolean;
  addressing: "clamp_to_edge" | "clamp" | "repeat";
  filter: "nearest" | "linear";
}

export interface LaunchSpec {
  kernel: string;
  global: number[];
  local: number[] | null;
  args: ArgumentSpec[];
}

export interface Tolerance {
  abs?: number;
  rel?: number;
  /** The share of a floating-point buffer's elements that may disagree. */
  outliers?: number;
}

export interface Workload {
  name: string;
  source: string;
  options: string;
  tolerance: Tolerance;
  buffers: Record<string, BufferSpec>;
  /** One repetition enqueues these in order, `repeat` times over. */
  launches: LaunchSpec[];
  repeat: number;
  flops?: number;
  bytes?: number;
}

export function workloadNames(folder: string): string[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .map((file) => file.slice(0, -".json".length))
    .sort();
}

export function loadWorkload(folder: string, name: string, preset: string): Workload {
  const spec = JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
  const source = readFileSync(join(folder, `${name}.cl`), "utf8");
  return {
    name,
    source,
    options: spec.options,
    tolerance: spec.tolerance,
    ...spec.presets[preset],
  };
}

export function outputNames(workload: Workload): string[] {
  return Object.keys(workload.buffers).filter((name) => workload.buffers[name].role === "output");
}

export function isFloating(array: NumberArray): boolean {
  return array instanceof Float32Array || array instanceof Float64Array;
}

const POISON_BYTE = 0xcd;

export function initialContents({ type, length, fill }: BufferSpec): NumberArray {
  const array = new ARRAY_TYPES[type](length);
  switch (fill.kind) {
    case "zero":
      break;
    case "poison":
      if (isFloating(array)) array.fill(Number.NaN);
      else new Uint8Array(array.buffer).fill(POISON_BYTE);
      break;
    case "iota":
      for (let i = 0; i < length; i++) array[i] = i;
      break;
    case "uniform":
      for (let i = 0; i < length; i++) {
        array[i] = fill.min + (fill.max - fill.min) * (hash(fill.seed, i) / 2 ** 32);
      }
      break;
    case "integers":
      for (let i = 0; i < length; i++) array[i] = randomInteger(fill, i);
      break;
    case "offsets":
      for (let i = 1; i < length; i++) array[i] = array[i - 1] + randomInteger(fill, i - 1);
      break;
    case "band":
      for (let i = 0; i < length; i++) {
        array[i] = (Math.floor(i / fill.per) + randomInteger(fill, i)) % fill.modulus;
      }
      break;
  }
  return array;
}

function randomInteger({ seed, min, max }: RandomFill, index: number): number {
  return min + (hash(seed, index) % (max - min));
}

/** MurmurHash3's finalizer, over a counter. */
function hash(seed: number, index: number): number {
  let bits = (index + Math.imul(seed, 0x9e3779b9)) | 0;
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

/** With source that no cache has seen, even one that goes by the preprocessed text. */
export function salted(workload: Workload): Workload {
  const salt = randomBytes(8).toString("hex");
  const source = `${workload.source}\n// ${salt}\n__constant ulong bench_salt = 0x${salt}UL;\n`;
  return { ...workload, source };
}
