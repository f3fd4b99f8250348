/** The first NVIDIA GPU, if there is one, and short ways to give it commands. */
import type { Triple } from "../../src/compiler/cpu/launch.js";
import { openCudaDevices } from "../../src/devices/cuda/index.js";
import type {
  Command,
  DeviceKernel,
  DeviceMemory,
  LaunchCommand,
  Outcome,
  Stream,
} from "../../src/devices/device.js";
import { buildModule, type Range, toNdRange } from "../support/interpret.js";

export const [device] = openCudaDevices();

/** Names a suite so that a report says why it was skipped. */
export function onGpu(name: string) {
  return device ? name : `${name} (skipped: no NVIDIA GPU or driver)`;
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView) {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function at<Memory>(memory: Memory, offset = 0, rowPitch = 0, slicePitch = 0) {
  return { memory, offset, rowPitch, slicePitch };
}

export function write(memory: DeviceMemory, array: ArrayBufferView): Command {
  const box: Triple = [array.byteLength, 1, 1];
  return { kind: "write", from: at(bytesOf(array)), to: at(memory), box };
}

export function read(memory: DeviceMemory, array: ArrayBufferView): Command {
  const box: Triple = [array.byteLength, 1, 1];
  return { kind: "read", from: at(memory), to: at(bytesOf(array)), box };
}

export function kernelOf(source: string) {
  return device.loadProgram(buildModule(source)).kernel("test");
}

/** Every argument takes 8 bytes. */
export function launch(
  kernel: DeviceKernel,
  range: Range,
  args: (DeviceMemory | bigint)[] = [],
  localArgumentBytes = 0,
): LaunchCommand {
  const words = BigUint64Array.from(args, (arg) => (typeof arg === "bigint" ? arg : arg.address));
  const block = bytesOf(words);
  return { kind: "launch", kernel, range: toNdRange(range), arguments: block, localArgumentBytes };
}

/** Submits them all, and then blocks for their outcomes. */
export function outcomesOf(commands: Command[], stream: Stream = device.createStream()) {
  const outcomes: Outcome[] = [];
  for (const command of commands) stream.submit(command, (outcome) => outcomes.push(outcome));
  while (outcomes.length < commands.length) device.wait();
  stream.release();
  return outcomes;
}

export function run(...commands: Command[]) {
  const outcomes = outcomesOf(commands);
  for (const { error } of outcomes) if (error) throw error;
  return outcomes;
}

export function upload(array: ArrayBufferView) {
  const memory = device.allocate(array.byteLength);
  run(write(memory, array));
  return memory;
}

export function download(memory: DeviceMemory) {
  const bytes = new Uint8Array(memory.byteLength);
  run(read(memory, bytes));
  return bytes;
}

/** A kernel that runs until the host opens the gate. */
export function gate() {
  const flag = device.allocateHost(4);
  flag.view(0, 4).fill(0);
  const kernel = kernelOf("kernel void test(volatile global int *open) { while (!*open); }");
  return { command: launch(kernel, 1, [flag]), open: () => flag.view(0, 4).fill(1) };
}
