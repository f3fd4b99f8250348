import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { DiskCache, digest } from "../../src/devices/cpu/cache.js";
import { identifyFiles } from "../../src/devices/cpu/compiler-identity.js";
import { Compilation } from "../../src/devices/cpu/llvm/compilation.js";
import { llvmInstallation } from "../../src/devices/cpu/llvm/library.js";
import { poolSource } from "../../src/devices/cpu/pool/code.js";
import { levelTarget } from "../../src/devices/cpu/targets.js";
import { emitAssembly } from "../../src/devices/cpu/toolchain.js";
import { MAX_QUICK_BACKLOG } from "../../src/devices/tiered-code.js";
import { MAX_VARIANTS } from "../../src/devices/tiered-kernel.js";
import { describeUnless, lackOfNative } from "../support/needs.js";
import { launch, openTestDevice, outcomeOf, until } from "./support.js";

const root = fs.mkdtempSync(join(tmpdir(), "weftcl-"));
const newFolder = () => fs.mkdtempSync(join(root, "cache-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

describeUnless(lackOfNative(), "code", () => {
  test.each([
    ["stray", /getpid/],
    ["unparsable", /expected type/],
    ["invalid", /does not dominate/],
  ] as const)("%s code fails its launch and no other command", async (name, message) => {
    const { device, load, run } = openTestDevice();
    const stream = device.createStream();
    const { error } = run(launch(load(name), 1), stream);
    expect([error?.kind, error?.message]).toEqual(["compilation", expect.stringMatching(message)]);
    await expect(load(name).kernel.precompile()).rejects.toThrow(message);
    expect(run(launch(load("empty"), 1), stream).error).toBeUndefined();
  });

  test("variants are bounded, and the general one stands behind them", () => {
    const { generated, load, run } = openTestDevice();
    const empty = load("empty");
    for (let round = 0; round < 2; round++) {
      for (let size = 1; size < 2 * MAX_VARIANTS; size++) run(launch(empty, 1, undefined, 0, size));
    }
    expect(new Set(generated).size).toBe(MAX_VARIANTS + 1);
    expect(generated.slice(MAX_VARIANTS)).toEqual(["empty general"]);
  });

  test("a deep queue of launches asks for the full code before any has run", () => {
    const { device, efforts, load, run } = openTestDevice();
    const [empty, stream] = [load("empty"), device.createStream()];
    for (let count = 0; count < MAX_QUICK_BACKLOG; count++)
      stream.submit(launch(empty, 1), () => {});
    expect(efforts).toEqual(["draft"]);
    expect(run(launch(empty, 1), stream).error).toBeUndefined();
    expect(efforts).toEqual(["draft", "full"]);
  });

  test.each([
    ["effort", 1, 1n],
    ["mix", 0, 0n],
  ] as const)("the full code of '%s' takes %i more runs of LLVM", async (name, runs, value) => {
    const { load, run, words } = openTestDevice();
    const [loaded, { memory, values }] = [load(name), words(1)];
    run(launch(loaded, 1, memory));
    const compile = vi.spyOn(Compilation.prototype, "encode");
    await loaded.kernel.precompile(launch(loaded, 1).range);
    expect(compile).toHaveBeenCalledTimes(runs);
    compile.mockRestore();
    expect([run(launch(loaded, 1, memory)).error, values[0]]).toEqual([undefined, value]);
  });

  test("the full code of a hot kernel is made once its launch is under way", async () => {
    const { device, efforts, load, words } = openTestDevice();
    const [gate, stream, { memory, values }] = [load("gate"), device.createStream(), words(2)];
    while (!efforts.includes("full")) {
      values.fill(0n);
      const outcome = outcomeOf(stream, launch(gate, 1, memory));
      const atSubmission = [...efforts];
      await until(() => values[0] === 1n);
      await new Promise((resolve) => setTimeout(resolve, 10));
      values[1] = 1n;
      expect([(await outcome).error, atSubmission]).toEqual([undefined, ["draft"]]);
    }
  });

  test("after compiling ahead, the first launch makes no code", async () => {
    const { generated, load, run } = openTestDevice();
    const [forAny, forOne] = [load("empty"), load("empty")];
    await Promise.all([
      forAny.kernel.precompile(),
      forOne.kernel.precompile(launch(forOne, 1).range),
    ]);
    run(launch(forAny, 1));
    run(launch(forOne, 1));
    expect(generated).toEqual(["empty general", "empty 1,1,1"]);
  });

  test("a program can be released while a cancelled launch's code is being made", () => {
    const { device, load, run } = openTestDevice();
    const empty = load("empty");
    const errors: unknown[] = [];
    device
      .createStream()
      .submit(launch(empty, 1), ({ error }) => errors.push(error?.kind))
      .cancel();
    device.wait();
    empty.program.release();
    expect(errors).toEqual(["cancelled"]);
    expect(run(launch(load("empty"), 1)).error).toBeUndefined();
  });

  test.runIf(process.platform === "linux")("code is unmapped with its program", () => {
    const { load, run } = openTestDevice();
    const codeBytes = () =>
      [...fs.readFileSync("/proc/self/maps", "utf8").matchAll(/^(\w+)-(\w+) r-xp 0+ 00:00 0 *$/gm)]
        .map(([, start, end]) => Number(`0x${end}`) - Number(`0x${start}`))
        .reduce((sum, bytes) => sum + bytes, 0);
    const programs = Array.from({ length: 20 }, () => load("empty"));
    for (const program of programs) run(launch(program, 1));
    const before = codeBytes();
    for (const { program } of programs) program.release();
    expect(before - codeBytes()).toBeGreaterThanOrEqual(20 * 4096);
  });
});

describeUnless(lackOfNative(), "assembly for any processor", () => {
  const llvm = `
    declare <16 x float> @llvm.fmuladd.v16f32(<16 x float>, <16 x float>, <16 x float>)
    define void @weft_kernel(ptr %data) {
      %x = load <16 x float>, ptr %data
      %y = call <16 x float> @llvm.fmuladd.v16f32(<16 x float> %x, <16 x float> %x, <16 x float> %x)
      store <16 x float> %y, ptr %data
      ret void
    }`;
  const { version } = llvmInstallation();

  test.each([
    ["sse4.2", /\tmulps.*xmm/],
    ["avx2", /vfmadd.*ymm/],
    ["avx512", /vfmadd.*zmm/],
    ["neon", /fmla.*4s/],
  ] as const)("%s", (level, instruction) => {
    const source = { llvm, passes: "early-cse", codegenLevel: 2 } as const;
    expect(emitAssembly(source, levelTarget(level, version))).toMatch(instruction);
  });

  test("the pool's own code, for both architectures", () => {
    expect(emitAssembly(poolSource("aarch64"), levelTarget("neon", version))).toMatch(
      /msr\s+fpcr/i,
    );
    expect(emitAssembly(poolSource("x86_64"), levelTarget("sse4.2", version))).toMatch(/ldmxcsr/);
  });
});

describe("the disk cache", () => {
  const key = (n: number) => digest(`${n}`);
  const bytesIn = (folder: string) =>
    fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(join(folder, name)).size, 0);

  test("a damaged or misplaced entry counts as absent", () => {
    const folder = newFolder();
    const cache = new DiskCache(folder, 10_000);
    cache.write(key(1), Buffer.from("contents"));
    const path = join(folder, fs.readdirSync(folder)[0]);
    const intact = fs.readFileSync(path);
    expect(cache.read(key(1))?.toString()).toBe("contents");
    fs.copyFileSync(path, path.replace(key(1), key(2)));
    expect(cache.read(key(2))).toBeUndefined();
    for (let i = 0; i < intact.length; i++) {
      for (const damaged of [intact.subarray(0, i), intact.with(i, intact[i] ^ 1)]) {
        fs.writeFileSync(path, damaged);
        expect(cache.read(key(1))).toBeUndefined();
      }
    }
  });

  test("eviction keeps to the cap, spares what was used last, and takes only its own files", () => {
    const folder = newFolder();
    fs.writeFileSync(join(folder, "notes.txt"), "");
    const cache = new DiskCache(folder, 10_000);
    for (let n = 0; n < 30; n++) {
      cache.write(key(n), new Uint8Array(1000));
      fs.utimesSync(join(folder, `${key(n)}.weft`), n, n);
      expect(cache.read(key(0))).toBeDefined();
      expect(bytesIn(folder)).toBeLessThanOrEqual(10_000);
    }
    expect([cache.read(key(1)), cache.read(key(29))?.length]).toEqual([undefined, 1000]);
    expect(fs.readdirSync(folder)).toContain("notes.txt");
  });

  test("a folder that cannot be made does no harm", () => {
    const file = join(newFolder(), "file");
    fs.writeFileSync(file, "");
    const cache = new DiskCache(join(file, "cache"), 10_000);
    cache.write(key(1), Buffer.from("contents"));
    expect(cache.read(key(1))).toBeUndefined();
  });

  test("keys tell apart where one part ends", () => {
    expect(digest("ab", "c")).not.toBe(digest("a", "bc"));
  });

  test("the compiler's identity follows its files, and is unknown if they changed under it", () => {
    const folder = newFolder();
    fs.mkdirSync(join(folder, "passes"));
    const identities = ["a", "ab"].map((text) => {
      fs.writeFileSync(join(folder, "passes", "pass.ts"), text);
      return identifyFiles([folder], Infinity);
    });
    expect(identities[0]).not.toBe(identities[1]);
    expect(identifyFiles([folder], Infinity)).toBe(identities[1]);
    expect(identifyFiles([folder], 0)).toBeUndefined();
  });
});
