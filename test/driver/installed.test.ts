import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { koffi } from "../../src/devices/ffi.js";
import * as cl from "../../src/driver/index.js";
import { openInstalledDriver } from "../../src/driver/installed/index.js";

const driver = openInstalledDriver();
const [platform] = driver.getPlatformIDs();
const text = (bytes: Uint8Array) => Buffer.from(bytes).toString().replace(/\0$/, "");
const bytesOf = (array: ArrayBufferView) => new Uint8Array(array.buffer);
const handleBytes = (handle: number) => bytesOf(BigUint64Array.of(BigInt(handle)));
const failure = (code: number) => expect.objectContaining({ code });

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

describe("an installed driver", () => {
  let device: number;
  let context: number;
  let queue: number;

  beforeAll(() => {
    if (!platform) return;
    [device] = driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_ALL);
    context = driver.createContext([cl.CL_CONTEXT_PLATFORM, platform, 0], [device]);
    queue = driver.createCommandQueue(context, device, 0);
  });

  beforeEach(({ skip }) => skip(!platform, "no OpenCL driver is installed"));

  const programOf = (source: string) =>
    driver.createProgramWithSource(context, [Buffer.from(source)]);
  const bufferOf = (values: Int32Array) =>
    driver.createBuffer(context, cl.CL_MEM_COPY_HOST_PTR, values.byteLength, bytesOf(values));

  async function read(buffer: number, length: number) {
    const values = new Int32Array(length);
    const event = driver.enqueueReadBuffer(queue, buffer, 0, 4 * length, bytesOf(values), [], true);
    await driver.waitForEventsAsync([event]);
    driver.releaseEvent(event);
    return [...values];
  }

  test("answers queries, and refuses a short buffer and a miscounted list", () => {
    expect(text(driver.getPlatformInfo(platform, cl.CL_PLATFORM_VERSION))).toMatch(/^OpenCL \d/);
    expect(() => driver.getPlatformInfo(platform, cl.CL_PLATFORM_VERSION, 2)).toThrow(
      failure(cl.CL_INVALID_VALUE),
    );
    expect(() => driver.enqueueMarkerWithWaitList(queue, null, false)).toThrow(
      failure(cl.CL_INVALID_EVENT_WAIT_LIST),
    );
  });

  test("runs a kernel from a program's binary", async () => {
    const first = programOf("kernel void scale(global int *x) { x[get_global_id(0)] *= K; }");
    const notified: number[] = [];
    driver.buildProgram(first, [], "-D K=3", (program) => notified.push(program));
    expect(notified).toEqual([first]);
    const binary = driver.getProgramInfo(first, cl.CL_PROGRAM_BINARIES);
    const statuses = Int32Array.of(1);
    const program = driver.createProgramWithBinary(context, [device], [binary], statuses);
    expect(statuses[0]).toBe(cl.CL_SUCCESS);
    driver.buildProgram(program, [device], null);
    const [kernel] = driver.createKernelsInProgram(program);
    const buffer = bufferOf(Int32Array.of(1, 2, 3, 4));
    driver.setKernelArg(kernel, 0, 8, handleBytes(buffer));
    driver.enqueueNDRangeKernel(queue, kernel, 1, [1], [3], null, [], false);
    expect(await read(buffer, 4)).toEqual([1, 6, 9, 12]);
  });

  test("keeps the array of a waiting transfer alive, and lets it go afterwards", async () => {
    const buffer = bufferOf(new Int32Array(4));
    const gate = driver.createUserEvent(context);
    const source = new WeakRef(bytesOf(Int32Array.of(5, 6, 7, 8)));
    driver.enqueueWriteBuffer(queue, buffer, 0, 16, source.deref() ?? null, [gate], false);
    await nextTurn();
    collectGarbage();
    expect(source.deref()).toBeDefined();
    driver.setUserEventStatus(gate, cl.CL_COMPLETE);
    expect(await read(buffer, 4)).toEqual([5, 6, 7, 8]);
    driver.finish(queue);
    await nextTurn();
    collectGarbage();
    expect(source.deref()).toBeUndefined();
  });

  test("lets more events be awaited than libuv has threads", async () => {
    const events = Array.from({ length: 8 }, () => driver.createUserEvent(context));
    const waits = events.map((event) => driver.waitForEventsAsync([event]));
    for (const index of [7, 6, 5, 4, 3, 2, 1]) {
      driver.setUserEventStatus(events[index], cl.CL_COMPLETE);
      await waits[index];
    }
    driver.setUserEventStatus(events[0], -42);
    await expect(waits[0]).rejects.toThrow(/-42/);
  });

  test("runs destructors last first, once sub-buffers and commands are done with the storage", async () => {
    // Intel's runtime refuses a sub-buffer of storage that is not aligned.
    const memory = new Uint8Array(8192);
    const storage = memory.subarray(Number(-koffi().address(memory) & 4095n));
    const buffer = driver.createBuffer(context, cl.CL_MEM_USE_HOST_PTR, 4096, storage);
    const part = driver.createSubBuffer(buffer, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [0, 16]);
    const order: number[] = [];
    for (const id of [1, 2]) driver.setMemObjectDestructorCallback(buffer, () => order.push(id));
    const gate = driver.createUserEvent(context);
    driver.releaseMemObject(buffer);
    driver.enqueueFillBuffer(queue, part, Uint8Array.of(1), 1, 0, 16, [gate], false);
    driver.releaseMemObject(part);
    await nextTurn();
    expect(order).toEqual([]);
    driver.setUserEventStatus(gate, cl.CL_COMPLETE);
    await expect.poll(() => order).toEqual([2, 1]);
  });

  test("maps an image as an array that ends with the region", () => {
    const format = { channelOrder: cl.CL_RGBA, channelType: cl.CL_UNSIGNED_INT8 };
    const type = cl.CL_MEM_OBJECT_IMAGE2D;
    expect(driver.getSupportedImageFormats(context, cl.CL_MEM_READ_WRITE, type)).toContainEqual(
      format,
    );
    const unused = { depth: 0, arraySize: 0, rowPitch: 0, slicePitch: 0, mipLevels: 0, samples: 0 };
    const description = { type, width: 4, height: 3, memObject: 0, ...unused };
    const pixels = Uint8Array.from({ length: 48 }, (_, index) => index);
    const image = driver.createImage(context, cl.CL_MEM_COPY_HOST_PTR, format, description, pixels);
    const { memory, event } = driver.enqueueMapImage(
      queue,
      image,
      cl.CL_MAP_READ,
      [1, 1, 0],
      [2, 2, 1],
      true,
      true,
      [],
      true,
    );
    driver.waitForEvents([event]);
    expect([(memory as Uint8Array)[0], (memory as Uint8Array).at(-1)]).toEqual([20, 43]);
    driver.enqueueUnmapMemObject(queue, image, memory, [], false);
    driver.finish(queue);
  });

  test("runs a native kernel while its event is awaited, and refuses to block on it", async ({
    skip,
  }) => {
    const [abilities] = driver.getDeviceInfo(device, cl.CL_DEVICE_EXECUTION_CAPABILITIES);
    skip(!(abilities & cl.CL_EXEC_NATIVE_KERNEL), "the device has no native kernels");
    const seen: number[] = [];
    const run = (args: Uint8Array) => void seen.push(...args);
    const event = driver.enqueueNativeKernel(queue, run, Uint8Array.of(4, 2), 2, [], [], [], true);
    expect(() => driver.waitForEvents([event])).toThrow(/await its event/);
    await driver.waitForEventsAsync([event]);
    expect(seen).toEqual([4, 2]);
  });
});
