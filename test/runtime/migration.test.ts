import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CudaDevice } from "../../src/devices/cuda/cuda-device.js";
import { Dispatcher } from "../../src/devices/cuda/dispatcher.js";
import { openCudaDevices } from "../../src/devices/cuda/index.js";
import { openSecondDevice } from "./second-device.js";
import { asSize, asText, Bench, cl, counting, expectCode } from "./support.js";

const ADD = "kernel void add(global uchar *a, uchar n) { a[get_global_id(0)] += n; }";
const byte = (value) => Uint8Array.of(value);
const plus = (bytes, n) => Array.from(bytes, (value: number) => (value + n) % 256);

/** A context of the CPU and these devices, or of these alone, with a queue for each. */
function benchWith(gpus, type = cl.CL_DEVICE_TYPE_ALL, flags = 0) {
  const bench = new Bench({ openGpus: () => gpus });
  const { driver } = bench;
  const devices = driver.getDeviceIDs(bench.platform, type);
  bench.context = driver.createContextFromType(null, type);
  const queues = devices.map((device) => driver.createCommandQueue(bench.context, device, flags));
  [bench.queue] = queues;
  const kernel = bench.kernel(ADD);
  const add = (queue, buffer, n, after = []) => {
    bench.setArgs(kernel, buffer, byte(n));
    const size = asSize(driver.getMemObjectInfo(buffer, cl.CL_MEM_SIZE));
    return bench.launch(kernel, [size], { queue, after });
  };
  const part = (buffer, start, size) =>
    driver.createSubBuffer(buffer, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [start, size]);
  return { bench, driver, devices, queues, add, part };
}

const second = openSecondDevice();
const third = openSecondDevice();
const [gpu] = openCudaDevices();

describe.for([
  { name: "a second CPU-backed device", others: [second] },
  { name: "two of them", others: [second, third] },
  { name: "a GPU", others: gpu && [gpu] },
])("a context with $name", ({ others }) => {
  const check = (name, body) =>
    test(name, ({ skip }) => (others ? body() : skip("there is no NVIDIA GPU")), 60_000);

  check("runs a chain of launches that goes from device to device", () => {
    const { bench, queues, add } = benchWith(others);
    const buffer = bench.buffer(counting(256));
    let after = [];
    for (let step = 0; step < 12; step++)
      after = [add(queues[step % queues.length], buffer, 3, after)];
    bench.wait(after[0]);
    expect(bench.read(buffer)).toEqual(plus(counting(256), 36));
  });

  check("joins sub-buffers that devices wrote at once", () => {
    const { bench, driver, queues, add, part } = benchWith(others);
    const buffer = bench.buffer(new Uint8Array(128 * (queues.length + 1)));
    driver.waitForEvents(
      queues.map((queue, at) => add(queue, part(buffer, 128 * at, 128), at + 1)),
    );
    const expected = [...queues.map((_, at) => at + 1), 0].flatMap((n) => Array(128).fill(n));
    for (const queue of queues) expect(bench.read(buffer, Uint8Array, queue)).toEqual(expected);
  });

  check("moves an image, and keeps the pixels beside a written region", () => {
    const { bench, driver, queues } = benchWith(others);
    const format = { channelOrder: cl.CL_R, channelType: cl.CL_UNSIGNED_INT8 };
    // The last row has no padding.
    const host = counting(3 * 16 + 4);
    const flags = cl.CL_MEM_USE_HOST_PTR;
    const image = driver.createImage2D(bench.context, flags, format, 4, 4, 16, host);
    const pixels = Uint8Array.of(91, 92, 93, 94);
    const [origin, region] = [
      [1, 1, 0],
      [2, 2, 1],
    ];
    bench.wait(driver.enqueueWriteImage(queues[1], image, origin, region, 0, 0, pixels, [], true));
    const out = bench.buffer(16);
    const source = `kernel void flatten(read_only image2d_t image, global uchar *out) {
      int at = get_global_id(0);
      out[at] = read_imageui(image, (int2)(at % 4, at / 4)).x;
    }`;
    for (const queue of queues.toReversed()) {
      bench.wait(bench.launch(bench.kernel(source, image, out), [16], { queue }));
      expect(bench.read(out)).toEqual([0, 1, 2, 3, 16, 91, 92, 19, 32, 93, 94, 35, 48, 49, 50, 51]);
    }
  });

  for (const [kind, type] of Object.entries({
    with: cl.CL_DEVICE_TYPE_ALL,
    without: cl.CL_DEVICE_TYPE_GPU,
  })) {
    check(`maps CL_MEM_USE_HOST_PTR memory itself, ${kind} the CPU`, () => {
      const { bench, driver, queues, add } = benchWith(others, type);
      const host = counting(256);
      const buffer = driver.createBuffer(bench.context, cl.CL_MEM_USE_HOST_PTR, 256, host);
      const queue = queues.at(-1);
      add(queue, buffer, 5);
      const flags = cl.CL_MAP_READ | cl.CL_MAP_WRITE;
      const { memory, event } = driver.enqueueMapBuffer(queue, buffer, flags, 0, 256, [], true);
      bench.wait(event);
      expect([...host]).toEqual(plus(counting(256), 5));
      host.fill(7);
      bench.wait(driver.enqueueUnmapMemObject(queues[0], buffer, memory, [], true));
      bench.wait(add(queue, buffer, 1));
      expect(bench.read(buffer)).toEqual(Array(256).fill(8));
    });

    check(`agrees with one array under any ordered commands, ${kind} the CPU`, () => {
      const benches = [0, cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE].map((flags) =>
        benchWith(others, type, flags),
      );
      const step = fc.record({
        action: fc.constantFrom(...Object.keys(actions)),
        on: fc.nat(5),
        block: fc.nat(3),
        blocks: fc.integer({ min: 1, max: 4 }),
        value: fc.integer({ min: 1, max: 255 }),
      });
      const steps = fc.array(step, { minLength: 8, maxLength: 30 });
      fc.assert(
        fc.property(fc.boolean(), steps, (isOutOfOrder, script) =>
          play(benches[Number(isOutOfOrder)], isOutOfOrder, script),
        ),
        { seed: 4, numRuns: 60 },
      );
    });
  }
});

/** Each enqueues commands on `size` bytes at `start`, does the same to `model`, and gives an event. */
const actions = {
  launch({ add, part, driver }, { queue, buffer, start, size, value, after, model }) {
    const view = part(buffer, start, size);
    const event = add(queue, view, value, after);
    driver.releaseMemObject(view);
    model.set(plus(model.subarray(start, start + size), value), start);
    return event;
  },
  write({ driver }, { queue, buffer, start, size, value, after, model }) {
    const bytes = new Uint8Array(size - 9).fill(value);
    model.set(bytes, start + 3);
    return driver.enqueueWriteBuffer(queue, buffer, start + 3, bytes.length, bytes, after, true);
  },
  fill({ driver }, { queue, buffer, start, size, value, after, model }) {
    model.fill(value, start, start + size);
    return driver.enqueueFillBuffer(queue, buffer, byte(value), 1, start, size, after, true);
  },
  copy({ driver }, { queue, buffer, start, after, model }) {
    const from = (start + 200) % 400;
    model.copyWithin(start, from, from + 100);
    return driver.enqueueCopyBuffer(queue, buffer, buffer, from, start, 100, after, true);
  },
  migrate({ driver }, { queue, buffer, value, after }) {
    const flags = value % 2 ? cl.CL_MIGRATE_MEM_OBJECT_HOST : 0;
    return driver.enqueueMigrateMemObjects(queue, [buffer], flags, after, true);
  },
  map({ driver, bench }, { queue, buffer, start, size, value, after, model }) {
    const flags = [cl.CL_MAP_READ, cl.CL_MAP_WRITE, cl.CL_MAP_WRITE_INVALIDATE_REGION][value % 3];
    const { memory, event } = driver.enqueueMapBuffer(
      queue,
      buffer,
      flags,
      start,
      size,
      after,
      true,
    );
    bench.wait(event);
    const expected = model.subarray(start, start + size);
    if (flags !== cl.CL_MAP_WRITE_INVALIDATE_REGION) expect([...memory]).toEqual([...expected]);
    const written = { [cl.CL_MAP_READ]: 0, [cl.CL_MAP_WRITE]: 50 }[flags] ?? size;
    for (const bytes of [memory, expected]) bytes.fill(value, 0, written);
    return driver.enqueueUnmapMemObject(queue, buffer, memory, [], true);
  },
};

function play(setup, isOutOfOrder, script) {
  const { bench, driver, queues } = setup;
  const model = counting(512);
  const buffer = bench.buffer(model);
  let last: { queue: number; event: number } | undefined;
  for (const { action, on, block, blocks, value } of script) {
    const queue = queues[on % queues.length];
    const after = last && (isOutOfOrder || last.queue !== queue) ? [last.event] : [];
    const [start, size] = [128 * block, 128 * Math.min(blocks, 4 - block)];
    const event = actions[action](setup, { queue, buffer, start, size, value, after, model });
    last = { queue, event };
  }
  bench.wait(last.event);
  for (const queue of queues) expect(bench.read(buffer, Uint8Array, queue)).toEqual([...model]);
  driver.releaseMemObject(buffer);
}

describe("migration", () => {
  test("moves only the bytes that a device lacks, once, and frees every copy", () => {
    const other = openSecondDevice();
    const { bench, driver, queues, add, part } = benchWith([other]);
    const buffer = bench.buffer(new Uint8Array(1024));
    expect(other.state.live).toBe(0);
    const half = part(buffer, 512, 512);
    add(queues[1], half, 1);
    bench.wait(add(queues[1], half, 1));
    bench.read(buffer);
    bench.read(buffer);
    expect(other.state).toMatchObject({ uploaded: 512, downloaded: 512, live: 1 });

    const flags = cl.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    bench.wait(driver.enqueueMigrateMemObjects(queues[1], [buffer], flags, [], true));
    bench.wait(driver.enqueueFillBuffer(queues[0], buffer, byte(1), 1, 0, 1024, [], true));
    expect(other.state).toMatchObject({ uploaded: 512, downloaded: 512 });
    bench.wait(driver.enqueueMigrateMemObjects(queues[1], [buffer], 0, [], true));
    expect(other.state.uploaded).toBe(512 + 1024);
    for (const mem of [half, buffer]) driver.releaseMemObject(mem);
    expect(other.state.live).toBe(0);
  });

  test("leaves a read-only buffer on every device that has read it", () => {
    const { bench, queues } = benchWith([second]);
    const input = bench.buffer(counting(64), cl.CL_MEM_READ_ONLY);
    const source = "kernel void first(global uchar *in, global uchar *out) { *out = in[9]; }";
    const { downloaded } = second.state;
    const outputs = [queues[1], queues[0]].map((queue) => {
      const out = bench.buffer(1);
      bench.wait(bench.launch(bench.kernel(source, input, out), [1], { queue }));
      return out;
    });
    expect(second.state.downloaded).toBe(downloaded);
    expect(outputs.map((out) => bench.read(out))).toEqual([[9], [9]]);
  });

  test("fails the commands that need a lost device's bytes, and no others", () => {
    const other = openSecondDevice();
    const { bench, driver, queues, add } = benchWith([other]);
    const [stranded, safe] = [bench.buffer(counting(8)), bench.buffer(counting(8))];
    bench.wait(add(queues[1], stranded, 1));
    other.state.isLost = true;
    const code = cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    expectCode(code, () => bench.read(stranded), /second device is lost/);
    expectCode(code, () => bench.wait(add(queues[1], safe, 1)), /second device is lost/);
    bench.wait(add(queues[0], safe, 2));
    expect(bench.read(safe)).toEqual(plus(counting(8), 2));
    bench.wait(driver.enqueueFillBuffer(queues[0], stranded, byte(4), 1, 0, 8, [], true));
    expect(bench.read(stranded)).toEqual(Array(8).fill(4));
  });

  test("a wait for one device ends while another is still busy", () => {
    const { bench, queues, add } = benchWith([second]);
    const buffer = bench.buffer(Int32Array.of(0));
    const spin = bench.kernel(
      "kernel void spin(volatile global int *go) { while (!*go); }",
      buffer,
    );
    const spinning = bench.launch(spin, [1]);
    bench.wait(add(queues[1], bench.buffer(counting(8)), 1));
    expect(bench.status(spinning)).toBeGreaterThan(cl.CL_COMPLETE);
    bench.poke(bench.newQueue(), buffer, 1);
    bench.wait(spinning);
  });
});

describe("a device that is not the CPU", () => {
  test("is opened only when it is asked for, and is the default only without a CPU", () => {
    let opened = 0;
    const openGpus = () => [second].slice(opened++);
    const { driver, platform, device } = new Bench({ openGpus });
    expect(driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_CPU)).toEqual([device]);
    expect(opened).toBe(0);
    expect(driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_ALL)).toEqual([
      device,
      expect.anything(),
    ]);
    expect(driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_DEFAULT)).toEqual([device]);

    const alone = new Bench({ openDevices: () => [], openGpus: () => [second] });
    expect(asText(alone.driver.getDeviceInfo(alone.device, cl.CL_DEVICE_NAME))).toBe("second");
  });

  test("is not opened to be counted, or for the platform's extensions, if its count is known", () => {
    const openGpus = () => expect.unreachable();
    const { driver, platform } = new Bench({ openGpus, countGpus: () => 2 });
    const count = (type) =>
      driver.getDeviceIDs(platform, type, { capacity: null, wantsCount: true }).length;
    const types = [cl.CL_DEVICE_TYPE_GPU, cl.CL_DEVICE_TYPE_CPU, cl.CL_DEVICE_TYPE_ALL];
    expect(types.map(count)).toEqual([2, 1, 3]);
    const extensions = asText(driver.getPlatformInfo(platform, cl.CL_PLATFORM_EXTENSIONS));
    expect(extensions).not.toContain("fission");
  });

  test("is refused with a reason if its driver is too old, and the CPU goes on", () => {
    const listing = { device: 0, driverVersion: 11_060, description: second.description };
    const bench = new Bench({ openGpus: () => [new CudaDevice(listing, new Dispatcher(), null)] });
    const { driver, platform } = bench;
    const gpus = driver.getDeviceIDs(platform, cl.CL_DEVICE_TYPE_GPU);
    const context = driver.createContext(null, gpus);
    expect(() => driver.createCommandQueue(context, gpus[0], 0)).toThrow(
      /OUT_OF_RESOURCES.*too old/,
    );
    expect(() => driver.finish(bench.newQueue())).not.toThrow();
  });

  test("neither claims nor accepts native kernels, sub-devices or the calling thread", () => {
    const { bench, driver, devices, queues } = benchWith([second]);
    const info = (name) => driver.getDeviceInfo(devices[1], name);
    expect(asText(info(cl.CL_DEVICE_EXTENSIONS))).not.toMatch(/fission|local_thread/);
    expect(asSize(info(cl.CL_DEVICE_EXECUTION_CAPABILITIES))).toBe(cl.CL_EXEC_KERNEL);
    expectCode(cl.CL_INVALID_QUEUE_PROPERTIES, () =>
      driver.createCommandQueue(
        bench.context,
        devices[1],
        cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL,
      ),
    );
    expectCode(cl.CL_INVALID_OPERATION, () =>
      driver.enqueueNativeKernel(queues[1], () => {}, null, 0, [], [], [], false),
    );
    expectCode(cl.CL_INVALID_VALUE, () =>
      driver.createSubDevices(devices[1], [cl.CL_DEVICE_PARTITION_EQUALLY, 1, 0]),
    );
  });
});
