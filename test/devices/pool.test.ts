import { closeSync, openSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Outcome } from "../../src/devices/device.js";
import { describeUnless, lackOfNative } from "../support/needs.js";
import { type Backend, backends, launch, openTestDevice, outcomeOf, until } from "./support.js";

function testPool(backend: Backend, threads: number) {
  const { device, load, words, run } = backend.open(threads);
  const [mix, gate] = [load("mix"), load("gate")];

  test.each([1, 2, 63, 30_001])("each of %i tiles runs once", (tiles) => {
    const { memory, values } = words(tiles + 1);
    expect(run(launch(mix, tiles, memory, 7)).error).toBeUndefined();
    expect(values).toEqual(new BigUint64Array(tiles + 1).fill(7n, 0, tiles));
  });

  test("streams keep their order under any mixture of launches and ways to wait", async () => {
    const step = fc.record({
      stream: fc.nat(3),
      tiles: fc.constantFrom(1, 2, 9, 300, 2000),
      repeats: fc.constantFrom(1, 1, 20),
      after: fc.constantFrom("none", "none", "poll", "wait", "assist", "sleep", "turn", "rest"),
    });
    const property = fc.asyncProperty(fc.array(step, { minLength: 30 }), async (steps) => {
      const last = device.subDevice(threads - 1, 1);
      const streams = [device, device, device.subDevice(0, 1), last].map((owner) => ({
        stream: owner.createStream(),
        ...words(2000),
        expected: new BigUint64Array(2000),
        submitted: 0,
        outcomes: [] as [number, Outcome][],
      }));
      for (const { stream: index, tiles, repeats, after } of steps) {
        const state = streams[index];
        for (let i = 0; i < repeats; i++) {
          const value = state.submitted++;
          state.stream.submit(launch(mix, tiles, state.memory, value), (outcome) => {
            state.outcomes.push([value, outcome]);
          });
          const { expected } = state;
          for (let t = 0; t < tiles; t++) expected[t] = expected[t] * 31n + BigInt(value);
        }
        if (after === "poll" || after === "wait") device[after]();
        if (after === "assist" && "assist" in device) device.assist();
        if (after === "sleep") device.nap(1);
        if (after === "turn") await new Promise(setImmediate);
        if (after === "rest") await new Promise((resolve) => setTimeout(resolve, 3));
      }
      await until(() => streams.every((state) => state.outcomes.length === state.submitted));
      for (const { values, expected, outcomes, memory } of streams) {
        expect(values.join()).toBe(expected.join());
        expect(outcomes.every(([value, { error }], i) => value === i && !error)).toBe(true);
        const times = outcomes.flatMap(([, { startTime, endTime }]) => [startTime, endTime]);
        expect(times.every((time, i) => i === 0 || times[i - 1] <= time)).toBe(true);
        memory.release();
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("queued commands run while JavaScript does not call the device", () => {
    const { memory, values } = words(1);
    const stream = device.createStream();
    for (let i = 0; i < 20; i++) run(launch(mix, 1, memory, 0), stream);
    stream.submit(launch(mix, 1, memory, 1), () => {});
    stream.submit(launch(mix, 1, memory, 2), () => {});
    while (Atomics.load(values, 0) !== 33n);
    expect(run({ kind: "marker" }, stream).error).toBeUndefined();
  });

  test("as many tiles run at once as there are threads", async () => {
    const { memory, values } = words(2);
    const done = outcomeOf(device.createStream(), launch(gate, 50, memory));
    await until(() => values[0] >= threads);
    await new Promise((resolve) => setTimeout(resolve, 10));
    expect(values[0]).toBe(BigInt(threads));
    Atomics.store(values, 1, 1n);
    await done;
    expect(values[0]).toBe(50n);
  });

  test("cancelling stops a launch between work-groups, and later commands still run", async () => {
    const [{ memory, values }, later] = [words(2), words(1)];
    const stream = device.createStream();
    const outcomes: Outcome[] = [];
    const running = stream.submit(launch(gate, 2 ** 40, memory), (o) => outcomes.push(o));
    const queued = stream.submit(launch(mix, 1, later.memory, 1), (o) => outcomes.push(o));
    stream.submit(launch(mix, 1, later.memory, 2), (o) => outcomes.push(o));
    await until(() => values[0] > 0);
    expect([running.hasStarted(), queued.hasStarted()]).toEqual([true, false]);
    running.cancel();
    queued.cancel();
    Atomics.store(values, 1, 1n);
    await until(() => outcomes.length === 3);
    expect(outcomes.map(({ error }) => error?.kind)).toEqual(["cancelled", "cancelled", undefined]);
    expect(values[0]).toBeLessThanOrEqual(threads);
    expect(later.values[0]).toBe(2n);
  });

  test("an endless launch does not starve another stream", () => {
    let ended: Outcome | undefined;
    const empty = load("empty");
    run(launch(empty, 1));
    const endless = device.createStream().submit(launch(empty, 2 ** 52), (outcome) => {
      ended = outcome;
    });
    const { memory, values } = words(1);
    run(launch(mix, 1, memory, 5));
    expect([values[0], ended]).toEqual([5n, undefined]);
    endless.cancel();
    device.wait();
    expect(ended?.error?.kind).toBe("cancelled");
  });

  if (backend.name !== "native") return;

  test("large stack frames and scratch memory work on every thread", () => {
    const { memory, values } = words(16);
    const command = { ...launch(load("roomy"), 16, memory, 2 ** 20), localArgumentBytes: 2 ** 20 };
    expect(run(command).error).toBeUndefined();
    expect(run({ ...command, onCallingThread: true }).error).toBeUndefined();
    expect(values.every((scratch) => scratch !== 0n && scratch % 128n === 0n)).toBe(true);
    expect(run({ ...command, localArgumentBytes: 2 ** 50 }).error?.kind).toBe("allocation");
    expect(run(command).error).toBeUndefined();
  });

  test.each([false, true])("subnormals flush only in a kernel that asks", (onCallingThread) => {
    const halved = (flushSubnormals: boolean) => {
      const { memory, values } = words(500);
      values.fill(4n);
      run({ ...launch(load("halve", { flushSubnormals }), 500, memory), onCallingThread });
      return new Set(values);
    };
    expect(halved(true)).toEqual(new Set([0n]));
    expect(halved(false)).toEqual(new Set([2n]));
    expect(Number.MIN_VALUE * threads).toBeGreaterThan(0);
  });
}

function testStreams(backend: Backend) {
  const { device, load, words, run } = backend.open(3);
  const [mix, gate] = [load("mix"), load("gate")];

  test("a blocking wait hears of one stream while another is stuck in a tile", async () => {
    const [stuck, other] = [words(2), words(1)];
    await Promise.all([gate, mix].map(({ kernel }) => kernel.precompile(launch(mix, 1).range)));
    device.createStream().submit(launch(gate, 1, stuck.memory), () => {});
    run(launch(mix, 1, other.memory, 4));
    expect(other.values[0]).toBe(4n);
    Atomics.store(stuck.values, 1, 1n);
    device.wait();
  });

  test("a sub-device runs as many tiles at once as it has units", async () => {
    const { memory, values } = words(2);
    const done = outcomeOf(device.subDevice(1, 2).createStream(), launch(gate, 50, memory));
    await until(() => values[0] >= 2);
    await new Promise((resolve) => setTimeout(resolve, 10));
    expect(values[0]).toBe(2n);
    Atomics.store(values, 1, 1n);
    await done;
  });

  test("a launch for the calling thread keeps its place, and runs from the event loop too", async () => {
    const { memory, values } = words(1);
    const stream = device.createStream();
    const commands = [1, 2, 3].map((n) => ({
      ...launch(mix, 1, memory, n),
      onCallingThread: n === 2,
    }));
    await Promise.all(commands.map((command) => outcomeOf(stream, command)));
    expect(values[0]).toBe((31n + 2n) * 31n + 3n);
  });

  test("more streams than the pool has queues all finish", async () => {
    const buffers = Array.from({ length: 700 }, () => words(1));
    await Promise.all(
      buffers.map(({ memory }, i) => outcomeOf(device.createStream(), launch(mix, 1, memory, i))),
    );
    expect(buffers.map(({ values }) => Number(values[0]))).toEqual(buffers.map((_, i) => i));
  });

  test("observers are not called from submit, and may wait or throw", () => {
    const stream = device.createStream();
    const seen: string[] = [];
    stream.submit({ kind: "marker" }, () => {
      seen.push("first");
      device.wait();
      throw new Error("from an observer");
    });
    device.createStream().submit({ kind: "marker" }, () => seen.push("second"));
    expect(seen).toEqual([]);
    expect(() => device.wait()).toThrow("from an observer");
    expect(seen).toEqual(["first", "second"]);
    device.wait();
    expect(run({ kind: "marker" }, stream).error).toBeUndefined();
  });

  test("times are on the device's clock", () => {
    const before = device.now();
    const { startTime, endTime } = run(launch(mix, 100, words(100).memory));
    expect([before < startTime, startTime < endTime, endTime < device.now()]).toEqual([
      true,
      true,
      true,
    ]);
  });

  test("an empty range completes without running", () => {
    expect(run(launch(gate, 0)).error).toBeUndefined();
  });
}

for (const backend of backends) {
  const { name, lack } = backend;
  for (const threads of [1, 2, 5]) {
    describeUnless(lack(), `${name}, with ${threads} threads`, () => testPool(backend, threads));
  }
  describeUnless(lack(), `${name} streams`, () => testStreams(backend));
}

describeUnless(lackOfNative(), "the native device", () => {
  const { device, load, words, run } = openTestDevice({ WEFTCL_THREADS: "3" });
  const thread = load("thread");

  test("sub-devices and the calling thread each keep to their own thread", () => {
    const { memory, values } = words(5000);
    const threadsOf = (owner: typeof device, onCallingThread: boolean) => {
      run({ ...launch(thread, 5000, memory), onCallingThread }, owner.createStream());
      return [...new Set(values)];
    };
    const used = [
      ...threadsOf(device.subDevice(1, 1), false),
      ...threadsOf(device.subDevice(2, 1), false),
      ...threadsOf(device.subDevice(2, 1), true),
    ];
    expect([used.length, new Set(used).size]).toEqual([3, 3]);
  });

  test("sleep ends for a readable descriptor, and for a completion", () => {
    const { memory, values } = words(2);
    const gate = load("gate");
    let isDone = false;
    device.createStream().submit(launch(gate, 1, memory), () => {
      isDone = true;
    });
    const readable = openSync(import.meta.filename, "r");
    device.sleep(readable);
    closeSync(readable);
    device.poll();
    expect(isDone).toBe(false);
    Atomics.store(values, 1, 1n);
    for (; !isDone; device.poll()) device.sleep(-1);
    expect(values[0]).toBe(1n);
  });
});
