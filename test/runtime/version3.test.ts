/** What the runtime does for the optional features of OpenCL C 3.0. */
import { expect, test } from "vitest";
import { asSize, Bench, bytesOf, cl, expectCode } from "./support.js";

const bench = new Bench();
const { driver, device, context } = bench;

function build(source, options = "-cl-std=CL3.0") {
  const program = bench.program(source);
  driver.buildProgram(program, [], options);
  return program;
}

function kernelOf(program, name, ...args) {
  const kernel = driver.createKernel(program, name);
  bench.setArgs(kernel, ...args);
  return kernel;
}

test("a program's variables last between its kernels, with a copy for each program and device", () => {
  const source = `long count = 5;
    kernel void bump() { static int step = 10; count += step++; }
    kernel void report(global int *out) { *out = count; }`;
  const out = bench.buffer(4);
  const [first, second] = [build(source), build(source)];
  const report = (program, queue = bench.queue) => {
    bench.launch(kernelOf(program, "report", out), [1], { queue });
    return bench.read(out, Int32Array, queue)[0];
  };
  bench.launch(kernelOf(first, "bump"), [1]);
  bench.launch(kernelOf(first, "bump"), [1]);
  expect([report(first), report(second)]).toEqual([26, 5]);

  const [part] = driver.createSubDevices(device, [cl.CL_DEVICE_PARTITION_EQUALLY, 1, 0]);
  expect(report(first, driver.createCommandQueue(context, part, 0))).toBe(5);
  const query = cl.CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE;
  expect(asSize(driver.getProgramBuildInfo(first, device, query))).toBe(12);
});

test("only OpenCL C 3.0 lets the last work-group be smaller, and an option forbids it", () => {
  const source = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }";
  const out = bench.buffer(20);
  const launch = (options) =>
    bench.launch(kernelOf(build(source, options), "k", out), [5], { local: [3] });
  launch("-cl-std=CL3.0");
  expect(bench.read(out, Int32Array)).toEqual([3, 3, 3, 2, 2]);
  for (const options of ["", "-cl-std=CL3.0 -cl-uniform-work-group-size"]) {
    expectCode(cl.CL_INVALID_WORK_GROUP_SIZE, () => launch(options), /does not divide/);
  }
});

test("a kernel reads what it has written to a read-write image", () => {
  const source = `kernel void k(read_write image2d_t image, global int *out) {
    int2 at = (int2)(get_global_id(0), 0);
    write_imagei(image, at, read_imagei(image, at) * get_image_width(image));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[at.x] = read_imagei(image, at).x;
  }`;
  const format = { channelOrder: cl.CL_R, channelType: cl.CL_SIGNED_INT32 };
  const type = cl.CL_MEM_OBJECT_IMAGE2D;
  const formats = driver.getSupportedImageFormats(context, cl.CL_MEM_KERNEL_READ_AND_WRITE, type);
  expect(formats).toContainEqual(format);
  const unused = { depth: 0, arraySize: 0, rowPitch: 0, slicePitch: 0, mipLevels: 0, samples: 0 };
  const shape = { type, width: 3, height: 1, memObject: 0, ...unused };
  const pixels = bytesOf(Int32Array.of(1, -2, 7));
  const image = driver.createImage(context, cl.CL_MEM_COPY_HOST_PTR, format, shape, pixels);
  const out = bench.buffer(12);
  bench.launch(kernelOf(build(source), "k", image, out), [3]);
  expect(bench.read(out, Int32Array)).toEqual([3, -6, 21]);
});
