/** OpenCL C 2.0, which the CPU has and a GPU lacks, and what comes with it. */
import { describe, expect, test } from "vitest";
import { loadIlReader } from "../../src/runtime/program/il-reader.js";
import { fixture } from "../spirv/support.js";
import { openSecondDevice } from "./second-device.js";
import { asText, Bench, bytesOf, cl, cpuDevice, expectCode, utf8 } from "./support.js";

const bench = new Bench({ openDevices: () => [cpuDevice(), openSecondDevice()] });
const { driver, context, queue } = bench;
const [cpu, gpu] = driver.getDeviceIDs(bench.platform, cl.CL_DEVICE_TYPE_ALL);

const ON_DEVICE = cl.CL_QUEUE_ON_DEVICE | cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const properties = [cl.CL_QUEUE_PROPERTIES, ON_DEVICE | cl.CL_QUEUE_ON_DEVICE_DEFAULT, 0];
driver.createCommandQueueWithProperties(context, cpu, properties);

const logOf = (program, device) =>
  asText(driver.getProgramBuildInfo(program, device, cl.CL_PROGRAM_BUILD_LOG));

function run(program, length: number) {
  const [kernel, ...others] = driver.createKernelsInProgram(program);
  expect(others).toEqual([]);
  const out = bench.buffer(new Int32Array(length));
  bench.setArgs(kernel, out);
  bench.wait(bench.launch(kernel, [1]));
  return bench.read(out, Int32Array);
}

test.each([
  ["the CPU", cpu, "3.0", ["1.0", "1.1", "1.2", "2.0", "3.0"]],
  ["a GPU", gpu, "1.2", ["1.0", "1.1", "1.2", "3.0"]],
])("%s lists its versions", (_, device, newest, all) => {
  const text = asText(driver.getDeviceInfo(device, cl.CL_DEVICE_OPENCL_C_VERSION));
  expect(text).toBe(`OpenCL C ${newest} WeftCL`);
  const list = driver.getDeviceInfo(device, cl.CL_DEVICE_OPENCL_C_ALL_VERSIONS);
  const versions = new Uint32Array(list.slice().buffer).filter((_, index) => index % 17 === 0);
  expect(Array.from(versions, (code) => `${code >> 22}.${(code >> 12) & 1023}`)).toEqual(all);
});

test("a program has 2.0's macros, spaces and builtins", () => {
  const program = bench.program(`
    atomic_int total = ATOMIC_VAR_INIT(5);
    void put(generic int *to, int value) { *to = value; }
    kernel void k(global int *out) {
      put(out, __OPENCL_C_VERSION__);
      put(out + 1, __opencl_c_generic_address_space + __opencl_c_pipes + cl_khr_depth_images);
      put(to_global(out + 2), work_group_reduce_add(atomic_fetch_add(&total, 1)) + ctz(8));
    }`);
  driver.buildProgram(program, [], "-cl-std=CL2.0");
  expect(run(program, 3)).toEqual([200, 3, 8]);
});

describe.each([
  ["-cl-std=CL2.0", "this device has no OpenCL C 2.0"],
  ["-cl-std=CL3.0", "this device lacks the feature __opencl_c_device_enqueue"],
])("with %s, a block", (options, refusal) => {
  const source = "kernel void k(global int *out) { *out = ^{ return 7; }(); }";

  test("builds for the CPU of a context, and not for its GPU", () => {
    const both = driver.createContext(null, [cpu, gpu]);
    const program = driver.createProgramWithSource(both, [utf8(source)]);
    expectCode(cl.CL_BUILD_PROGRAM_FAILURE, () => driver.buildProgram(program, [], options));
    expect(logOf(program, cpu)).toBe("");
    expect(logOf(program, gpu)).toContain(refusal);
  });

  test("is refused by a GPU in the CPU's binary too", () => {
    const built = bench.program(source);
    driver.buildProgram(built, [], options);
    const binaries = [driver.getProgramInfo(built, cl.CL_PROGRAM_BINARIES)];
    const load = (device) =>
      driver.createProgramWithBinary(
        device === cpu ? context : driver.createContext(null, [device]),
        [device],
        binaries,
        null,
      );
    const [onCpu, onGpu] = [load(cpu), load(gpu)];
    driver.buildProgram(onCpu, [], null);
    expect(run(onCpu, 1)).toEqual([7]);
    expectCode(cl.CL_BUILD_PROGRAM_FAILURE, () => driver.buildProgram(onGpu, [], null));
    expect(logOf(onGpu, gpu)).toContain(refusal);
  });
});

test("a GPU refuses SPIR-V that enqueues, by its capability", async () => {
  await loadIlReader();
  const program = driver.createProgramWithIL(
    driver.createContext(null, [gpu]),
    fixture("blocks.spv"),
  );
  expectCode(cl.CL_BUILD_PROGRAM_FAILURE, () => driver.buildProgram(program, [], null));
  expect(logOf(program, gpu)).toContain("the capability DeviceEnqueue is not supported");
});

test("blocks of the same name enqueue each other across a library", () => {
  const unit = (own: string, other: string, digit: number) => `
    void ${other}(global int *out);
    static void step(global int *out) {
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *out = 10 * *out + ${digit}; ${other}(out); });
    }
    void ${own}(global int *out) { if (*out < 1000) step(out); }`;
  const unused = `void nowhere(void);
    void unused(void) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ nowhere(); }); }`;
  const [ping, pong] = [
    `${unit("ping", "pong", 1)} kernel void k(global int *out) { ping(out); }`,
    unit("pong", "ping", 2) + unused,
  ].map((source) => {
    const program = bench.program(source);
    driver.compileProgram(program, [], "-cl-std=CL2.0", [], []);
    return program;
  });
  const library = driver.linkProgram(context, [], "-create-library", [pong]);
  expect(run(driver.linkProgram(context, [], null, [ping, library]), 1)).toEqual([1212]);
});

describe("a depth image", () => {
  const depths = { channelOrder: cl.CL_DEPTH, channelType: cl.CL_FLOAT };
  const reds = { ...depths, channelOrder: cl.CL_R };
  const unused = { depth: 0, arraySize: 0, rowPitch: 0, slicePitch: 0, mipLevels: 0, samples: 0 };
  const plain = { type: cl.CL_MEM_OBJECT_IMAGE2D, width: 2, height: 1, memObject: 0, ...unused };
  const create = (format, shape = {}) =>
    driver.createImage(context, 0, format, { ...plain, ...shape }, null);

  test("has two dimensions, and one of two channel types", () => {
    const type = cl.CL_MEM_OBJECT_IMAGE1D;
    expect(driver.getSupportedImageFormats(context, 0, plain.type)).toContainEqual(depths);
    expect(driver.getSupportedImageFormats(context, 0, type)).not.toContainEqual(depths);
    expectCode(cl.CL_IMAGE_FORMAT_NOT_SUPPORTED, () => create(depths, { type }));
    const bytes = { ...depths, channelType: cl.CL_UNORM_INT8 };
    expectCode(cl.CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, () => create(bytes));
  });

  test("is filled with one float, can be made of a red image, and alone suits its type", () => {
    const red = create(reds);
    const image = create(depths, { memObject: red });
    const depth = bytesOf(Float32Array.of(0.25));
    driver.enqueueFillImage(queue, image, depth, [0, 0, 0], [2, 1, 1], [], false);
    const out = bench.buffer(4);
    const kernel = bench.kernel(
      "kernel void k(image2d_depth_t image, global float *out) { *out = read_imagef(image, (int2)(1, 0)); }",
      image,
      out,
    );
    bench.wait(bench.launch(kernel, [1]));
    expect(bench.read(out, Float32Array)).toEqual([0.25]);
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.setArgs(kernel, red), /CL_DEPTH/);
  });
});
