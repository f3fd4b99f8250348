/** Pipes as memory objects, and their ring under load. */
import { describe, expect, test } from "vitest";
import { openSecondDevice } from "./second-device.js";
import {
  asInt,
  asSize,
  asText,
  Bench,
  cl,
  cpuDevice,
  cpuDeviceWith,
  expectCode,
} from "./support.js";

/** Asking for the sub-group keeps the lanes in step while they retry. */
const SOURCE = `
  kernel void produce(write_only pipe uint sink, uint count) {
    uint first = (get_global_id(0) & ~15) + get_sub_group_local_id();
    for (uint value = first; value < count; value += get_global_size(0))
      while (write_pipe(sink, &value) != 0);
  }
  kernel void consume(read_only pipe uint source, uint count, global uint *seen) {
    for (uint i = get_global_id(0), value; i < count; i += get_global_size(0)) {
      while (read_pipe(source, &value) != 0);
      atomic_inc(&seen[value]);
    }
  }
  kernel void measure(pipe uint source, global uint *count) {
    *count = get_pipe_num_packets(source);
  }`;

function open(hooks = {}) {
  const bench = new Bench(hooks);
  const { driver, context } = bench;
  const program = bench.program(SOURCE);
  driver.buildProgram(program, [], "-cl-std=CL3.0 -cl-kernel-arg-info");
  const kernel = (name: string, ...args) => {
    const made = driver.createKernel(program, name);
    bench.setArgs(made, ...args);
    return made;
  };
  const newPipe = (packets: number, bytes = 4) =>
    driver.createPipe(context, 0, bytes, packets, null);
  return { bench, driver, context, kernel, newPipe };
}

const uint = (value: number) => Uint32Array.of(value);

describe("the object", () => {
  const { bench, driver, context, kernel, newPipe } = open();

  test("tells what it is", () => {
    const pipe = newPipe(5, 12);
    expect(asInt(driver.getMemObjectInfo(pipe, cl.CL_MEM_TYPE))).toBe(cl.CL_MEM_OBJECT_PIPE);
    expect(asInt(driver.getPipeInfo(pipe, cl.CL_PIPE_PACKET_SIZE))).toBe(12);
    expect(asInt(driver.getPipeInfo(pipe, cl.CL_PIPE_MAX_PACKETS))).toBe(5);
    expect(driver.getPipeInfo(pipe, cl.CL_PIPE_PROPERTIES)).toHaveLength(0);
    const ofBuffer = () => driver.getPipeInfo(bench.buffer(4), cl.CL_PIPE_PACKET_SIZE);
    expectCode(cl.CL_INVALID_MEM_OBJECT, ofBuffer);
  });

  test("is refused with the specified errors", () => {
    const most = asInt(driver.getDeviceInfo(bench.device, cl.CL_DEVICE_PIPE_MAX_PACKET_SIZE));
    const create = driver.createPipe;
    expectCode(cl.CL_INVALID_CONTEXT, () => create(bench.queue, 0, 4, 4, null));
    expectCode(cl.CL_INVALID_VALUE, () => create(context, cl.CL_MEM_READ_ONLY, 4, 4, null));
    expectCode(cl.CL_INVALID_VALUE, () => create(context, 0, 4, 4, [0]));
    expectCode(cl.CL_INVALID_PIPE_SIZE, () => newPipe(0));
    expectCode(cl.CL_INVALID_PIPE_SIZE, () => newPipe(1, 0));
    expectCode(cl.CL_INVALID_PIPE_SIZE, () => newPipe(1, most + 1));
    expectCode(cl.CL_MEM_OBJECT_ALLOCATION_FAILURE, () => newPipe(2 ** 32 - 1, most));
  });

  test("is no buffer", () => {
    const pipe = newPipe(4);
    const region = cl.CL_BUFFER_CREATE_TYPE_REGION;
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.read(pipe));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.poke(bench.queue, pipe, 1));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => driver.createSubBuffer(pipe, 0, region, [0, 4]));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => kernel("measure", pipe, pipe));
  });

  test("is all that a pipe argument takes, if its packets have room", () => {
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => kernel("measure", bench.buffer(4)));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => kernel("measure", 0));
    expectCode(cl.CL_INVALID_ARG_VALUE, () => kernel("measure", newPipe(4, 2)), /only 2/);
    const info = (name: number) => driver.getKernelArgInfo(kernel("produce"), 0, name);
    expect(asText(info(cl.CL_KERNEL_ARG_TYPE_NAME))).toBe("uint");
    expect(asSize(info(cl.CL_KERNEL_ARG_TYPE_QUALIFIER))).toBe(cl.CL_KERNEL_ARG_TYPE_PIPE);
    expect(asInt(info(cl.CL_KERNEL_ARG_ACCESS_QUALIFIER))).toBe(cl.CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  });
});

test("a GPU has no pipes, and says so", () => {
  const bench = new Bench({ openDevices: () => [openSecondDevice()] });
  const { driver, device, context } = bench;
  expect(asInt(driver.getDeviceInfo(device, cl.CL_DEVICE_PIPE_SUPPORT))).toBe(0);
  expect(asInt(driver.getDeviceInfo(device, cl.CL_DEVICE_MAX_PIPE_ARGS))).toBe(0);
  expectCode(cl.CL_INVALID_OPERATION, () => driver.createPipe(context, 0, 4, 4, null), /CPU/);
  const program = bench.program(SOURCE);
  expectCode(cl.CL_BUILD_PROGRAM_FAILURE, () => driver.buildProgram(program, [], "-cl-std=CL3.0"));
  const log = asText(driver.getProgramBuildInfo(program, device, cl.CL_PROGRAM_BUILD_LOG));
  expect(log).toContain("this device lacks the feature __opencl_c_pipes");
});

test("a writer and a reader run side by side, through a small pipe", () => {
  const { bench, driver, kernel, newPipe } = open();
  const halves = driver.createSubDevices(bench.device, [cl.CL_DEVICE_PARTITION_EQUALLY, 2, 0]);
  const [writing, reading] = halves.map((half) =>
    driver.createCommandQueue(bench.context, half, 0),
  );
  const pipe = newPipe(61);
  // The first round has nothing to wait for while the kernels are compiled.
  for (const count of [0, 2000]) {
    const seen = bench.buffer(new Uint32Array(2000));
    const launch = (made: number, queue: number) =>
      bench.launch(made, [32], { local: [16], queue });
    driver.waitForEvents([
      launch(kernel("consume", pipe, uint(count), seen), reading),
      launch(kernel("produce", pipe, uint(count)), writing),
    ]);
    expect(bench.read(seen, Uint32Array)).toEqual(Array(2000).fill(count ? 1 : 0));
  }
});

test("laps and stamps wrap", () => {
  let memory: { view(offset: number, byteLength: number): Uint8Array };
  const allocate = (size: number) => (memory = cpuDevice().allocate(size));
  const device = cpuDeviceWith({ allocate, allocateCopy: undefined });
  const { bench, kernel, newPipe } = open({ openDevices: () => [device] });
  const pipe = newPipe(3);
  // Both ends start their last lap, with the stamps that go with it.
  const { buffer, byteOffset } = memory.view(0, 512);
  const words = new Uint32Array(buffer, byteOffset, 128);
  words[33] = words[65] = 2 ** 32 - 1;
  words.fill(2 ** 32 - 2, 96, 99);

  const [seen, count] = [bench.buffer(new Uint32Array(2)), bench.buffer(4)];
  for (let round = 0; round < 4; round++) {
    bench.launch(kernel("produce", pipe, uint(2)), [16], { local: [16] });
    bench.launch(kernel("measure", pipe, count), [1]);
    bench.launch(kernel("consume", pipe, uint(2), seen), [1]);
    expect(bench.read(count, Uint32Array)).toEqual([2]);
  }
  expect(bench.read(seen, Uint32Array)).toEqual([4, 4]);
  expect([...words.subarray(32, 34)]).toEqual([2, 1]);
});
