/**
 * Times each workload that has a `.cu` file here: on WeftCL, and as `nvcc` builds that file. The
 * results must agree. Usage: beside-cuda.ts
 */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { REPOSITORY } from "../../scripts/bundler.js";
import { addressOf, Words } from "../../src/devices/cpu/native.js";
import { enqueueBytes } from "../../src/devices/cuda/boxes.js";
import { check, cuda, type Handle, obtain } from "../../src/devices/cuda/driver.js";
import { createContext } from "../../src/index.js";
import { difference } from "../arrays.js";
import { measure } from "../measure.js";
import { median } from "../statistics.js";
import {
  type Arrays,
  initialContents,
  type LaunchSpec,
  loadWorkload,
  type NumberArray,
  outputNames,
  salted,
  type Workload,
} from "../workload.js";

const FOLDER = join(REPOSITORY, "bench", "gpu");
const SAMPLES = 21;
/** For a launch that leaves the local size open. */
const USUAL_BLOCK = [256];
const DEFAULT_STREAM = 0;

function buildModule({ name, options }: Workload): Handle {
  const scratch = mkdtempSync(join(tmpdir(), "weftcl-nvcc-"));
  try {
    const [source, cubin] = [join(FOLDER, `${name}.cu`), join(scratch, "kernel.cubin")];
    const macros = options.split(" ").filter(Boolean);
    execFileSync("nvcc", ["-O3", "-arch=native", "-cubin", ...macros, "-o", cubin, source]);
    return obtain("load", cuda().cuModuleLoadDataEx, readFileSync(cubin), 0, null, null);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** A local argument is the block's dynamic shared memory, and no parameter. */
function launcher(module: Handle, launch: LaunchSpec, buffers: Map<string, number>): () => void {
  const entry = obtain("find the kernel", cuda().cuModuleGetFunction, module, launch.kernel);
  const block = [...(launch.local ?? USUAL_BLOCK), 1, 1].slice(0, 3);
  const grid = block.map((side, axis) => Math.ceil((launch.global[axis] ?? 1) / side));
  const sharedBytes = launch.args.find((arg) => "local" in arg)?.local ?? 0;
  const args = launch.args.filter((arg) => !("local" in arg));
  // The addresses of the values, and then the values.
  const words = new Words(16 * args.length);
  for (const [index, arg] of args.entries()) {
    const offset = 8 * (args.length + index);
    words.set(8 * index, words.address + offset);
    if ("buffer" in arg) words.set(offset, buffers.get(arg.buffer) as number);
    else if ("float" in arg) words.view.setFloat32(offset, arg.float, true);
    else words.set(offset, Object.values(arg)[0]);
  }
  const shape = [...grid, ...block, sharedBytes, DEFAULT_STREAM];
  return () => check(cuda().cuLaunchKernel(entry, ...shape, words.address, 0), "launch");
}

function hostAddress({ buffer }: NumberArray): number {
  return addressOf(new Uint8Array(buffer));
}

function finish(): void {
  check(cuda().cuStreamSynchronize(DEFAULT_STREAM), "finish");
}

function measureCuda(workload: Workload, initial: Arrays): { seconds: number; outputs: Arrays } {
  const buffers = new Map<string, number>();
  for (const [name, { byteLength }] of Object.entries(initial)) {
    buffers.set(name, obtain("allocate", cuda().cuMemAlloc_v2, byteLength));
  }
  const module = buildModule(workload);
  const launches = workload.launches.map((launch) => launcher(module, launch, buffers));
  const times = Array.from({ length: SAMPLES }, (_, sample) => {
    for (const [name, address] of buffers) {
      if (sample > 0 && workload.buffers[name].role === "input") continue;
      enqueueBytes(address, hostAddress(initial[name]), initial[name].byteLength, DEFAULT_STREAM);
    }
    finish();
    const start = performance.now();
    for (let turn = 0; turn < workload.repeat; turn++) for (const launch of launches) launch();
    finish();
    return (performance.now() - start) / 1000;
  });
  const outputs: Arrays = {};
  for (const name of outputNames(workload)) {
    const array = initial[name].slice();
    enqueueBytes(hostAddress(array), buffers.get(name) as number, array.byteLength, DEFAULT_STREAM);
    finish();
    outputs[name] = array;
  }
  return { seconds: median(times), outputs };
}

// Its queue also makes the GPU's CUDA context this thread's.
using context = await createContext({ device: "gpu" });
console.log(context.device.name);
for (const file of readdirSync(FOLDER).filter((name) => name.endsWith(".cu"))) {
  const workload = loadWorkload(join(FOLDER, "..", "workloads"), basename(file, ".cu"), "gpu");
  const initial = Object.fromEntries(
    Object.entries(workload.buffers).map(([name, spec]) => [name, initialContents(spec)]),
  );
  const { measurement, outputs } = await measure(context, salted(workload), initial, "full");
  const theirs = measureCuda(workload, initial);
  const problem = difference(outputs, theirs.outputs, workload.tolerance);
  if (problem) throw new Error(`${workload.name}: ${problem}`);
  console.log(
    `${workload.name}: ${(1000 * measurement.steady).toFixed(2)} ms, CUDA ` +
      `${(1000 * theirs.seconds).toFixed(2)} ms, speed ${(theirs.seconds / measurement.steady).toFixed(2)}`,
  );
}
