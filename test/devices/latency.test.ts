import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openCpuDevice } from "../../src/devices/cpu/index.js";
import type { LaunchCommand, Stream } from "../../src/devices/device.js";
import { buildModule } from "../support/interpret.js";
import { describeUnless, lackOfNative } from "../support/needs.js";
import { launch, openTestDevice } from "./support.js";

describeUnless(lackOfNative(), "the native device", () => {
  const { device, load, words, run } = openTestDevice();

  /** Launches as the runtime does, and tells whether it ran at once. */
  function offer(stream: Stream, command: LaunchCommand) {
    if (stream.runAtOnce?.(command)) return true;
    expect(run(command, stream).error).toBeUndefined();
    return false;
  }

  test("tiny launches come to run at once, each with its own range and arguments", () => {
    const [mix, stream, { memory, values }] = [load("mix"), device.createStream(), words(3)];
    const expected = new BigUint64Array(3);
    for (let value = 0, atOnce = 0; atOnce < 50; value++) {
      const tiles = value % 5 < 3 ? 3 : 2;
      if (offer(stream, launch(mix, tiles, memory, value))) atOnce++;
      for (let t = 0; t < tiles; t++) expected[t] = expected[t] * 31n + BigInt(value);
    }
    expect(values).toEqual(expected);
  });

  test("a tiny launch flushes subnormals, and leaves the thread's mode as it was", () => {
    const [halve, stream] = [load("halve", { flushSubnormals: true }), device.createStream()];
    const { memory, values } = words(1);
    do values[0] = 8n;
    while (!offer(stream, launch(halve, 1, memory)));
    expect(values[0]).toBe(0n);
    expect(new Float64Array(BigUint64Array.of(8n).buffer)[0] / 2).toBeGreaterThan(0);
  });

  test("a launch that grows, or lacks scratch memory, goes to the pool", () => {
    const [empty, stream] = [load("empty"), device.createStream()];
    while (!offer(stream, launch(empty, 1)));
    expect(stream.runAtOnce?.(launch(empty, 2 ** 24))).toBe(false);
    const greedy = { ...launch(empty, 1), localArgumentBytes: 2 ** 52 };
    expect(stream.runAtOnce?.(greedy)).toBe(false);
    expect(run(greedy, stream).error?.kind).toBe("allocation");
  });

  test.each(["while (value--) *data += 3;", 'if (value) printf("!");'])(
    "a kernel with `%s` never runs at once",
    (body) => {
      const module = buildModule(`kernel void empty(global int *data, ulong value) { ${body} }`);
      const kernel = device.loadProgram(module, body).kernel("empty");
      const stream = device.createStream();
      for (let i = 0; i < 100; i++) expect(offer(stream, launch({ kernel }, 1))).toBe(false);
    },
  );

  test("a rehearsal compiles its samples, and keeps none of their code", () => {
    const folder = mkdtempSync(join(tmpdir(), "weftcl-rehearsal-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    vi.stubEnv("WEFTCL_CACHE_DIR", folder);
    const steps = openCpuDevice().rehearse();
    vi.unstubAllEnvs();
    let count = 0;
    while (!steps.next().done) count++;
    expect(count).toBeGreaterThan(10);
    // The pool's own code may be there.
    expect(readdirSync(folder).length).toBeLessThanOrEqual(1);
  });
});
