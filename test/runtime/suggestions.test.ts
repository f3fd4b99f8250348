import { expect, test } from "vitest";
import { openCudaDevices } from "../../src/devices/cuda/index.js";
import { uuidOf } from "../../src/runtime/uuid.js";
import { describeUnless } from "../support/needs.js";
import { asInt, asText, Bench, cl, expectCode } from "./support.js";

const REPORT = `kernel void report(global int *sizes) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
    for (int d = 0; d < 3; d++) sizes[d] = get_local_size(d);
}`;

const gpus = openCudaDevices();

for (const [name, lack, hooks] of [
  ["the CPU", undefined, {}],
  [
    "a GPU",
    gpus.length > 0 ? undefined : "there is no NVIDIA GPU",
    { openDevices: () => [], openGpus: () => gpus },
  ],
]) {
  describeUnless(lack, name, () => {
    const bench = new Bench(hooks);
    const { driver, queue, device } = bench;
    const suggest = (kernel, global, hasOutput = true) =>
      driver.getKernelSuggestedLocalWorkSizeKHR(queue, kernel, 3, null, global, hasOutput);

    test("suggests the local size that a launch without one gets", () => {
      const sizes = bench.buffer(12);
      const kernel = bench.kernel(REPORT, sizes);
      for (const global of [
        [2 ** 16, 1, 1],
        [113, 12, 1],
        [3, 12, 64],
      ]) {
        bench.wait(bench.launch(kernel, global));
        expect(suggest(kernel, global)).toEqual(bench.read(sizes, Int32Array));
      }
      expectCode(cl.CL_INVALID_GLOBAL_WORK_SIZE, () => suggest(kernel, null));
      expectCode(cl.CL_INVALID_VALUE, () => suggest(kernel, [1, 1, 1], false));
      expectCode(cl.CL_INVALID_KERNEL_ARGS, () => suggest(bench.kernel(REPORT), [1, 1, 1]));
    });

    test("suggests the local size that a kernel requires", () => {
      const source = "kernel __attribute__((reqd_work_group_size(6, 2, 1))) void k() {}";
      expect(suggest(bench.kernel(source), [600, 20, 7])).toEqual([6, 2, 1]);
    });

    test("has a UUID: the driver's for a GPU, and otherwise one from its name", () => {
      const info = (query) => driver.getDeviceInfo(device, query);
      const expected =
        name === "a GPU" ? gpus[0].description.uuid : uuidOf(asText(info(cl.CL_DEVICE_NAME)));
      expect(info(cl.CL_DEVICE_UUID_KHR)).toEqual(expected);
      expect(expected.some(Boolean)).toBe(true);
      expect(info(cl.CL_DRIVER_UUID_KHR)).not.toEqual(expected);
      expect(asInt(info(cl.CL_DEVICE_LUID_VALID_KHR))).toBe(cl.CL_FALSE);
    });
  });
}

test("a name's UUID stays the same from release to release", () => {
  // FNV-1a of "a" is d228cb696f1a8caf78912b704e4a8964.
  const uuid = Buffer.from(uuidOf("a")).toString("hex");
  expect(uuid).toBe("64894a4e702b8178af8c1a6f69cb28d2");
});
