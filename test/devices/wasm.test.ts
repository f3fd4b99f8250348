/** What only the WebAssembly device promises. The tests of both back ends are in the other files. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { buildSync } from "esbuild";
import { afterAll, describe, expect, test } from "vitest";
import type { Command, DeviceMemory, Outcome } from "../../src/devices/device.js";
import { RING_RECORDS } from "../../src/devices/wasm/control-layout.js";
import type { WorkerListener } from "../../src/devices/wasm/host.js";
import { nodeHost } from "../../src/devices/wasm/node-host.js";
import { launch, openWasmTestDevice, outcomeOf, until } from "./support.js";

const FIRST_FLAGS = cachedDataVersionTag();
const MIB = 2 ** 20;
const FAR_STORE = "data[value] = 1;";
const ENDLESS = "for (;;) atom_inc(data);";

const whole = <Memory>(memory: Memory) => ({ memory, offset: 0, rowPitch: 0, slicePitch: 0 });

function readInto(values: BigUint64Array, memory: DeviceMemory): Command {
  const to = whole(new Uint8Array(values.buffer));
  return { kind: "read", from: whole(memory), to, box: [values.byteLength, 1, 1] };
}

describe("with shared memory", () => {
  const { device, load, words, run } = openWasmTestDevice(2);
  const [mix, gate] = [load("mix"), load("gate")];

  test("Workers start only for work that needs them", () => {
    let started = 0;
    const startWorker = (listener: WorkerListener) => {
      started++;
      return nodeHost(1).startWorker(listener);
    };
    const own = openWasmTestDevice(3, { startWorker });
    const { memory, values } = own.words(50_000);
    own.run(launch(own.load("mix"), 100, memory, 1));
    expect([values[99], started]).toEqual([1n, 0]);
    own.run(launch(own.load("for (ulong i = 0; i < value; i++) *data += i;"), 1, memory, 4));
    expect([values[0], started]).toEqual([7n, 1]);
    own.run(launch(own.load("mix"), 50_000, memory, 1));
    expect([values[49_999], started]).toEqual([1n, 3]);
  });

  test.each([1, 100_000])("an access outside the memory fails its launch of %i", (groups) => {
    const { memory, values } = words(1);
    for (const index of [2 ** 28, 2 ** 29, 2 ** 40]) {
      const { error } = run(launch(load(FAR_STORE), groups, memory, index));
      expect(error?.message).toContain("illegal access");
    }
    expect(run(launch(mix, 1, memory, 5)).error).toBeUndefined();
    expect(values[0]).toBe(5n);
  });

  test("a kernel that overwrites all of the memory leaves the device working", () => {
    const own = openWasmTestDevice(2);
    const wipe = own.load("for (ulong i = 1;; i++) data[i] = value;");
    expect(own.run(launch(wipe, 1, undefined, -1 >>> 0)).error?.kind).toBe("resources");
    const { memory, values } = own.words(40_000);
    expect(own.run(launch(own.load("mix"), 40_000, memory, 5)).error).toBeUndefined();
    expect(new Set(values)).toEqual(new Set([5n]));
  });

  test("a fault ends a launch whose other groups would wait for ever", () => {
    const waitOrFault = `
      if (get_group_id(0) == 0) for (;;) atom_inc(data);
      while (atom_add(data, 0) == 0);
      data[value] = 1;`;
    const { error } = run(launch(load(waitOrFault), 2, words(1).memory, 2 ** 28));
    expect(error?.message).toContain("illegal access");
  });

  test("an endless kernel is stopped before it is reported, and buffers survive", async () => {
    const [{ memory, values }, kept] = [words(1), words(40_000)];
    kept.values.fill(1n);
    const stream = device.createStream();
    let atReport: { outcome: Outcome; count: bigint } | undefined;
    const endless = stream.submit(launch(load(ENDLESS), 64, memory), (outcome) => {
      atReport = { outcome, count: values[0] };
    });
    const later = outcomeOf(stream, launch(mix, 40_000, kept.memory, 2));
    await until(() => values[0] > 0);
    endless.cancel();
    expect((await later).error).toBeUndefined();
    expect(atReport).toMatchObject({ outcome: { error: { kind: "cancelled" } }, count: values[0] });
    expect(new Set(kept.values)).toEqual(new Set([33n]));
  });

  test("launches behind a running one need no JavaScript, and any number can wait", () => {
    const [stuck, { memory, values }] = [words(2), words(1)];
    const count = load("*data += 1;");
    const stream = device.createStream();
    stream.submit(launch(gate, 1, stuck.memory), () => {});
    for (let i = 0; i < 3 * RING_RECORDS; i++) stream.submit(launch(count, 1, memory), () => {});
    Atomics.store(stuck.values, 1, 1n);
    while (Atomics.load(values, 0) < RING_RECORDS - 1);
    run({ kind: "marker" }, stream);
    expect(values[0]).toBe(BigInt(3 * RING_RECORDS));
  });

  test("running Workers reach memory that has grown, up to its last gigabyte", () => {
    const fillers = [device.allocate(1500 * MIB), device.allocate(1600 * MIB)];
    const large = device.allocate(64 * MIB);
    expect(large.address).toBeGreaterThan(3 * 2 ** 30);
    const pattern = new Uint8Array(BigUint64Array.of(1n).buffer);
    run({ kind: "fill", pattern, to: whole(large), box: [MIB, 1, 1] });
    run(launch(mix, MIB / 8, large, 2));
    const values = new BigUint64Array(MIB / 8);
    run(readInto(values, large));
    expect(new Set(values)).toEqual(new Set([33n]));
    for (const memory of [...fillers, large]) memory.release();
  });

  test("running out of memory fails the allocation or the launch, and nothing else", () => {
    const small = openWasmTestDevice(2, { memoryBytes: 16 * MIB });
    const first = small.device.allocate(10 * MIB);
    expect(() => small.device.allocate(10 * MIB)).toThrow("out of WebAssembly memory");
    const command = { ...launch(small.load("mix"), 1, first), localArgumentBytes: 3 * MIB };
    expect(small.run(command).error?.kind).toBe("allocation");
    first.release();
    expect(small.run(command).error).toBeUndefined();
    expect(() => first.view(0, 1)).toThrow("released");
  });

  test("compiling with V8's optimizer at once leaves V8's flags as they were", () => {
    nodeHost(1).compile(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0), true);
    expect(cachedDataVersionTag()).toBe(FIRST_FLAGS);
  });

  test("a Worker that fails loses the device, with the reason", async () => {
    const startWorker = ({ onFailure }: WorkerListener) => {
      setImmediate(onFailure, "no threads left");
      return { post() {}, keepAlive() {}, terminate: () => () => true };
    };
    const own = openWasmTestDevice(1, { startWorker });
    const command = launch(own.load("gate"), 1, own.words(2).memory);
    const { error } = await outcomeOf(own.device.createStream(), command);
    expect([error?.kind, own.device.isLost]).toEqual(["lost", true]);
    expect(error?.message).toContain("no threads left");
  });
});

describe("in one Worker with memory of its own", () => {
  const open = () => openWasmTestDevice(1, { sharesMemory: false, canBlock: false });

  test("a write takes its array after an earlier read has filled it", async () => {
    const { device, load } = open();
    const values = BigUint64Array.of(1n, 2n);
    const bytes = new Uint8Array(values.buffer);
    const [first, second] = [device.allocateCopy(bytes) as DeviceMemory, device.allocate(16)];
    const stream = device.createStream();
    const commands: Command[] = [
      launch(load("mix"), 2, first, 5),
      readInto(values, first),
      { kind: "write", from: whole(bytes), to: whole(second), box: [16, 1, 1] },
      launch(load("mix"), 2, second, 1),
      readInto(values, second),
    ];
    const outcomes = commands.map((command) => outcomeOf(stream, command));
    expect(() => device.wait()).toThrow("cannot block");
    expect(() => first.view(0, 1)).toThrow("cross-origin isolated");
    await Promise.all(outcomes);
    expect([...values]).toEqual([36n * 31n + 1n, 67n * 31n + 1n]);
  });

  test("a read into an array that was given away fails, and no other command", async () => {
    const { device } = open();
    const [stream, memory] = [device.createStream(), device.allocate(8)];
    const gone = new BigUint64Array(1);
    const reads = [gone, new BigUint64Array(1)].map((to) =>
      outcomeOf(stream, readInto(to, memory)),
    );
    structuredClone(gone, { transfer: [gone.buffer] });
    const kinds = (await Promise.all(reads)).map(({ error }) => error?.kind);
    expect(kinds).toEqual(["resources", undefined]);
  });

  test("only a kernel that must be stopped by force loses the device", async () => {
    const { device, load } = open();
    const stream = device.createStream();
    const stop = async (command: Command) => {
      let outcome: Outcome | undefined;
      const submission = stream.submit(command, (result) => {
        outcome = result;
      });
      await until(() => submission.hasStarted());
      await new Promise((resolve) => setTimeout(resolve, 200));
      submission.cancel();
      await until(() => outcome !== undefined);
      return outcome?.error?.kind;
    };
    const memory = device.allocate(8);
    expect(await stop(launch(load("empty"), 2 ** 52))).toBe("cancelled");
    const endless = load(ENDLESS);
    await outcomeOf(stream, { kind: "marker" });
    expect(await stop(launch(endless, 1, memory))).toBe("lost");
    expect(() => device.allocate(8)).toThrow("create a new one");
    expect((await outcomeOf(stream, { kind: "marker" })).error?.kind).toBe("lost");
  });
});

describe("the process", () => {
  const folder = mkdtempSync(join(tmpdir(), "weftcl-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, "scenarios.cjs");
  const entryPoints = [join(import.meta.dirname, "wasm-scenarios.ts")];
  buildSync({ entryPoints, bundle: true, platform: "node", outfile });

  test.each([
    ["pending", "reported"],
    ["exitWhileRunning", "exiting"],
  ])("ends cleanly: %s", (scenario, expected) => {
    const options = { encoding: "utf8", timeout: 60_000 } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [outfile, scenario], options);
    expect([status, stdout.trim(), stderr]).toEqual([0, expected, ""]);
  });
});
