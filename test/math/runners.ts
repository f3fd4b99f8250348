/** Evaluates an OpenCL C expression for many arguments, on the interpreter or on a device. */

import { runnerUnderTest } from "../support/gpu.js";
import { buildModule, interpret } from "../support/interpret.js";
import type { NativeRunner } from "../support/native.js";

export type FloatName = "float" | "double";
export const floatNames: FloatName[] = ["float", "double"];

function interpreter(hasFma: boolean): NativeRunner {
  return {
    name: `interpreter ${hasFma ? "with" : "without"} FMA`,
    hasFma,
    run: (module, kernel, range, args) => interpret(module, kernel, range, args, { hasFma }),
  };
}

export const interpreters = [interpreter(true), interpreter(false)];
const device = runnerUnderTest();
/** One fuses `mad` and one does not. */
export const runners = [device, interpreter(!device.hasFma)];

export interface Job {
  type: FloatName;
  /** Of `x`, `y`, and `n`, which is `y` as an int. It may store in `second` and `count`. */
  expression: string;
  inputs: number[][];
  options?: string;
}

export function evaluateOn(
  runner: NativeRunner,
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
