import { describe, expect, test } from "vitest";
import { addressOf, viewAt } from "../../src/devices/cpu/native.js";
import { chooseBackend } from "../../src/devices/cpu-backend.js";
import { openCudaDevices } from "../../src/devices/cuda/index.js";
import { describeUnless } from "../support/needs.js";
import { openSecondDevice } from "./second-device.js";
import {
  asInt,
  asSize,
  Bench,
  bytesOf,
  cl,
  counting,
  cpuDevice,
  cpuDeviceWith,
  expectCode,
} from "./support.js";

const INCREMENT = "kernel void increment(global int *a) { a[get_global_id(0)]++; }";
const FOLLOW = `
  typedef struct { global int *to; } Link;
  kernel void follow(global Link *links) { *links[get_global_id(0)].to += get_global_id(0); }`;
const QUADS = `
  kernel void quads(global int *to, global int *from) {
    size_t i = 4 * get_global_id(0);
    int a = from[i], b = from[i + 1], c = from[i + 2], d = from[i + 3];
    to[i] = d; to[i + 1] = c; to[i + 2] = b; to[i + 3] = a;
  }`;

const ints = (address, length) => new Int32Array(viewAt(Number(address), 4 * length));
const series = (length, item) => Array.from({ length }, (_, index) => item(index));

/** A context of all devices of this type, with a queue for each. `queue` is the last one's. */
function benchWith(gpus, type = cl.CL_DEVICE_TYPE_ALL, hooks = {}) {
  const bench = new Bench({ openGpus: () => gpus, mapsToAddresses: true, ...hooks });
  const { driver } = bench;
  const context = driver.createContextFromType(null, type);
  const queues = driver
    .getDeviceIDs(bench.platform, type)
    .map((device) => driver.createCommandQueue(context, device, 0));
  const queue = queues.at(-1);
  Object.assign(bench, { context, queue });
  const allocate = (size, flags = 0) => driver.svmAlloc(context, flags, size, 0);
  const mapped = (address, length, flags, use) => {
    bench.wait(driver.enqueueSVMMap(queue, flags, address, 4 * length, [], true));
    const result = use(ints(address, length));
    bench.wait(driver.enqueueSVMUnmap(queue, address, [], true));
    return result;
  };
  const load = (address, length) => mapped(address, length, cl.CL_MAP_READ, (array) => [...array]);
  const share = (values) => {
    const address = allocate(4 * values.length);
    mapped(address, values.length, cl.CL_MAP_WRITE, (array) => array.set(values));
    return address;
  };
  const kernelOn = (source, ...addresses) => {
    const kernel = bench.kernel(source);
    for (const [index, at] of addresses.entries()) driver.setKernelArgSVMPointer(kernel, index, at);
    return kernel;
  };
  const over = (address, byteLength) =>
    driver.createBuffer(context, cl.CL_MEM_USE_HOST_PTR, byteLength, { address, byteLength });
  return { bench, driver, context, queues, queue, allocate, load, share, kernelOn, over };
}

const isNative = chooseBackend().name === "native";
const [gpu] = openCudaDevices();
const noGpu = gpu ? undefined : "there is no NVIDIA GPU";

function sharesMemory(open) {
  test("kernels follow pointers into other allocations", () => {
    const { bench, driver, load, share, kernelOn, queues } = open();
    const targets = series(40, () => share([100]));
    const pointers = BigUint64Array.from(targets);
    const kernel = kernelOn(FOLLOW, share(new Int32Array(pointers.buffer)));
    driver.setKernelExecInfo(kernel, cl.CL_KERNEL_EXEC_INFO_SVM_PTRS, 320, bytesOf(pointers));
    for (const queue of queues) bench.wait(bench.launch(kernel, [40], { queue }));
    const expected = series(40, (index) => 100 + queues.length * index);
    expect(targets.flatMap((target) => load(target, 1))).toEqual(expected);
  });

  test("an argument may point anywhere in an allocation", () => {
    const { bench, driver, load, share, kernelOn } = open();
    const [to, from] = [share(series(260, () => 0)), share(series(260, (index) => index))];
    const kernel = kernelOn(QUADS, to);
    for (const skipped of [0, 1, 3, 0]) {
      driver.setKernelArgSVMPointer(kernel, 1, from + BigInt(4 * skipped));
      bench.launch(kernel, [64]);
      expect(load(to, 256)).toEqual(series(256, (index) => (index ^ 3) + skipped));
    }
  });

  test("fills, copies and launches keep their order", () => {
    const { bench, driver, queue, allocate, kernelOn } = open();
    // Several of the pieces that a GPU's stream cuts a copy into.
    const length = 1_200_000;
    const [first, second] = [allocate(4 * length), allocate(4 * length)];
    const [patch, middle, result] = [Int32Array.of(70, 80), ...series(2, () => new Int32Array(4))];
    const at = (array) => BigInt(addressOf(bytesOf(array)));
    const copy = (to, from, size) => driver.enqueueSVMMemcpy(queue, to, from, size, [], false);
    const last = BigInt(4 * length - 16);
    driver.enqueueSVMMemFill(queue, first, bytesOf(Int32Array.of(1, 2)), 8, 4 * length, [], false);
    copy(first + last, at(patch), 8);
    bench.launch(kernelOn(INCREMENT, first), [length]);
    copy(second, first, 4 * length);
    driver.enqueueSVMMigrateMem(queue, [second], null, 0, [], false);
    bench.launch(kernelOn(INCREMENT, second), [length]);
    copy(at(middle), second + last, 16);
    copy(at(result), at(middle), 16);
    driver.finish(queue);
    expect([...patch, ...middle, ...result]).toEqual([70, 80, 72, 82, 3, 4, 72, 82, 3, 4]);
    expect(ints(second, length).reduce((sum, item) => sum + item)).toBe(3.5 * length + 147);
  });

  test("a buffer over a part of an allocation is that memory", () => {
    const { bench, driver, queue, queues, load, share, over } = open();
    const address = share(series(128, () => 5));
    const buffer = over(address + 128n, 256);
    const part = driver.createSubBuffer(buffer, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [128, 128]);
    const plain = bench.buffer(new Int32Array(32).fill(9));
    const info = (mem) => [
      asInt(driver.getMemObjectInfo(mem, cl.CL_MEM_USES_SVM_POINTER)),
      asSize(driver.getMemObjectInfo(mem, cl.CL_MEM_OFFSET)),
      asSize(driver.getMemObjectInfo(mem, cl.CL_MEM_ASSOCIATED_MEMOBJECT)),
    ];
    expect([buffer, part, plain].flatMap(info)).toEqual([1, 0, 0, 1, 128, buffer, 0, 0, 0]);

    const kernel = bench.kernel(INCREMENT, part);
    for (const on of queues) bench.wait(bench.launch(kernel, [32], { queue: on }));
    driver.enqueueCopyBuffer(queue, plain, buffer, 0, 0, 128, [], false);
    driver.enqueueCopyBuffer(queue, part, plain, 0, 0, 128, [], false);
    const raised = 5 + queues.length;
    expect(load(address, 128)).toEqual(series(128, (index) => [5, 9, raised, 5][index >> 5]));
    expect(bench.read(plain, Int32Array)).toEqual(series(32, () => raised));
    const { memory } = driver.enqueueMapBuffer(queue, part, cl.CL_MAP_READ, 4, 4, [], false);
    expect(memory.address).toBe(address + 260n);
  });
}

describeUnless(noGpu, "on a GPU", () =>
  sharesMemory(() => benchWith([gpu], cl.CL_DEVICE_TYPE_GPU)),
);

function onNative() {
  const second = openSecondDevice();
  describe("on the CPU", () => sharesMemory(() => benchWith([])));
  describe("on the CPU and a second CPU-backed device", () =>
    sharesMemory(() => benchWith([second])));
  describeUnless(noGpu, "on the CPU and a GPU", () => sharesMemory(() => benchWith([gpu])));

  test("an allocation lives until it is freed, and nothing uses it", () => {
    const { bench, driver, context, queue, allocate, over } = benchWith([second]);
    const { live } = second.state;
    const [first, other] = [allocate(64), allocate(64)];
    const buffer = over(first, 64);
    const gate = driver.createUserEvent(context);
    const freed = driver.enqueueSVMFree(queue, [first, 0n, other], undefined, [gate], true);
    expectCode(cl.CL_INVALID_VALUE, () => driver.svmFree(context, other), /freed twice/);
    expect(second.state.live).toBe(live + 2);
    driver.setUserEventStatus(gate, cl.CL_COMPLETE);
    bench.wait(freed);
    expect(second.state.live).toBe(live + 1);
    driver.releaseMemObject(buffer);
    expect(second.state.live).toBe(live);
  });

  test("a launch that can follow shared pointers tells its device of no bound on memory", () => {
    const bounds = [];
    const createStream = () => {
      const stream = cpuDevice().createStream();
      const submit = (command, observer) => {
        if (command.kind === "launch") bounds.push(command.memoryBytes);
        return stream.submit(command, observer);
      };
      return { submit, release: () => stream.release() };
    };
    const openDevices = () => [cpuDeviceWith({ createStream })];
    const { bench, driver, allocate, kernelOn, over } = benchWith([], undefined, { openDevices });
    const address = allocate(64);
    const kernel = kernelOn(INCREMENT, address);
    const run = (launched = kernel) => bench.wait(bench.launch(launched, [1]));
    const name = (size, value) =>
      driver.setKernelExecInfo(kernel, cl.CL_KERNEL_EXEC_INFO_SVM_PTRS, size, value);
    run();
    for (const buffer of [over(address, 64), bench.buffer(32)]) {
      bench.setArgs(kernel, buffer);
      run();
    }
    name(8, bytesOf(BigUint64Array.of(address)));
    run(driver.cloneKernel(kernel));
    name(0, null);
    run();
    expect(bounds).toEqual([Infinity, Infinity, 32, Infinity, 32]);
  });

  test("bad calls are refused with their reasons", () => {
    const { bench, driver, context, queue, allocate, kernelOn, over } = benchWith([]);
    const at = allocate(64);
    const foreign = driver.svmAlloc(driver.createContext(null, [bench.device]), 0, 64, 0);
    const kernel = bench.kernel("kernel void k(global int *a, int n) {}");
    const system = cl.CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
    const copy = (to, from, size) => driver.enqueueSVMMemcpy(queue, to, from, size, [], false);
    const fill = (to) => driver.enqueueSVMMemFill(queue, to, counting(4), 4, 8, [], false);
    const invalidValues = [
      [() => allocate(8, cl.CL_MEM_SVM_ATOMICS), /needs CL_MEM_SVM_FINE_GRAIN_BUFFER/],
      [() => allocate(8, cl.CL_MEM_USE_HOST_PTR), /no meaning/],
      [() => driver.svmAlloc(context, 0, 8, 24), /not 24/],
      [() => driver.svmFree(context, at + 4n), /not the start/],
      [() => driver.enqueueSVMFree(queue, [at, at], undefined, [], false), /twice/],
      [() => copy(0n, at, 4), /null/],
      [() => copy(at + 60n, foreign, 8), /bytes 60 to 68/],
      [() => fill(at + 2n), /multiples/],
      [() => fill(foreign), /not in a shared allocation/],
      [() => driver.enqueueSVMMap(queue, cl.CL_MAP_READ, at, 0, [], false), /no bytes/],
      [() => driver.enqueueSVMMigrateMem(queue, [at], [65], 0, [], false), /bytes 0 to 65/],
      [() => driver.setKernelExecInfo(kernel, cl.CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, null), /8 bytes/],
    ];
    for (const [call, reason] of invalidValues) expectCode(cl.CL_INVALID_VALUE, call, reason);
    expectCode(cl.CL_INVALID_BUFFER_SIZE, () => allocate(0));
    expectCode(cl.CL_INVALID_BUFFER_SIZE, () => over(at + 16n, 64), /only 48/);
    expectCode(cl.CL_MEM_COPY_OVERLAP, () => copy(at, at + 7n, 8));
    expectCode(cl.CL_INVALID_ARG_VALUE, () => driver.setKernelArgSVMPointer(kernel, 0, foreign));
    expectCode(cl.CL_INVALID_ARG_VALUE, () => driver.setKernelArgSVMPointer(kernel, 1, at), /'n'/);
    expectCode(cl.CL_INVALID_OPERATION, () =>
      driver.setKernelExecInfo(kernel, system, 4, bytesOf(Int32Array.of(1))),
    );
    const stale = kernelOn(INCREMENT, at);
    driver.svmFree(context, at);
    expectCode(cl.CL_INVALID_KERNEL_ARGS, () => bench.launch(stale, [1]), /released/);
  });
}

function onWasm() {
  test("is absent, and its calls say so", () => {
    const { bench, driver, queue, allocate, kernelOn } = benchWith([]);
    expect(asSize(driver.getDeviceInfo(bench.device, cl.CL_DEVICE_SVM_CAPABILITIES))).toBe(0);
    for (const call of [
      () => allocate(16),
      () => driver.enqueueSVMUnmap(queue, 8n, [], false),
      () => kernelOn(INCREMENT, 0n),
    ]) {
      expectCode(cl.CL_INVALID_OPERATION, call, /shared virtual memory/);
    }
  });
}

describe("shared virtual memory", isNative ? onNative : onWasm);
