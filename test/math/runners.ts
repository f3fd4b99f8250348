/** Evaluates an OpenCL C expression for many arguments, on the interpreter or on a device. */

import { buildModule, interpret } from "../support/interpret.js";
import type { KernelRunner } from "../support/runner.js";
import { isNarrowed, runnersUnderTest } from "../support/runners.js";

export type FloatName = "float" | "double";
export const floatNames: FloatName[] = ["float", "double"];

function interpreter(hasFma: boolean): KernelRunner {
  return {
    name: `interpreter ${hasFma ? "with" : "without"} FMA`,
    hasFma,
    run: (module, kernel, range, args) => interpret(module, kernel, range, args, { hasFma }),
  };
}

export const interpreters = [interpreter(true), interpreter(false)];
const devices = runnersUnderTest();
const standIns = interpreters.filter(({ hasFma }) => devices.every((own) => own.hasFma !== hasFma));
/** Unless a run is narrowed to one device, one of them fuses `mad` and one does not. */
export const runners = isNarrowed ? devices : [...devices, ...standIns];

export interface Job {
  type: FloatName;
  /** Of `x`, `y`, and `n`, which is `y` as an int. It may store in `second` and `count`. */
  expression: string;
  inputs: number[][];
  options?: string;
}

export function evaluateOn(
  runner: KernelRunner,
  { type, expression, inputs, options }: Job,
): number[] {
  const source = `kernel void k(global ${type} *data) {
    size_t i = get_global_id(0);
    ${type} x = data[i], y = data[i + ${inputs.length}], second;
    int n = convert_int_sat(y), count;
    data[i] = (${expression});
  }`;
  const columns = [0, 1].flatMap((column) => inputs.map((input) => input[column] ?? 0));
  const data = type === "float" ? Float32Array.from(columns) : Float64Array.from(columns);
  runner.run(buildModule(source, { options, hasFma: runner.hasFma }), "k", inputs.length, [data]);
  return [...data.subarray(0, inputs.length)];
}
