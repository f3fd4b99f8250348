import { setTimeout as delay } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { generatePtx } from "../../src/compiler/ptx/generate.js";
import { CudaDevice } from "../../src/devices/cuda/cuda-device.js";
import { type GpuListing, listGpus } from "../../src/devices/cuda/discover.js";
import { Dispatcher } from "../../src/devices/cuda/dispatcher.js";
import { MAX_VARIANTS } from "../../src/devices/cuda/program.js";
import type { Command, Outcome, Stream } from "../../src/devices/device.js";
import { buildModule, type Range } from "../support/interpret.js";
import {
  device,
  download,
  gate,
  kernelOf,
  launch,
  onGpu,
  outcomesOf,
  read,
  run,
  upload,
  write,
} from "./cuda-support.js";

const MIX = "kernel void test(global uint *x, ulong k) { x[0] = x[0] * 31 + (uint)k; }";

function outcomeOf(stream: Stream, command: Command) {
  return new Promise<Outcome>((resolve) => stream.submit(command, resolve));
}

function wordsOf(bytes: Uint8Array) {
  return [...new Uint32Array(bytes.buffer)];
}

test("a driver that is too old is refused with both versions", () => {
  const listing = { device: 0, driverVersion: 11_040 } as GpuListing;
  const old = new CudaDevice(listing, new Dispatcher(), generatePtx);
  expect(() => old.allocate(4)).toThrow(/too old: it is for CUDA 11\.4, and one for 11\.7/);
});

describe.skipIf(!device)(onGpu("launches"), () => {
  test("thousands of launches keep their order and their own arguments", () => {
    const [kernel, memory] = [kernelOf(MIX), upload(new Uint32Array(1))];
    const keys = Array.from({ length: 3000 }, (_, key) => key);
    run(...keys.map((key) => launch(kernel, 1, [memory, BigInt(key)])));
    const expected = keys.reduce((x, key) => (Math.imul(x, 31) + key) >>> 0);
    expect(wordsOf(download(memory))).toEqual([expected]);
  });

  test("printf finds its strings in the program's data", () => {
    const kernel = kernelOf(
      `kernel void test() { printf("%s %d\\n", "item", (int)get_global_id(0)); }`,
    );
    for (const { printed } of run(launch(kernel, 300), launch(kernel, 300))) {
      const lines = Buffer.from(printed ?? []).toString();
      const expected = Array.from({ length: 300 }, (_, i) => `item ${i}`);
      expect(lines.trim().split("\n").sort()).toEqual(expected.sort());
    }
  });

  test("pointers within the program's data are made for its address", () => {
    const kernel = kernelOf(`
      constant int table[] = {5, 6, 7};
      constant int *constant ends[] = {&table[2], &table[0]};
      kernel void test(global int *out) { out[get_global_id(0)] = *ends[get_global_id(0)]; }`);
    const out = device.allocate(8);
    run(launch(kernel, 2, [out]));
    expect(wordsOf(download(out))).toEqual([7, 5]);
  });

  test("the largest group has all the local memory that the device claims", () => {
    const { localMemoryBytes, maxWorkGroupSize: items } = device.description;
    const count = (localMemoryBytes - 4) / 4;
    const kernel = kernelOf(`
      kernel void test(global uint *out, local uint *all) {
        local uint sum;
        sum = 0;
        for (int i = get_local_id(0); i < ${count}; i += ${items}) all[${count - 1} - i] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_local_id(0); i < ${count}; i += ${items}) atomic_add(&sum, all[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = sum;
      }`);
    const out = device.allocate(4);
    run(launch(kernel, { global: [items], local: [items] }, [out, 0n], 4 * count));
    expect(wordsOf(download(out))).toEqual([(count * (count - 1)) / 2]);
  });

  test("a range past the limits of one grid runs each group once", () => {
    const kernel = kernelOf(`
      kernel void test(global uint *out) { out[get_group_id(1) + get_group_id(2)] += 1; }`);
    const out = upload(new Uint32Array(140_000));
    run(
      launch(kernel, { global: [1, 140_000], local: [1, 1] }, [out]),
      launch(kernel, { global: [1, 1, 140_000], local: [1, 1, 1] }, [out]),
    );
    expect([...new Set(wordsOf(download(out)))]).toEqual([2]);
  });

  test("variants are bounded, and only distinct allocations count as distinct", () => {
    const distinct: boolean[] = [];
    const counting = new CudaDevice(listGpus()[0], new Dispatcher(), (module, kernel, variant) => {
      distinct.push(variant.distinctBuffers);
      return generatePtx(module, kernel, variant);
    });
    const source = "kernel void test(global uint *a, global uint *b) { *a = get_local_size(0); }";
    const kernel = counting.loadProgram(buildModule(source)).kernel("test");
    const [a, b, stream] = [
      counting.allocate(256),
      counting.allocate(256),
      counting.createStream(),
    ];
    const sizes = Array.from({ length: 2 * MAX_VARIANTS }, (_, i) => i + 1);
    const results = sizes.map((size) => {
      const result = new Uint32Array(1);
      const second = size === 2 ? a.address + 128n : b;
      stream.submit(launch(kernel, { global: [size], local: [size] }, [a, second]), () => {});
      stream.submit(read(a, result), () => {});
      while (result[0] === 0) counting.wait();
      return result[0];
    });
    expect(results).toEqual(sizes);
    expect(distinct.slice(0, 3)).toEqual([true, false, true]);
    expect(distinct.length).toBe(MAX_VARIANTS + 1);
  });

  test("a launch that differs from the last in one thing is planned anew", () => {
    const kernel = kernelOf(`kernel void test(global uint *x) {
      x[get_global_id(0)] = 1000 * get_work_dim() + 100 * get_local_size(0) + get_global_size(0);
    }`);
    const wordsAfter = (range: Range) => {
      const out = upload(new Uint32Array(5));
      run(launch(kernel, range, [out]));
      return wordsOf(download(out));
    };
    expect(wordsAfter({ global: [2], local: [2] })).toEqual([1202, 1202, 0, 0, 0]);
    expect(wordsAfter({ global: [2], local: [1] })).toEqual([1102, 1102, 0, 0, 0]);
    expect(wordsAfter({ global: [3], local: [1] })).toEqual([1103, 1103, 1103, 0, 0]);
    expect(wordsAfter({ global: [3], local: [1], offset: [2] })).toEqual([0, 0, 1103, 1103, 1103]);
    expect(wordsAfter({ global: [3, 1], local: [1, 1], offset: [2, 0] })[2]).toBe(2103);
  });

  test("profiled commands follow each other, within the time that the host saw", () => {
    const [kernel, memory] = [kernelOf(MIX), device.allocate(2 ** 23)];
    const step = launch(kernel, 1, [memory, 1n]);
    const commands = [step, write(memory, new Uint8Array(2 ** 23)), step, step];
    const before = device.now();
    const outcomes = outcomesOf(commands, device.createStream(true));
    const times = [before, ...outcomes.flatMap((o) => [o.startTime, o.endTime]), device.now()];
    expect([...times].sort((a, b) => Number(a - b))).toEqual(times);
    expect(outcomes.every(({ startTime, endTime }) => startTime < endTime)).toBe(true);
  });
});

describe.skipIf(!device)(onGpu("streams"), () => {
  test("copies, releases and timers go on while another stream's kernel runs", async () => {
    const { command, open } = gate();
    const [memory, spare] = [upload(new Uint32Array(2 ** 20)), device.allocate(2 ** 24)];
    const [stream, other] = [device.createStream(), device.createStream()];
    let hasEnded = false;
    const ended = outcomeOf(stream, command).then(() => {
      hasEnded = true;
    });
    const back = new Uint32Array(2);
    spare.release();
    await delay(5);
    outcomeOf(other, write(memory, Uint32Array.of(3, 4)));
    await outcomeOf(other, read(memory, back));
    expect([...back, hasEnded]).toEqual([3, 4, false]);
    open();
    await ended;
  });

  test("a command that the driver does not yet have is skipped when cancelled", () => {
    const { command, open } = gate();
    const [memory, stream] = [upload(Uint32Array.of(1)), device.createStream()];
    const between = new Uint32Array(1);
    const target = upload(Uint32Array.of(9));
    const kinds: (string | undefined)[] = [];
    const [running, , held] = [command, read(memory, between), write(target, between)].map((each) =>
      stream.submit(each, ({ error }) => kinds.push(error?.kind)),
    );
    expect([running.hasStarted(), held.hasStarted()]).toEqual([true, false]);
    held.cancel();
    open();
    while (kinds.length < 3) {
      device.sleep(-1);
      device.poll();
    }
    expect(kinds).toEqual([undefined, undefined, "cancelled"]);
    expect(wordsOf(download(target))).toEqual([9]);
  });
});

describe.skipIf(!device)(onGpu("failures"), () => {
  test("memory past the limit, or past what is free, is refused with a reason", () => {
    const { maxAllocationBytes } = device.description;
    expect(() => device.allocate(maxAllocationBytes + 1)).toThrow(/allows at most/);
    const held: { release(): void }[] = [];
    expect(() => {
      for (let i = 0; i < 3; i++) held.push(device.allocate(maxAllocationBytes));
    }).toThrow(/cannot allocate \d+ bytes on the GPU: out of memory/);
    for (const memory of held) memory.release();
    expect(wordsOf(download(upload(Uint32Array.of(7))))).toEqual([7]);
  });

  test("code that is too new for the driver fails its launch with the driver's reason", async () => {
    const future = new CudaDevice(listGpus()[0], new Dispatcher(), (...args) => ({
      ptx: generatePtx(...args).ptx.replace(/\.version \S+/, ".version 99.0"),
    }));
    const kernel = future.loadProgram(buildModule("kernel void test() {}")).kernel("test");
    const stream = future.createStream();
    const { error } = await outcomeOf(stream, launch(kernel, 1));
    expect(error?.kind).toBe("compilation");
    expect(error?.message).toMatch(/Unsupported \.version 99\.0/);
    expect((await outcomeOf(stream, { kind: "marker" })).error).toBe(undefined);
  });

  // It comes last, since the process then has no GPU.
  test("an illegal access loses the GPU, with a reason", async () => {
    const kernel = kernelOf(`
      kernel void test(volatile global int *open, global int *out) { while (!*open); *out = 1; }`);
    const [flag, memory] = [device.allocateHost(4), device.allocate(4)];
    flag.view(0, 4).fill(0);
    const stream = device.createStream(true);
    const outcomes = [launch(kernel, 1, [flag, 16n]), read(memory, new Uint8Array(4))].map(
      (command) => outcomeOf(stream, command),
    );
    await delay(5);
    flag.view(0, 4).fill(1);
    outcomes.push(outcomes[1].then(() => outcomeOf(stream, { kind: "marker" })));
    for (const { error } of await Promise.all(outcomes)) {
      expect(error?.kind).toBe("lost");
      expect(error?.message).toMatch(/illegal memory access/);
    }
    expect(() => device.allocate(4)).toThrow(/the GPU is lost/);
    for (const each of [memory, flag, stream]) each.release();
  });
});
