import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asSize, Bench, cl, expectCode } from "./support.js";

const failures = [];
const bench = new Bench({ onCommandFailure: (error) => failures.push(error) });
const { driver, context } = bench;
const OUT_OF_ORDER = cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
const WAIT_FAILED = cl.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
const gate = () => driver.createUserEvent(context);
const open = (event) => driver.setUserEventStatus(event, cl.CL_COMPLETE);
const native = (queue, run, waitList = [], wantEvent = true) =>
  driver.enqueueNativeKernel(queue, run, null, 0, [], [], waitList, wantEvent);
const fail = () => {
  throw new Error("out of luck");
};

describe("order", () => {
  test("in an in-order queue a blocked command holds up the next", () => {
    const [queue, buffer, first] = [bench.newQueue(), bench.buffer(1), gate()];
    bench.poke(queue, buffer, 1, [first]);
    const second = bench.poke(queue, buffer, 2);
    expect(bench.status(second)).toBe(cl.CL_QUEUED);
    expectCode(cl.CL_INVALID_OPERATION, () => driver.finish(queue), /never end/);
    open(first);
    expect(bench.read(buffer, Uint8Array, queue)).toEqual([2]);
  });

  test("in an out-of-order queue a later command passes it, but not a barrier", () => {
    const [queue, buffer, first] = [bench.newQueue(OUT_OF_ORDER), bench.buffer(1), gate()];
    bench.poke(queue, buffer, 1, [first]);
    const marker = driver.enqueueMarkerWithWaitList(queue, [], true);
    bench.wait(bench.poke(queue, buffer, 2));
    driver.enqueueBarrier(queue);
    const last = bench.poke(queue, buffer, 3);
    expect([marker, last].map((event) => bench.status(event))).toEqual([
      cl.CL_QUEUED,
      cl.CL_QUEUED,
    ]);
    open(first);
    driver.finish(queue);
    expect(bench.read(buffer)).toEqual([3]);
  });

  test("the order can be changed, once the queue is empty", () => {
    const [queue, buffer, first] = [bench.newQueue(), bench.buffer(1), gate()];
    expect(driver.setCommandQueueProperty(queue, OUT_OF_ORDER, true)).toBe(0);
    bench.poke(queue, buffer, 1, [first]);
    bench.wait(bench.poke(queue, buffer, 2));
    const restore = () => driver.setCommandQueueProperty(queue, OUT_OF_ORDER, false);
    expectCode(cl.CL_INVALID_OPERATION, restore);
    open(first);
    expect(restore()).toBe(OUT_OF_ORDER);
  });

  test("independent kernels of an out-of-order queue run at once", () => {
    const flag = bench.buffer(Int32Array.of(0));
    const queue = bench.newQueue(OUT_OF_ORDER);
    const waiter = bench.kernel(
      "kernel void k(global int *f) { while (!atomic_add(f, 0)); }",
      flag,
    );
    const setter = bench.kernel("kernel void k(global int *f) { atomic_inc(f); }", flag);
    bench.launch(waiter, [1], { queue });
    bench.launch(setter, [1], { queue });
    driver.finish(queue);
    expect(bench.read(flag, Int32Array)).toEqual([1]);
  });

  test("any graph of commands ends, each after those it waits for", () => {
    const step = fc.record({
      queue: fc.nat(2),
      kind: fc.constantFrom("fill", "native", "marker", "barrier", "user"),
      waits: fc.array(fc.nat(), { maxLength: 2 }),
    });
    const buffer = bench.buffer(1);
    const property = fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const queues = [bench.newQueue(), bench.newQueue(), bench.newQueue(OUT_OF_ORDER)];
      const events = [];
      const ended = [];
      const edges = [];
      const users = [];
      steps.forEach(({ queue, kind, waits }, index) => {
        const awaited = index === 0 || kind === "user" ? [] : waits.map((wait) => wait % index);
        const list = awaited.map((earlier) => events[earlier]);
        const event = {
          fill: () => bench.poke(queues[queue], buffer, 0, list),
          native: () => native(queues[queue], () => {}, list),
          marker: () => driver.enqueueMarkerWithWaitList(queues[queue], list, true),
          barrier: () => driver.enqueueBarrierWithWaitList(queues[queue], list, true),
          user: () => users[users.push(gate()) - 1],
        }[kind]();
        events.push(event);
        driver.setEventCallback(event, cl.CL_COMPLETE, () => ended.push(index));
        const isFence = (kind === "marker" || kind === "barrier") && list.length === 0;
        steps.slice(0, index).forEach((other, earlier) => {
          const sharesQueue = other.queue === queue && other.kind !== "user" && kind !== "user";
          const isOrdered = sharesQueue && (queue < 2 || isFence || other.kind === "barrier");
          if (isOrdered || awaited.includes(earlier)) edges.push([earlier, index]);
        });
      });
      users.reverse().forEach(open);
      queues.forEach(driver.finish);
      expect(ended.length).toBe(steps.length);
      expect(edges.filter(([from, to]) => ended.indexOf(from) > ended.indexOf(to))).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  test.each([0, OUT_OF_ORDER])("a very long chain needs no deep stack, with flags %i", (flags) => {
    const [queue, first] = [bench.newQueue(flags), gate()];
    let last = first;
    for (let link = 0; link < 50_000; link++) {
      last = driver.enqueueMarkerWithWaitList(queue, link % 2 ? [] : [last], true);
    }
    open(first);
    expect(bench.status(last)).toBe(cl.CL_COMPLETE);
  });
});

describe("failures", () => {
  test("pass along wait lists, and not along the queue", () => {
    const [queue, buffer, first] = [bench.newQueue(), bench.buffer(Uint8Array.of(0)), gate()];
    const direct = bench.poke(queue, buffer, 1, [first]);
    const unrelated = bench.poke(queue, buffer, 2);
    const indirect = bench.poke(queue, buffer, 3, [direct]);
    driver.setUserEventStatus(first, -42);
    expectCode(WAIT_FAILED, () => driver.waitForEvents([indirect]), /-42/);
    const statuses = [first, direct, unrelated, indirect].map((event) => bench.status(event));
    expect(statuses).toEqual([-42, WAIT_FAILED, cl.CL_COMPLETE, WAIT_FAILED]);
    expect(bench.read(buffer, Uint8Array, queue)).toEqual([2]);
  });

  test("of a command without an event are told once, by the next event or by finish", () => {
    const [queue, buffer] = [bench.newQueue(), bench.buffer(Uint8Array.of(5))];
    failures.length = 0;
    native(queue, fail, [], false);
    expectCode(WAIT_FAILED, () => bench.read(buffer, Uint8Array, queue), /out of luck/);
    native(queue, fail, [], false);
    expectCode(cl.CL_OUT_OF_RESOURCES, () => driver.finish(queue), /out of luck/);
    expect(bench.read(buffer, Uint8Array, queue)).toEqual([5]);
    expect(failures.length).toBe(2);
  });

  test("reach the context's callback", () => {
    const messages = [];
    const own = driver.createContext(null, [bench.device], (message) => messages.push(message));
    native(driver.createCommandQueue(own, bench.device, 0), fail);
    expect(messages).toEqual([expect.stringContaining("out of luck")]);
  });

  test("a cancelled launch stops, and the queue goes on", async () => {
    const [queue, count] = [bench.newQueue(), bench.buffer(Int32Array.of(0))];
    const source = "kernel void k(global int *n) { atomic_or(n, get_group_id(0) == 0); }";
    const endless = bench.launch(bench.kernel(source, count), [2 ** 50], { queue, local: [64] });
    const blocked = bench.poke(queue, count, 8, [gate()]);
    const after = bench.poke(queue, count, 9);
    while (bench.status(endless) !== cl.CL_RUNNING) await new Promise(setImmediate);
    driver.extras.cancel(blocked);
    driver.extras.cancel(endless);
    await expect(driver.waitForEventsAsync([endless])).rejects.toThrow(/cancelled/);
    await driver.waitForEventsAsync([after]);
    expect(driver.extras.eventFailure(blocked).reason).toMatch(/cancelled/);
    expect(bench.read(count, Int32Array)).toEqual([9]);
  });
});

describe("events", () => {
  test("call back in the order of the statuses, also when registered late", () => {
    const [first, seen] = [gate(), []];
    const event = bench.poke(bench.queue, bench.buffer(1), 1, [first]);
    for (const status of [cl.CL_COMPLETE, cl.CL_RUNNING, cl.CL_SUBMITTED]) {
      driver.setEventCallback(event, status, (reached) => seen.push(reached));
    }
    expect(seen).toEqual([]);
    open(first);
    driver.waitForEvents([event]);
    driver.setEventCallback(event, cl.CL_RUNNING, (reached) => seen.push(reached));
    expect(seen).toEqual([cl.CL_SUBMITTED, cl.CL_RUNNING, cl.CL_COMPLETE, cl.CL_RUNNING]);
  });

  test("give a callback their error, and let it call the API", () => {
    const [first, seen] = [gate(), []];
    driver.setEventCallback(first, cl.CL_COMPLETE, (status) => {
      seen.push(status, bench.status(first), ...bench.read(bench.buffer(Uint8Array.of(6))));
    });
    driver.setUserEventStatus(first, -3);
    expect(seen).toEqual([-3, -3, 6]);
    expectCode(cl.CL_INVALID_OPERATION, () => open(first));
  });

  test("of a wait list must be valid and of the queue's context", () => {
    const marker = (list) => () => driver.enqueueMarkerWithWaitList(bench.queue, list, false);
    const foreign = driver.createUserEvent(driver.createContext(null, [bench.device]));
    expectCode(cl.CL_INVALID_EVENT_WAIT_LIST, marker(null));
    expectCode(cl.CL_INVALID_EVENT_WAIT_LIST, marker([context]));
    expectCode(cl.CL_INVALID_CONTEXT, marker([foreign]));
    expectCode(cl.CL_INVALID_CONTEXT, () => driver.waitForEvents([gate(), foreign]));
  });

  test("are timed by the device's clock, in a profiled queue only", () => {
    const times = (event) =>
      ["QUEUED", "SUBMIT", "START", "END", "COMPLETE"].map((name) =>
        asSize(driver.getEventProfilingInfo(event, cl[`CL_PROFILING_COMMAND_${name}`])),
      );
    const now = () => Number(driver.getHostTimer(bench.device, true)[0]);
    const [queue, first, before] = [bench.newQueue(cl.CL_QUEUE_PROFILING_ENABLE), gate(), now()];
    const event = bench.poke(queue, bench.buffer(1), 1, [first]);
    expectCode(cl.CL_PROFILING_INFO_NOT_AVAILABLE, () => times(event), /not completed/);
    open(first);
    driver.finish(queue);
    const sequence = [before, ...times(event), now()];
    expect(sequence).toEqual(sequence.toSorted((a, b) => a - b));
    expectCode(cl.CL_PROFILING_INFO_NOT_AVAILABLE, () => times(first));
  });
});

describe("on the host", () => {
  test("a native kernel gets addresses, and its promise holds up the queue", async () => {
    const [queue, parent] = [bench.newQueue(), bench.buffer(256)];
    const child = driver.createSubBuffer(parent, 0, cl.CL_BUFFER_CREATE_TYPE_REGION, [128, 1]);
    const seen = [];
    const run = async (args) => {
      await new Promise(setImmediate);
      const [first, second] = new BigUint64Array(args.buffer, 0, 2);
      seen.push(second - first, args[16]);
    };
    const args = new Uint8Array(17).fill(4);
    driver.enqueueNativeKernel(queue, run, args, 17, [parent, child], [0, 8], [], false);
    args.fill(0);
    await driver.waitForEventsAsync([native(queue, () => void seen.push("next"))]);
    expect(seen).toEqual([128n, 4, "next"]);
  });

  test("a queue that runs on the calling thread is done when the call returns", () => {
    const queue = bench.newQueue(cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    const out = bench.buffer(Uint8Array.of(0));
    bench.launch(bench.kernel("kernel void k(global char *o) { *o = 5; }", out), [1], { queue });
    expect(driver.extras.viewBuffer(out)[0]).toBe(5);
  });
});
