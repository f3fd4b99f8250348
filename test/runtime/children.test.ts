import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openSecondDevice } from "./second-device.js";
import { asInt, asSize, Bench, cl, expectCode } from "./support.js";

const ON_DEVICE = cl.CL_QUEUE_ON_DEVICE | cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const DEFAULT = ON_DEVICE | cl.CL_QUEUE_ON_DEVICE_DEFAULT;
const WAIT_FAILED = cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
const CLK_ENQUEUE_FAILURE = -101;
const CLK_DEVICE_QUEUE_FULL = -161;

const bench = new Bench();
const { driver, context, device } = bench;
const int = (value) => Int32Array.of(value);
const deviceInfo = (name) => asInt(driver.getDeviceInfo(device, name));

function deviceQueue(flags, size?, owner = context) {
  const sized = size === undefined ? [] : [cl.CL_QUEUE_SIZE, size];
  const properties = [cl.CL_QUEUE_PROPERTIES, flags, ...sized, 0];
  return driver.createCommandQueueWithProperties(owner, device, properties);
}

function build(options) {
  const program = bench.program(
    readFileSync(new URL("fixtures/children.cl", import.meta.url), "utf8"),
  );
  driver.buildProgram(program, [], `-cl-std=CL3.0 ${options}`);
  return program;
}

const defaultQueue = deviceQueue(DEFAULT, 16384);
const plain = build("");
const debug = build("-g -cl-uniform-work-group-size");

function start(name, contents, { args = [], program = plain, queue = bench.queue } = {}) {
  const kernel = driver.createKernel(program, name);
  const out = bench.buffer(typeof contents === "number" ? new Int32Array(contents) : contents);
  bench.setArgs(kernel, out, ...args);
  const event = bench.launch(kernel, [1], { queue });
  driver.releaseKernel(kernel);
  return { event, out };
}

/** The read is behind the launch in its queue, and does not wait for its event. */
function run(name, contents, options?) {
  const { event, out } = start(name, contents, options);
  const result = bench.read(out, Int32Array);
  expect(bench.status(event)).toBe(cl.CL_COMPLETE);
  return result;
}

describe("a device queue", () => {
  const info = (queue, name) => driver.getCommandQueueInfo(queue, name);
  const defaultOf = (queue) => asSize(info(queue, cl.CL_QUEUE_DEVICE_DEFAULT));

  test("is the default once for each context, until it is replaced or released", () => {
    const owner = driver.createContext(null, [device]);
    const other = deviceQueue(ON_DEVICE, 4096, owner);
    expect(defaultOf(other)).toBe(0);
    const first = deviceQueue(DEFAULT, undefined, owner);
    expect(deviceQueue(DEFAULT, undefined, owner)).toBe(first);
    expect(asInt(info(first, cl.CL_QUEUE_REFERENCE_COUNT))).toBe(2);
    expect([first, other].map((queue) => asInt(info(queue, cl.CL_QUEUE_SIZE)))).toEqual([
      deviceInfo(cl.CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE),
      4096,
    ]);
    expect([defaultOf(other), defaultOf(bench.queue)]).toEqual([first, defaultQueue]);
    driver.setDefaultDeviceCommandQueue(owner, device, other);
    expect(defaultOf(first)).toBe(other);
    driver.releaseCommandQueue(other);
    expect(defaultOf(first)).toBe(0);
    expectCode(cl.CL_INVALID_COMMAND_QUEUE, () =>
      driver.setDefaultDeviceCommandQueue(context, device, first),
    );
  });

  test("refuses bad properties and the host's commands, and a host queue cannot stand for it", () => {
    const most = deviceInfo(cl.CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE);
    expectCode(cl.CL_INVALID_VALUE, () => deviceQueue(ON_DEVICE, most + 1), /at most/);
    expectCode(cl.CL_INVALID_VALUE, () => deviceQueue(cl.CL_QUEUE_ON_DEVICE), /out of order/);
    expectCode(cl.CL_INVALID_VALUE, () => deviceQueue(cl.CL_QUEUE_ON_DEVICE_DEFAULT));
    const buffer = bench.buffer(4);
    for (const call of [
      () => bench.poke(defaultQueue, buffer, 1),
      () => driver.finish(defaultQueue),
      () => driver.setDefaultDeviceCommandQueue(context, device, bench.queue),
    ]) {
      expectCode(cl.CL_INVALID_COMMAND_QUEUE, call, /another kind of object/);
    }
    const kernel = driver.createKernel(plain, "fill_queue");
    expectCode(cl.CL_INVALID_DEVICE_QUEUE, () => bench.setArgs(kernel, buffer, bench.queue));
    const gone = deviceQueue(ON_DEVICE);
    bench.setArgs(kernel, buffer, gone);
    driver.releaseCommandQueue(gone);
    expectCode(cl.CL_INVALID_KERNEL_ARGS, () => bench.launch(kernel, [1]), /has been released/);
  });

  test.each([
    [CLK_ENQUEUE_FAILURE, plain],
    [CLK_DEVICE_QUEUE_FULL, debug],
  ])("gives %i when it is full, and runs what it took", (code, program) => {
    const args = [deviceQueue(ON_DEVICE, 1200)];
    expect(run("fill_queue", 3, { args, program })).toEqual([10, code, 10]);
  });

  test("serves two host queues at once", () => {
    const queues = [bench.newQueue(), bench.newQueue(cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)];
    const launches = queues.map((queue, index) =>
      start("tree", 2, { args: [int(3 + index)], queue }),
    );
    driver.waitForEvents(launches.map(({ event }) => event));
    expect(launches.map(({ out }) => bench.read(out, Int32Array))).toEqual([
      [40, 0],
      [121, 0],
    ]);
  });
});

describe("child kernels", () => {
  test("are not among the program's kernels", () => {
    const names = new TextDecoder().decode(
      driver.getProgramInfo(plain, cl.CL_PROGRAM_KERNEL_NAMES),
    );
    expect(names).toBe("chain;tree;ordered;gated;fill_queue;ranges;events;timed;refused\0");
  });

  test.each([0, 1])("go to any depth in a small queue (events: %i)", (withEvent) => {
    expect(run("chain", 2, { args: [int(500), int(withEvent)] })).toEqual([501, 0]);
  });

  test("make a tree whose widest level the queue could not hold", () => {
    expect(run("tree", 2, { args: [int(7)] })).toEqual([3280, 0]);
  });

  test("wait for user events, markers and the descendants of others", () => {
    expect(run("ordered", 6)).toEqual([5, 0, 1, 2, 3, 4]);
  });

  test("get offsets, partial groups, local memory and the sub-groups that were foretold", () => {
    expect(run("ranges", Int32Array.of(0, 0, 99, 0, 0, 0))).toEqual([3 * 56, 754, 3, 0, 16, 16]);
  });

  test.each([
    [-7, /became -7/],
    [1, /2 of the commands .* can never start/],
  ])("fail their parent if an event that they await has the status %i", (status, reason) => {
    const { event, out } = start("gated", 3, { args: [int(status)] });
    expectCode(WAIT_FAILED, () => driver.waitForEvents([event]), reason);
    expect(bench.read(out, Int32Array)).toEqual([0, 0, 1]);
    expect(run("gated", 3, { args: [int(0)] })).toEqual([1, 1, 1]);
  });

  test("keep the buffers of their parent alive", () => {
    const { event, out } = start("chain", 2, { args: [int(20), int(0)] });
    let statusWhenFreed: number | undefined;
    driver.setMemObjectDestructorCallback(out, () => {
      statusWhenFreed = bench.status(event);
    });
    driver.releaseMemObject(out);
    driver.waitForEvents([event]);
    expect(statusWhenFreed).toBe(cl.CL_COMPLETE);
  });

  test("are timed, and count for their parent's completion", () => {
    const queue = bench.newQueue(cl.CL_QUEUE_PROFILING_ENABLE);
    const { event, out } = start("timed", 14, { queue });
    const [own, total, ...rest] = bench.read(out, BigUint64Array, queue);
    expect(rest).toEqual([own, total, own, total, 1n]);
    expect(own).toBeGreaterThan(0n);
    expect(total).toBeGreaterThan(own);
    const time = (name) =>
      new BigUint64Array(driver.getEventProfilingInfo(event, name).slice().buffer)[0];
    expect(
      time(cl.CL_PROFILING_COMMAND_COMPLETE) - time(cl.CL_PROFILING_COMMAND_END),
    ).toBeGreaterThan(total);
  });

  test("keep their identity when programs are linked", () => {
    const unit = (name, value) => {
      const program = bench.program(`
        static void add(global int *out) {
          enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ atomic_add(out, ${value}); });
        }
        void second(global int *out);
        ${name === "second" ? "" : "kernel"} void ${name}(global int *out) {
          add(out);
          ${name === "second" ? "" : "second(out);"}
        }`);
      driver.compileProgram(program, [], "-cl-std=CL3.0", [], []);
      return program;
    };
    const library = driver.linkProgram(context, [], "-create-library", [unit("second", 20)]);
    const program = driver.linkProgram(context, [], "", [unit("first", 1), library]);
    expect(run("first", 1, { program })).toEqual([21]);
  });
});

test("events are counted, reused, and run out at the stated limit", () => {
  const limit = deviceInfo(cl.CL_DEVICE_MAX_ON_DEVICE_EVENTS);
  // What one launch fails to release does not burden the next.
  for (let round = 0; round < 2; round++) {
    expect(run("events", 4, { args: [int(limit)] })).toEqual([3 * limit, 0, limit, 1]);
  }
});

test("a refused command tells its cause under -g", () => {
  const causes = [-102, -160, -160, -57, -57, -57, -51, -5, -102, -57, -100, -100];
  expect(run("refused", causes.length, { program: debug })).toEqual(causes);
});

describe("beside a GPU", () => {
  const pair = new Bench({ openGpus: () => [openSecondDevice()] });
  const devices = pair.driver.getDeviceIDs(pair.platform, cl.CL_DEVICE_TYPE_ALL);
  const [cpu, gpu] = [pair.device, devices.find((handle) => handle !== pair.device)];
  pair.context = pair.driver.createContext(null, devices);
  const createDefault = (on) =>
    pair.driver.createCommandQueueWithProperties(pair.context, on, [
      cl.CL_QUEUE_PROPERTIES,
      DEFAULT,
      0,
    ]);

  test("that has no device queues", () => {
    expect(asInt(pair.driver.getDeviceInfo(gpu, cl.CL_DEVICE_MAX_ON_DEVICE_QUEUES))).toBe(0);
    expectCode(cl.CL_INVALID_QUEUE_PROPERTIES, () => createDefault(gpu));
    expectCode(cl.CL_INVALID_OPERATION, () =>
      pair.driver.setDefaultDeviceCommandQueue(pair.context, gpu, 0),
    );
  });

  test("that sees what only a child wrote, once there is a default queue", () => {
    const program = pair.program(`kernel void k(global int *out) {
      if (enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *out = 5; })) *out = -1;
    }`);
    pair.driver.buildProgram(program, [cpu], "-cl-std=CL3.0");
    const kernel = pair.driver.createKernel(program, "k");
    const out = pair.buffer(int(0));
    pair.setArgs(kernel, out);
    const runAndRead = () => {
      pair.wait(pair.launch(kernel, [1], { queue: pair.newQueue() }));
      return pair.read(out, Int32Array, pair.driver.createCommandQueue(pair.context, gpu, 0));
    };
    expect(runAndRead()).toEqual([-1]);
    createDefault(cpu);
    expect(runAndRead()).toEqual([5]);
  });
});
