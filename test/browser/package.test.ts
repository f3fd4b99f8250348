/** The package by its name, in a Vite app with no configuration but the headers that isolate it. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { build, createServer, preview } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bundleForBrowsers, REPOSITORY } from "../../scripts/bundler.js";
import { chromiumAbsence, ISOLATING_HEADERS, launchChromium } from "../support/browser.js";
import { describeUnless } from "../support/needs.js";

declare const weftcl: typeof import("../../src/browser.js");

const root = mkdtempSync(join(tmpdir(), "weftcl app "));
const installed = join(root, "node_modules/weftcl");

beforeAll(async () => {
  cpSync(join(import.meta.dirname, "app"), root, { recursive: true });
  mkdirSync(join(installed, "dist"), { recursive: true });
  cpSync(join(REPOSITORY, "package.json"), join(installed, "package.json"));
  await bundleForBrowsers(join(installed, "dist"));
});
afterAll(() => rmSync(root, { recursive: true }));

test("the bundle is under 400 KiB gzipped, and has nothing of Node", () => {
  const text = readFileSync(join(installed, "dist/browser.js"), "utf8");
  expect(gzipSync(text).length).toBeLessThan(400 * 1024);
  expect(text).not.toMatch(/["']node:|koffi/);
});

async function serve(mode: "dev" | "build", isIsolated: boolean) {
  const config = { root, configFile: false, logLevel: "error" } as const;
  const options = { host: "127.0.0.1", port: 0, headers: isIsolated ? ISOLATING_HEADERS : {} };
  if (mode === "dev") return (await createServer({ ...config, server: options })).listen();
  await build(config);
  return preview({ ...config, preview: options });
}

describeUnless(chromiumAbsence, "in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  describe.each([
    { mode: "dev", isIsolated: false },
    { mode: "build", isIsolated: true },
  ] as const)("$mode, isolated: $isIsolated", ({ mode, isIsolated }) => {
    let page: Page;
    const logs: string[] = [];
    const errors: Error[] = [];

    beforeAll(async () => {
      const server = await serve(mode, isIsolated);
      page = await browser.newPage();
      page.on("console", (message) => logs.push(message.text()));
      page.on("pageerror", (error) => errors.push(error));
      await page.goto(server.resolvedUrls?.local[0] as string);
      await page.waitForFunction(() => "weftcl" in window);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(isIsolated);
      return async () => {
        await page.close();
        await server.close();
        expect(errors).toEqual([]);
      };
    });

    test("kernels run on arrays, buffers and mappings", async () => {
      const result = await page.evaluate(async () => {
        const context = await weftcl.createContext({ profiling: true });
        const program = await context.build(`
          kernel void triple(global int *x) { x[get_global_id(0)] *= 3; }
          kernel void total(global const int *x, global int *sum) {
            local int part;
            if (get_local_id(0) == 0) part = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(&part, x[get_global_id(0)]);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) atomic_add(sum, part);
          }`);
        const global = 2 ** 20;
        const x = context.createBuffer(new Int32Array(global).fill(2));
        const sum = new Int32Array(1);
        const tripled = program.kernel("triple").run({ x }, { global });
        await context.queue.runNative([x], (array) => array.fill(0, 0, 10));
        await program.kernel("total").run({ x, sum }, { global, local: 64 });
        const mapping = await x.map("read", { offset: 9, length: 2 });
        const { queued, started, ended } = await tripled.profile();
        return [sum[0], [...mapping.array], queued <= started && started < ended];
      });
      expect(result).toEqual([6 * (2 ** 20 - 10), [0, 6], true]);
    });

    test("ImageData goes from a canvas through a kernel and back", async () => {
      const result = await page.evaluate(async () => {
        const canvas = new OffscreenCanvas(2, 1).getContext("2d");
        if (!canvas) throw new Error("no canvas");
        canvas.fillStyle = "rgb(10, 20, 30)";
        canvas.fillRect(0, 0, 2, 1);
        const context = await weftcl.createContext();
        const program = await context.build(`
          kernel void invert(read_only image2d_t from, write_only image2d_t to) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, (float4)(1 - read_imagef(from, at).xyz, 1));
          }`);
        const from = context.createImage(canvas.getImageData(0, 0, 2, 1));
        const to = context.createImage({ width: 2, height: 1 });
        from.write(new ImageData(1, 1), { origin: [1, 0] });
        program.kernel("invert").run({ from, to }, { global: [2, 1] });
        canvas.putImageData(await to.readImageData(), 0, 0);
        const refusal = await from.write(new ImageData(1, 2)).catch((error) => error.message);
        return [[...canvas.getImageData(0, 0, 2, 1).data], refusal];
      });
      expect(result).toEqual([
        [245, 235, 225, 255, 255, 255, 255, 255],
        expect.stringContaining("an ImageData of 1x2 does not fit a box of 2x1"),
      ]);
    });

    test("printf goes to the context's callback, or else to the console", async () => {
      const printed = await page.evaluate(async () => {
        const texts: string[] = [];
        for (const onPrint of [(text: string) => texts.push(text), undefined]) {
          const context = await weftcl.createContext({ onPrint });
          const program = await context.build(
            `kernel void say(int n) { for (int i = 0; i < n; i++) printf("<é%d>\\n", i); }`,
          );
          await program.kernel("say").run([onPrint ? 2 : 1], { global: 1 });
        }
        return texts;
      });
      expect(printed).toEqual(["<é0>\n<é1>\n"]);
      expect(logs.filter((text) => text.includes("é"))).toEqual(["<é0>"]);
    });

    test("kernels enqueue others, which wait for their events", async () => {
      const result = await page.evaluate(async () => {
        const context = await weftcl.createContext();
        const source = `kernel void parent(global int *x) {
          queue_t queue = get_default_queue();
          clk_event_t added;
          enqueue_kernel(queue, 0, ndrange_1D(4), 0, NULL, &added, ^{ atomic_inc(x); });
          enqueue_kernel(queue, 0, ndrange_1D(1), 1, &added, NULL, ^{ *x *= 10; });
        }`;
        const program = await context.build(source, { options: "-cl-std=CL3.0" });
        const x = Int32Array.of(1);
        await program.kernel("parent").run({ x }, { global: 1 });
        return x[0];
      });
      expect(result).toBe(50);
    });

    test("faults are OpenCL errors, and the context goes on", async () => {
      const messages = await page.evaluate(async () => {
        const context = await weftcl.createContext();
        const program = await context.build("kernel void put(global int *x, long i) { x[i] = 7; }");
        const x = new Int32Array(1);
        const attempts = [
          () => program.kernel("put").run([x, 2n ** 33n], { global: 100_000 }),
          () => {
            for (;;) context.createBuffer(Uint8Array, 2 ** 30);
          },
          () => context.createQueue({ immediate: true }),
          () => weftcl.createContext({ platform: "pocl" }),
          () => program.kernel("put").run([x, 0], { global: 1 }),
        ];
        const results: string[] = [];
        for (const attempt of attempts) {
          const outcome = Promise.resolve().then<unknown>(attempt);
          results.push(await outcome.then(() => `${x}`, String));
        }
        context.release();
        return results;
      });
      expect(messages).toEqual([
        expect.stringMatching(/CL_OUT_OF_RESOURCES.*illegal access/),
        expect.stringMatching(/CL_MEM_OBJECT_ALLOCATION_FAILURE.*out of WebAssembly memory/),
        expect.stringContaining("a browser cannot block"),
        expect.stringContaining("no platform matches 'pocl'"),
        "7",
      ]);
    });

    test("an endless kernel leaves the page alive, and can be stopped", async () => {
      const result = await page.evaluate(async () => {
        const source = "kernel void spin(global int *x) { while (atomic_add(x, 0) == 0); }";
        const context = await weftcl.createContext();
        const kept = context.createBuffer(Int32Array.of(42));
        const spin = (await context.build(source)).kernel("spin");
        const stop = new AbortController();
        const launch = spin.run([new Int32Array(1)], { global: 1, signal: stop.signal });
        while (launch.status !== "running") await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve, 300));
        stop.abort("stopped");
        const reason = await launch.catch(String);
        const survivor = await kept.read().then(String, String);

        const next = await weftcl.createContext();
        await (await next.build(source)).kernel("spin").run([Int32Array.of(1)], { global: 1 });
        return { reason, survivor, lost: [context.lost, next.lost] };
      });
      expect(result).toEqual({
        reason: "stopped",
        survivor: isIsolated ? "42" : expect.stringContaining("the context is lost"),
        lost: [!isIsolated, false],
      });
    });
  });
});
