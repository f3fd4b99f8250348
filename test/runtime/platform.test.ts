import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DeviceError } from "../../src/devices/device.js";
import { openWeftDriver } from "../../src/driver/weft/index.js";
import { asInt, asSize, asSizes, asText, Bench, cl, expectCode } from "./support.js";

const bench = new Bench();
const { driver, platform, device, context } = bench;
const units = (handle) => asInt(driver.getDeviceInfo(handle, cl.CL_DEVICE_MAX_COMPUTE_UNITS));

describe("the platform", () => {
  test("gives its name, and the package's version", () => {
    const { version } = JSON.parse(readFileSync("package.json", "utf8"));
    expect(asText(driver.getPlatformInfo(platform, cl.CL_PLATFORM_NAME))).toBe("WeftCL");
    expect(asText(driver.getDeviceInfo(device, cl.CL_DRIVER_VERSION))).toBe(version);
    expect(asInt(driver.getDeviceInfo(device, cl.CL_DEVICE_NUMERIC_VERSION))).toBe(3 << 22);
  });

  test("answers every device query of OpenCL 3.0", () => {
    const queries = Object.entries(cl).filter(
      ([name, value]) => name.startsWith("CL_DEVICE_") && value >= 0x1000 && value <= 0x1072,
    );
    expect(queries.length).toBeGreaterThan(100);
    for (const [name, value] of queries) {
      expect(driver.getDeviceInfo(device, value), name).toBeInstanceOf(Uint8Array);
    }
  });

  test("lists the same extensions with and without versions", () => {
    const names = asText(driver.getDeviceInfo(device, cl.CL_DEVICE_EXTENSIONS)).split(" ");
    const rows = driver.getDeviceInfo(device, cl.CL_DEVICE_EXTENSIONS_WITH_VERSION);
    const row = (index) => asText(rows.subarray(68 * index + 4, 68 * index + 68)).split("\0")[0];
    expect(rows.length).toBe(68 * names.length);
    expect(names.map((_, index) => row(index))).toEqual(names);
  });

  test("refuses unknown queries, short room and unknown device types", () => {
    expectCode(cl.CL_INVALID_VALUE, () => driver.getDeviceInfo(device, 0));
    expectCode(cl.CL_INVALID_VALUE, () => driver.getDeviceInfo(device, cl.CL_DEVICE_TYPE, 7));
    expectCode(cl.CL_INVALID_DEVICE_TYPE, () => driver.getDeviceIDs(platform, 0));
    expectCode(cl.CL_INVALID_DEVICE_TYPE, () => driver.getDeviceIDs(platform, 2 ** 32 + 2));
    expectCode(cl.CL_DEVICE_NOT_FOUND, () => driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_GPU));
  });

  test("says why no device opens", () => {
    const broken = openWeftDriver({
      openDevices: () => {
        throw new DeviceError("resources", "install libllvm15");
      },
      openGpus: () => [],
    });
    const list = () => broken.getDeviceIDs(0, cl.CL_DEVICE_TYPE_ALL);
    expectCode(cl.CL_DEVICE_NOT_FOUND, list, /install libllvm15/);
  });
});

describe("contexts", () => {
  test("give back their properties, and count a repeated device once", () => {
    const properties = [cl.CL_CONTEXT_PLATFORM, platform, 0];
    const made = driver.createContext(properties, [device, device]);
    expect(asSizes(driver.getContextInfo(made, cl.CL_CONTEXT_PROPERTIES))).toEqual(properties);
    expect(asSizes(driver.getContextInfo(made, cl.CL_CONTEXT_DEVICES))).toEqual([device]);
  });

  test.each([
    [cl.CL_INVALID_PLATFORM, [cl.CL_CONTEXT_PLATFORM, 0, 0]],
    [cl.CL_INVALID_PROPERTY, [0x1234, 1, 0]],
    [cl.CL_INVALID_PROPERTY, [cl.CL_CONTEXT_INTEROP_USER_SYNC, 2, 0]],
    [
      cl.CL_INVALID_PROPERTY,
      [cl.CL_CONTEXT_PLATFORM, platform, cl.CL_CONTEXT_PLATFORM, platform, 0],
    ],
  ])("give %i for the properties %j", (code, properties) => {
    expectCode(code, () => driver.createContext(properties, [device]));
  });
});

describe("sub-devices", () => {
  test("divide by counts, and again equally", () => {
    const request = [cl.CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0, 0];
    const parts = driver.createSubDevices(device, request);
    expect(parts.map(units)).toEqual([1, 3]);
    expect(asSizes(driver.getDeviceInfo(parts[1], cl.CL_DEVICE_PARTITION_TYPE))).toEqual(request);
    const leaves = driver.createSubDevicesEXT(parts[1], [cl.CL_DEVICE_PARTITION_EQUALLY_EXT, 1, 0]);
    expect(leaves.map(units)).toEqual([1, 1, 1]);
    expect(asSize(driver.getDeviceInfo(leaves[2], cl.CL_DEVICE_PARENT_DEVICE))).toBe(parts[1]);
  });

  test("run the programs of their parent", () => {
    const [, part] = driver.createSubDevices(device, [cl.CL_DEVICE_PARTITION_EQUALLY, 2, 0]);
    const own = driver.createCommandQueue(context, part, 0);
    driver.releaseDevice(part);
    const out = bench.buffer(4);
    const kernel = bench.kernel("kernel void k(global char *o) { o[get_global_id(0)] = 7; }", out);
    bench.wait(bench.launch(kernel, [4], { queue: own }));
    expect(bench.read(out)).toEqual([7, 7, 7, 7]);
  });

  test.each([
    [cl.CL_DEVICE_PARTITION_FAILED, [cl.CL_DEVICE_PARTITION_EQUALLY, 4, 0]],
    [cl.CL_INVALID_DEVICE_PARTITION_COUNT, [cl.CL_DEVICE_PARTITION_BY_COUNTS, 3, 2, 0, 0]],
    [cl.CL_INVALID_DEVICE_PARTITION_COUNT, [cl.CL_DEVICE_PARTITION_BY_COUNTS, -1, 0, 0]],
    [cl.CL_INVALID_VALUE, [cl.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, 1, 0]],
  ])("give %i for %j", (code, request) => {
    expectCode(code, () => driver.createSubDevices(device, request));
  });
});
