import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { iota, isOwnPlatform, platform, sharedContext } from "./support.js";

const source = `
  kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }
  kernel void copy(global const int *from, global int *to) {
    to[get_global_id(0)] = from[get_global_id(0)];
  }
  kernel void churn(global uint *out, uint rounds) {
    uint x = get_local_id(0) + 1;
    for (uint i = 0; i < rounds; i++) x = (x ^ (x >> 7)) * 2654435761u + get_group_id(0);
    out[get_local_id(0)] = x | 1;
  }`;
const context = await sharedContext({ profiling: true });
const program = await context.build(source);
const [add, copy, churn] = ["add", "copy", "churn"].map((name) => program.kernel(name));
const one = { global: 1 };

describe("calls", () => {
  test("that overlap keep their own arguments", async () => {
    const arrays = Array.from({ length: 50 }, () => iota(4));
    await Promise.all(arrays.map((data, amount) => add.run({ data, amount }, { global: 4 })));
    expect(arrays).toEqual(arrays.map((_, amount) => iota(4).map((value) => value + amount)));
  });

  test("take an array's contents when they are made", async () => {
    const gate = context.createUserEvent();
    const [from, to] = [Int32Array.of(1), new Int32Array(1)];
    const event = copy.run({ from, to }, { ...one, after: gate });
    from[0] = 2;
    gate.complete();
    await event;
    expect(to[0]).toBe(1);
  });

  test("see what earlier calls will write to an array, on any queue", async () => {
    using queue = context.createQueue({ outOfOrder: true });
    const [data, to] = [Int32Array.of(1), new Int32Array(1)];
    add.run([data, 10], one);
    add.run([data, 100], one);
    await copy.run([data, to], { ...one, queue });
    expect(to[0]).toBe(111);
  });

  test("may outlive the objects that they use", async () => {
    const own = await context.build(source);
    const [gate, from, to] = [
      context.createUserEvent(),
      context.createBuffer(iota(4)),
      new Int32Array(4),
    ];
    const event = own.kernel("copy").run({ from, to }, { global: 4, after: gate });
    from.release();
    own.release();
    gate.complete();
    await event;
    expect(to).toEqual(iota(4));
  });
});

describe("events", () => {
  test("have times where the queue profiles", async () => {
    const times = await churn.run([new Uint32Array(1), 100_000], one).profile();
    expect(times.queued <= times.submitted && times.submitted <= times.started).toBe(true);
    expect(times.milliseconds).toBe(Number(times.ended - times.started) / 1e6);
    expect(times.milliseconds).toBeGreaterThan(0);
    using queue = context.createQueue();
    await expect(queue.marker().profile()).rejects.toThrow(/profiling: true/);
  });

  test.runIf(isOwnPlatform)("pass a failure on to the commands after them", async () => {
    const [gate, data, reason] = [context.createUserEvent(), iota(1), new Error("no input")];
    const event = add.run([data, 1], { ...one, after: gate });
    gate.fail(reason);
    await expect(event).rejects.toBe(reason);
    await expect(add.run([data, 1], { ...one, after: event })).rejects.toBe(reason);
    expect([event.status, data[0]]).toEqual(["failed", 0]);
    await add.run([data, 5], one);
    expect(data[0]).toBe(5);
  });
});

describe("queues", () => {
  test("out of order let a command pass a blocked one, but not a barrier", async () => {
    using queue = context.createQueue({ outOfOrder: true });
    using data = context.createBuffer(Int32Array.of(0));
    const gate = context.createUserEvent();
    const blocked = add.run([data, 1], { ...one, queue, after: gate });
    await add.run([data, 10], { ...one, queue });
    expect(blocked.status).toMatch(/queued|submitted/);
    queue.barrier();
    const result = data.read({ queue });
    gate.complete();
    expect((await result)[0]).toBe(11);
  });

  test("finish reports a failure that nothing awaits, and only that", async () => {
    add.run([iota(1)], one);
    await expect(context.queue.finish()).rejects.toThrow(/'amount'.*missing/);
    add.run([iota(1)], one).catch(() => {});
    await expect(context.queue.finish()).resolves.toBeUndefined();
  });

  test.runIf(isOwnPlatform)("that are immediate have run a command when its call returns", () => {
    using queue = context.createQueue({ immediate: true });
    const data = Int32Array.of(1);
    expect(add.run([data, 2], { ...one, queue }).status).toBe("complete");
    expect(data[0]).toBe(3);
  });

  test("run native kernels in their turn", async () => {
    using data = context.createBuffer(iota(2));
    add.run([data, 1], { global: 2 });
    context.queue.runNative([data], (array) => array.reverse());
    add.run([data, 10], one);
    expect([...(await data.read())]).toEqual([12, 1]);
  });

  test.runIf(isOwnPlatform)("wait for an async native kernel", async () => {
    using data = context.createBuffer(iota(2));
    context.queue.runNative([data], async (array) => array.fill(await sleep(1, 7)));
    expect([...(await data.read())]).toEqual([7, 7]);
  });

  test("give a native kernel's error to its event", async () => {
    using data = context.createBuffer(iota(2));
    const reason = new Error("from the host");
    const event = context.queue.runNative([data], () => {
      throw reason;
    });
    await expect(event).rejects.toBe(reason);
    expect(await data.read()).toEqual(iota(2));
  });
});

describe("a signal", () => {
  test("that is already aborted runs nothing", async () => {
    const data = iota(1);
    const event = add.run([data, 1], { ...one, signal: AbortSignal.abort("late") });
    await expect(event).rejects.toBe("late");
    await context.queue.finish();
    expect(data[0]).toBe(0);
  });

  test.runIf(isOwnPlatform)(
    "stops a launch of hours, while timers and later calls run",
    async () => {
      const controller = new AbortController();
      const [out, data] = [new Uint32Array(64), iota(1)];
      const range = { global: 2 ** 30, local: 64, signal: controller.signal };
      const endless = churn.run([out, 100_000], range);
      const next = add.run([data, 1], one);
      while (endless.status !== "running") await sleep(1);
      controller.abort();
      await expect(endless).rejects.toMatchObject({ name: "AbortError" });
      await next;
      expect([out[0], data[0]]).toEqual([0, 1]);
    },
  );
});

test.runIf(context.device.computeUnits > 1)("sub-devices share a context's buffers", async () => {
  const [first, second] = context.device.partition([1, 1]);
  expect([first.computeUnits, second.computeUnits]).toEqual([1, 1]);
  using both = await createContext({ platform, device: [first, second] });
  const kernel = (await both.build(source)).kernel("add");
  const data = both.createBuffer(Int32Array.of(0));
  const after = kernel.run([data, 1], one);
  await kernel.run([data, 10], { ...one, after, queue: both.createQueue({ device: second }) });
  expect((await data.read())[0]).toBe(11);
});
