import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asInt, asSize, Bench, cl, counting, cpuDeviceWith, expectCode } from "./support.js";

const bench = new Bench();
const { driver, context, queue } = bench;
const subBuffer = (parent, origin, size, flags = 0) =>
  driver.createSubBuffer(parent, flags, cl.CL_BUFFER_CREATE_TYPE_REGION, [origin, size]);

describe("creation", () => {
  test.each([
    [cl.CL_INVALID_BUFFER_SIZE, 0, 0, null],
    [cl.CL_INVALID_BUFFER_SIZE, 0, 2 ** 60, null],
    [cl.CL_INVALID_BUFFER_SIZE, 0, 1.5, null],
    [cl.CL_INVALID_VALUE, cl.CL_MEM_READ_ONLY | cl.CL_MEM_WRITE_ONLY, 4, null],
    [cl.CL_INVALID_VALUE, 2 ** 40, 4, null],
    [cl.CL_INVALID_VALUE, cl.CL_MEM_USE_HOST_PTR | cl.CL_MEM_COPY_HOST_PTR, 4, counting(4)],
    [cl.CL_INVALID_HOST_PTR, cl.CL_MEM_COPY_HOST_PTR, 4, null],
    [cl.CL_INVALID_HOST_PTR, cl.CL_MEM_COPY_HOST_PTR, 5, counting(4)],
    [cl.CL_INVALID_HOST_PTR, 0, 4, counting(4)],
  ])("gives %i for flags %i and size %d", (code, flags, size, host) => {
    expectCode(code, () => driver.createBuffer(context, flags, size, host));
  });

  test("copies the host's bytes before it returns", () => {
    const host = new Uint8Array(1 << 20).fill(3);
    const buffer = bench.buffer(host);
    host.fill(0);
    expect(new Set(bench.read(buffer))).toEqual(new Set([3]));
  });
});

describe("sub-buffers", () => {
  test("share their parent's bytes", () => {
    const parent = bench.buffer(counting(256));
    const child = subBuffer(parent, 128, 4);
    driver.enqueueFillBuffer(queue, child, Uint8Array.of(1, 2), 2, 2, 2, [], false);
    expect(bench.read(child)).toEqual([128, 129, 1, 2]);
    expect(bench.read(parent).slice(129, 133)).toEqual([129, 1, 2, 132]);
    expect([...driver.extras.viewBuffer(child)]).toEqual([128, 129, 1, 2]);
    expectCode(cl.CL_MEM_COPY_OVERLAP, () =>
      driver.enqueueCopyBuffer(queue, parent, child, 126, 0, 3, [], false),
    );
  });

  test("leave a kernel's writes to the parent and to those that overlap them", () => {
    const parent = bench.buffer(new Uint8Array(512));
    const [written, overlapping] = [subBuffer(parent, 128, 131), subBuffer(parent, 256, 5)];
    const source = "kernel void k(global uchar *bytes) { bytes[get_global_id(0)] += 9; }";
    bench.wait(bench.launch(bench.kernel(source, written), [131]));
    driver.releaseMemObject(written);
    expect(bench.read(overlapping)).toEqual([9, 9, 9, 0, 0]);
    expect(bench.read(parent)).toEqual([...new Uint8Array(512).fill(9, 128, 259)]);
  });

  test("inherit flags, and cannot widen them", () => {
    const flags = cl.CL_MEM_READ_ONLY | cl.CL_MEM_HOST_WRITE_ONLY;
    const parent = bench.buffer(256, flags);
    const child = subBuffer(parent, 0, 4);
    expect(asSize(driver.getMemObjectInfo(child, cl.CL_MEM_FLAGS))).toBe(flags);
    expectCode(cl.CL_INVALID_OPERATION, () => bench.read(child));
    expectCode(cl.CL_INVALID_VALUE, () => subBuffer(parent, 0, 4, cl.CL_MEM_READ_WRITE));
    expectCode(cl.CL_INVALID_VALUE, () => subBuffer(parent, 0, 4, cl.CL_MEM_HOST_READ_ONLY));
    expectCode(cl.CL_INVALID_VALUE, () => subBuffer(parent, 128, 129));
    expectCode(cl.CL_MISALIGNED_SUB_BUFFER_OFFSET, () => subBuffer(parent, 4, 4));
    expectCode(cl.CL_INVALID_MEM_OBJECT, () => subBuffer(child, 0, 4));
  });
});

describe("transfers", () => {
  test("stay inside the buffer and the host's array", () => {
    const buffer = bench.buffer(8);
    const read = (offset, size, host) => () =>
      driver.enqueueReadBuffer(queue, buffer, offset, size, host, [], false);
    expectCode(cl.CL_INVALID_VALUE, read(4, 5, counting(8)), /buffer of 8 bytes/);
    expectCode(cl.CL_INVALID_VALUE, read(-1, 4, counting(8)));
    expectCode(cl.CL_INVALID_VALUE, read(0, Number.NaN, counting(8)));
    expectCode(cl.CL_INVALID_VALUE, read(0, 8, counting(7)), /host memory of 7 bytes/);
    expectCode(cl.CL_INVALID_VALUE, read(0, 8, null));
  });

  test("need one context", () => {
    const other = driver.createBuffer(driver.createContext(null, [bench.device]), 0, 4, null);
    expectCode(cl.CL_INVALID_CONTEXT, () => bench.read(other));
  });

  test("keep a fill's pattern as it was at the call", () => {
    const buffer = bench.buffer(4);
    const gate = driver.createUserEvent(context);
    const pattern = Buffer.from([5, 6]);
    driver.enqueueFillBuffer(queue, buffer, pattern, 2, 0, 4, [gate], false);
    pattern.fill(0);
    driver.setUserEventStatus(gate, cl.CL_COMPLETE);
    expect(bench.read(buffer)).toEqual([5, 6, 5, 6]);
    expectCode(cl.CL_INVALID_VALUE, () =>
      driver.enqueueFillBuffer(queue, buffer, counting(3), 3, 0, 3, [], false),
    );
  });

  test("read and write rectangles", () => {
    const buffer = bench.buffer(counting(16));
    const host = new Uint8Array(6);
    const where = [[1, 1, 0], [1, 0, 0], [2, 2, 1], 4, 0, 3, 0];
    bench.wait(driver.enqueueReadBufferRect(queue, buffer, ...where, host, [], true));
    expect([...host]).toEqual([0, 5, 6, 0, 9, 10]);
    driver.enqueueWriteBufferRect(queue, buffer, ...where, host.reverse(), [], false);
    expect(bench.read(buffer).slice(4, 12)).toEqual([4, 9, 0, 7, 8, 5, 0, 11]);
  });

  test("copy a rectangle within a buffer exactly when no byte is on both sides", () => {
    const [rowPitch, slicePitch] = [5, 20];
    const triple = (min, max) => fc.array(fc.integer({ min, max }), { minLength: 3, maxLength: 3 });
    const offsets = ([x, y, z], [width, height, depth]) =>
      Array.from({ length: width * height * depth }, (_, index) => {
        const row = Math.floor(index / width);
        const slice = Math.floor(row / height);
        return x + (index % width) + (y + (row % height)) * rowPitch + (z + slice) * slicePitch;
      });
    const property = fc.property(triple(0, 4), triple(0, 4), triple(1, 4), (from, to, region) => {
      const buffer = bench.buffer(counting(256));
      const pitches = [rowPitch, slicePitch, rowPitch, slicePitch];
      const copy = () =>
        driver.enqueueCopyBufferRect(
          queue,
          buffer,
          buffer,
          from,
          to,
          region,
          ...pitches,
          [],
          false,
        );
      const [sources, targets] = [offsets(from, region), offsets(to, region)];
      if (sources.some((offset) => targets.includes(offset))) {
        expectCode(cl.CL_MEM_COPY_OVERLAP, copy);
      } else {
        copy();
        const expected = [...counting(256)].map((byte) => sources[targets.indexOf(byte)] ?? byte);
        expect(bench.read(buffer)).toEqual(expected);
      }
      driver.releaseMemObject(buffer);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("maps", () => {
  test("are counted, and are unmapped once", () => {
    const buffer = bench.buffer(counting(8));
    const { memory, event } = driver.enqueueMapBuffer(
      queue,
      buffer,
      cl.CL_MAP_WRITE,
      2,
      3,
      [],
      true,
    );
    bench.wait(event);
    expect([...memory]).toEqual([2, 3, 4]);
    expect(asInt(driver.getMemObjectInfo(buffer, cl.CL_MEM_MAP_COUNT))).toBe(1);
    memory[0] = 99;
    const unmap = () => driver.enqueueUnmapMemObject(queue, buffer, memory, [], false);
    unmap();
    expect(bench.read(buffer)[2]).toBe(99);
    expectCode(cl.CL_INVALID_VALUE, unmap);
  });

  test.each([
    ["in place", {}],
    ["through a cache", { openDevices: () => [cpuDeviceWith({ adopt: () => undefined })] }],
  ])("give the host's own memory, used %s", (_, hooks) => {
    const own = new Bench(hooks);
    const host = new Uint8Array(new ArrayBuffer(256)).fill(1);
    const buffer = own.driver.createBuffer(own.context, cl.CL_MEM_USE_HOST_PTR, 256, host);
    const part = own.driver.createSubBuffer(buffer, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [128, 4]);
    own.wait(own.poke(own.queue, part, 7));
    const flags = cl.CL_MAP_READ | cl.CL_MAP_WRITE;
    const { memory, event } = own.driver.enqueueMapBuffer(own.queue, part, flags, 0, 2, [], true);
    own.wait(event);
    expect([memory.buffer === host.buffer, memory.byteOffset, host[128]]).toEqual([true, 128, 7]);
    host[129] = 8;
    own.driver.enqueueUnmapMemObject(own.queue, part, memory, [], false);
    expect(own.read(part)).toEqual([7, 8, 1, 1]);
  });
});
