/** Evaluates an OpenCL C expression for many arguments, on the interpreter or on the CPU device. */
import { generateKernel } from "../../src/compiler/cpu/generate.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import { CpuDevice } from "../../src/devices/cpu/cpu-device.js";
import { systemAllocator } from "../../src/devices/cpu/memory.js";
import { readSettings } from "../../src/devices/cpu/settings.js";
import type { DeviceMemory, Outcome } from "../../src/devices/device.js";
import {
  buildModule,
  findKernel,
  interpret,
  packArguments,
  toNdRange,
} from "../support/interpret.js";

export type FloatName = "float" | "double";
export const floatNames: FloatName[] = ["float", "double"];

export interface Runner {
  name: string;
  hasFma: boolean;
  run(module: Module, count: number, data: Float64Array | Float32Array): void;
}

function interpreter(hasFma: boolean): Runner {
  return {
    name: `interpreter ${hasFma ? "with" : "without"} FMA`,
    hasFma,
    run: (module, count, data) => interpret(module, "k", count, [data], { hasFma }),
  };
}

function cpuDevice(): Runner {
  const settings = readSettings({ ...process.env, WEFTCL_CACHE_SIZE: "0", WEFTCL_THREADS: "1" });
  const device = CpuDevice.open(settings, systemAllocator, generateKernel);
  const stream = device.createStream();
  let programCount = 0;

  function run(module: Module, count: number, data: Float64Array | Float32Array) {
    const bytes = new Uint8Array(data.buffer);
    const memory: DeviceMemory = device.allocate(bytes.length);
    memory.view(0, bytes.length).set(bytes);
    const program = device.loadProgram(module, `maths ${programCount++}`);
    const packed = packArguments(findKernel(module, "k"), [data], () => memory.address);
    let outcome: Outcome | undefined;
    const launch = { kernel: program.kernel("k"), range: toNdRange(count), ...packed };
    stream.submit({ kind: "launch", ...launch }, (result) => {
      outcome = result;
    });
    while (!outcome) device.wait();
    bytes.set(memory.view(0, bytes.length));
    program.release();
    memory.release();
    if (outcome.error) throw outcome.error;
  }

  return { name: "CPU device", hasFma: device.description.hasFma, run };
}

export const interpreters = [interpreter(true), interpreter(false)];
const device = cpuDevice();
/** One fuses `mad` and one does not. */
export const runners = [device, interpreter(!device.hasFma)];

export interface Job {
  type: FloatName;
  /** Of `x`, `y`, and `n`, which is `y` as an int. It may store in `second` and `count`. */
  expression: string;
  inputs: number[][];
  options?: string;
}

export function evaluateOn(runner: Runner, { type, expression, inputs, options }: Job): number[] {
  const source = `kernel void k(global ${type} *data) {
    size_t i = get_global_id(0);
    ${type} x = data[i], y = data[i + ${inputs.length}], second;
    int n = convert_int_sat(y), count;
    data[i] = (${expression});
  }`;
  const columns = [0, 1].flatMap((column) => inputs.map((input) => input[column] ?? 0));
  const data = type === "float" ? Float32Array.from(columns) : Float64Array.from(columns);
  runner.run(buildModule(source, { options, hasFma: runner.hasFma }), inputs.length, data);
  return [...data.subarray(0, inputs.length)];
}
