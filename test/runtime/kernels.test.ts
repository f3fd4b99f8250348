import { describe, expect, test } from "vitest";
import { asInt, asSize, asSizes, asText, Bench, cl, expectCode } from "./support.js";

const printed = [];
const bench = new Bench({ print: (bytes) => printed.push(new TextDecoder().decode(bytes)) });
const { driver, device, queue } = bench;
const STORE = "kernel void store(global int *out, int at, int value) { out[at] = value; }";
const int = (value) => Int32Array.of(value);

describe("arguments", () => {
  test("are taken when the launch is enqueued, and a clone has its own", () => {
    const out = bench.buffer(12);
    const gate = driver.createUserEvent(bench.context);
    const kernel = bench.kernel(STORE, out, int(0), int(10));
    bench.launch(kernel, [1], { after: [gate] });
    bench.setArgs(kernel, out, int(1), int(11));
    const clone = driver.cloneKernel(kernel);
    bench.setArgs(kernel, out, int(2), int(12));
    driver.enqueueTask(queue, clone, [], false);
    bench.launch(kernel, [1]);
    driver.setUserEventStatus(gate, cl.CL_COMPLETE);
    expect(bench.read(out, Int32Array)).toEqual([10, 11, 12]);
  });

  test("may be null buffers, also after a real one", () => {
    const out = bench.buffer(4);
    const source = "kernel void k(global int *o, global int *p) { *o = p == 0; }";
    const kernel = bench.kernel(source, out, out);
    const isNull = () => bench.launch(kernel, [1]) && bench.read(out, Int32Array)[0];
    expect(isNull()).toBe(0);
    driver.setKernelArg(kernel, 1, 8, null);
    expect(isNull()).toBe(1);
    bench.setArgs(kernel, out, out);
    expect(isNull()).toBe(0);
  });

  test("of three components take the room of four", () => {
    const source = `kernel void k(char a, long3 b, uchar3 c, double3 d, short e, global int *out) {
      vstore16((int16)(a, convert_int3(b), convert_int3(c), convert_int3(d), e, (int4)0, 0), 0, out);
    }`;
    const out = bench.buffer(64);
    const wide = BigInt64Array.of(2n, -3n, 4n, 99n);
    const [narrow, real] = [Uint8Array.of(5, 6, 255, 99), Float64Array.of(7, 8, -9, 99)];
    const kernel = bench.kernel(
      source,
      Int8Array.of(-1),
      wide,
      narrow,
      real,
      Int16Array.of(10),
      out,
    );
    bench.launch(kernel, [1]);
    expect(bench.read(out, Int32Array).slice(0, 11)).toEqual([
      -1, 2, -3, 4, 5, 6, 255, 7, 8, -9, 10,
    ]);
    expectCode(cl.CL_INVALID_ARG_SIZE, () => driver.setKernelArg(kernel, 2, 3, narrow));
  });

  test("that are structs are copied for each work-item and each launch", () => {
    const source = `typedef struct { char step; long total; int bins[2]; } Tally;
    kernel void k(global int *out, char before, Tally tally) {
      int id = get_global_id(0);
      tally.bins[id % 2] += tally.step;
      tally.total += id;
      out[id] = before + tally.total + tally.bins[0] - tally.bins[1];
    }`;
    const out = bench.buffer(4 * 40);
    const tally = Int32Array.of(7, 0, 1000, 0, 300, 100);
    const kernel = bench.kernel(source, out, Int8Array.of(-1), tally);
    const expected = Array.from({ length: 40 }, (_, id) => 1199 + id + (id % 2 ? -7 : 7));
    for (const local of [[20], [1]]) {
      bench.launch(kernel, [40], { local });
      expect(bench.read(out, Int32Array)).toEqual(expected);
    }
  });

  test("in local memory do not overlap, and count towards the limit", () => {
    const source = `kernel void k(global int *out, local char *a, local int4 *b) {
      local int c[2];
      a[2] = 1; b[0] = 2; c[get_local_id(0)] = 3;
      barrier(CLK_LOCAL_MEM_FENCE);
      *out = 1000 * ((size_t)b % 16) + 100 * a[2] + 10 * b[0].x + c[0];
    }`;
    const out = bench.buffer(4);
    const kernel = bench.kernel(source, out, { local: 3 }, { local: 16 });
    bench.launch(kernel, [1]);
    expect(bench.read(out, Int32Array)).toEqual([123]);
    const used = asSize(driver.getKernelWorkGroupInfo(kernel, 0, cl.CL_KERNEL_LOCAL_MEM_SIZE));
    expect(used).toBeGreaterThanOrEqual(27);
    const all = asSize(driver.getDeviceInfo(device, cl.CL_DEVICE_LOCAL_MEM_SIZE));
    bench.setArgs(kernel, out, { local: all });
    expectCode(cl.CL_OUT_OF_RESOURCES, () => bench.launch(kernel, [1]), /local memory/);
  });

  test("are refused by name", () => {
    const kernel = bench.kernel(STORE, bench.buffer(4));
    const set = (index, size, value) => () => driver.setKernelArg(kernel, index, size, value);
    expectCode(cl.CL_INVALID_KERNEL_ARGS, () => bench.launch(kernel, [1]), /'at'.*not been set/);
    expectCode(cl.CL_INVALID_ARG_SIZE, set(2, 8, new Uint8Array(8)), /'value'.*4 bytes, not 8/);
    expectCode(cl.CL_INVALID_ARG_SIZE, set(2, 4, new Uint8Array(2)));
    expectCode(cl.CL_INVALID_ARG_VALUE, set(2, 4, null));
    expectCode(cl.CL_INVALID_ARG_INDEX, set(3, 4, new Uint8Array(4)));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => bench.setArgs(kernel, queue), /'out'/);
  });

  test("are described if the build asks for it", () => {
    const source = "kernel void k(constant float4 *restrict weights) {}";
    expectCode(cl.CL_KERNEL_ARG_INFO_NOT_AVAILABLE, () =>
      driver.getKernelArgInfo(bench.kernel(source), 0, cl.CL_KERNEL_ARG_NAME),
    );
    const program = bench.program(source);
    driver.buildProgram(program, [], "-cl-kernel-arg-info");
    const kernel = driver.createKernel(program, "k");
    const info = (name) => driver.getKernelArgInfo(kernel, 0, name);
    expect(asText(info(cl.CL_KERNEL_ARG_NAME))).toBe("weights");
    expect(asText(info(cl.CL_KERNEL_ARG_TYPE_NAME))).toBe("float4*");
    expect(asInt(info(cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER))).toBe(cl.CL_KERNEL_ARG_ADDRESS_CONSTANT);
    expect(asSize(info(cl.CL_KERNEL_ARG_TYPE_QUALIFIER))).toBe(
      cl.CL_KERNEL_ARG_TYPE_CONST | cl.CL_KERNEL_ARG_TYPE_RESTRICT,
    );
  });
});

describe("ranges", () => {
  test("have offsets, and may be empty", () => {
    const out = bench.buffer(new Uint8Array(6));
    const source =
      "kernel void k(global char *o) { o[3 * get_global_id(1) + get_global_id(0)]++; }";
    const kernel = bench.kernel(source, out);
    bench.launch(kernel, [2, 1], { offset: [1, 1] });
    bench.wait(bench.launch(kernel, [3, 0]));
    expect(bench.read(out)).toEqual([0, 0, 0, 0, 1, 1]);
  });

  test("take the kernel's required local size when they have none", () => {
    const out = bench.buffer(1);
    const source = `kernel __attribute__((reqd_work_group_size(2, 1, 1)))
      void k(global char *o) { *o = get_local_size(0); }`;
    const kernel = bench.kernel(source, out);
    const required = driver.getKernelWorkGroupInfo(kernel, 0, cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    expect(asSizes(required)).toEqual([2, 1, 1]);
    bench.launch(kernel, [64]);
    expect(bench.read(out)).toEqual([2]);
    expectCode(cl.CL_INVALID_WORK_GROUP_SIZE, () => bench.launch(kernel, [4], { local: [4] }));
    expectCode(cl.CL_INVALID_WORK_GROUP_SIZE, () => bench.launch(kernel, [3]));
  });

  test.each([
    [cl.CL_INVALID_WORK_DIMENSION, [1, 1, 1, 1], {}],
    [cl.CL_INVALID_GLOBAL_WORK_SIZE, [2 ** 30, 2 ** 30], {}],
    [cl.CL_INVALID_GLOBAL_WORK_SIZE, [-1], {}],
    [cl.CL_INVALID_GLOBAL_OFFSET, [1], { offset: [2 ** 64] }],
    [cl.CL_INVALID_WORK_GROUP_SIZE, [10], { local: [4] }],
    [cl.CL_INVALID_WORK_GROUP_SIZE, [10], { local: [0] }],
    [cl.CL_INVALID_WORK_GROUP_SIZE, [256, 256], { local: [256, 256] }],
    [cl.CL_INVALID_WORK_ITEM_SIZE, [2 ** 20], { local: [2 ** 20] }],
  ])("give %i for %j with %j", (code, global, rest) => {
    expectCode(code, () => bench.launch(bench.kernel("kernel void k() {}"), global, rest));
  });
});

test("printf's text is out before the event completes", () => {
  const event = bench.launch(bench.kernel('kernel void k() { printf("%d\\n", 7); }'), [1]);
  let seen: unknown;
  driver.setEventCallback(event, cl.CL_COMPLETE, () => {
    seen = [...printed];
  });
  bench.wait(event);
  expect(seen).toEqual(["7\n"]);
});

test("a kernel can be compiled ahead, and released meanwhile", async () => {
  const kernel = bench.kernel(STORE);
  const compiled = driver.extras.precompile(kernel, device);
  driver.releaseKernel(kernel);
  await expect(compiled).resolves.toBeUndefined();
});

describe("sub-group queries", () => {
  const source = `kernel void k(global int *out) {
    out[0] = get_max_sub_group_size();
    out[1] = get_num_sub_groups();
  }`;
  const out = bench.buffer(8);
  const kernel = bench.kernel(source, out);
  const ask = (name, sizes, capacity?) => {
    const input = sizes && new Uint8Array(BigUint64Array.from(sizes, BigInt).buffer);
    return asSizes(driver.getKernelSubGroupInfo(kernel, device, name, input, capacity));
  };

  test("agree with the kernel", () => {
    bench.launch(kernel, [10, 5], { local: [10, 5] });
    expect(bench.read(out, Int32Array)).toEqual([16, 4]);
    expect(ask(cl.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, [10, 5])).toEqual([16]);
    expect(ask(cl.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, [10, 5])).toEqual([4]);
    expect(ask(cl.CL_KERNEL_MAX_NUM_SUB_GROUPS, null)).toEqual([256]);
  });

  test("give a local size with as many dimensions as there is room for, or zeros", () => {
    expect(ask(cl.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, [3], 16)).toEqual([48, 1]);
    expect(ask(cl.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, [257], 24)).toEqual([0, 0, 0]);
  });

  test.each([[null], [[]], [[1, 2, 3, 4]]])("refuse %j as a local size", (sizes) => {
    expectCode(cl.CL_INVALID_VALUE, () => ask(cl.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizes));
  });
});
