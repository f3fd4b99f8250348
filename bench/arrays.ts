/** A workload's arrays: passing them between processes, and checking outputs. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  ARRAY_TYPES,
  type Arrays,
  isFloating,
  type NumberArray,
  type Tolerance,
  type Workload,
} from "./workload.js";

export function saveArray(folder: string, name: string, array: NumberArray): void {
  writeFileSync(join(folder, `${name}.bin`), array);
}

export function loadArrays(folder: string, workload: Workload, names: string[]): Arrays {
  const load = (name: string): NumberArray => {
    const { type, length } = workload.buffers[name];
    const bytes = readFileSync(join(folder, `${name}.bin`));
    return new ARRAY_TYPES[type](bytes.buffer as ArrayBuffer, bytes.byteOffset, length);
  };
  return Object.fromEntries(names.map((name) => [name, load(name)]));
}

/** Says why outputs are wrong whatever other platforms computed. */
export function implausibility(outputs: Arrays, initial: Arrays): string | undefined {
  for (const [name, array] of Object.entries(outputs)) {
    if (!isAllFinite(array)) return `${name} has unwritten or non-finite elements`;
    if (array.every((value, index) => value === initial[name][index])) {
      return `${name} was never written`;
    }
  }
  return undefined;
}

function isAllFinite(array: NumberArray): boolean {
  for (let i = 0; i < array.length; i++) {
    if (!Number.isFinite(array[i])) return false;
  }
  return true;
}

/** Describes the first output that is out of tolerance. Integers must be equal. */
export function difference(
  actual: Arrays,
  expected: Arrays,
  tolerance: Tolerance,
): string | undefined {
  for (const [name, want] of Object.entries(expected)) {
    const got = actual[name];
    const { abs = 0, rel = 0, outliers = 0 } = isFloating(want) ? tolerance : {};
    let count = 0;
    let first = 0;
    for (let i = 0; i < want.length; i++) {
      const agrees = Math.abs(got[i] - want[i]) <= abs + rel * Math.abs(want[i]);
      if (!agrees && count++ === 0) first = i;
    }
    if (count > outliers * want.length) {
      const example = `${name}[${first}] = ${got[first]}, not ${want[first]}`;
      return `${count} of ${want.length} differ, first ${example}`;
    }
  }
  return undefined;
}
