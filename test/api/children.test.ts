import { describe, expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { iota, isOwnPlatform } from "./support.js";

const SOURCE = `
#define ENQUEUE(queue, size, ...) enqueue_kernel(queue, 0, ndrange_1D(size), __VA_ARGS__)

kernel void rows(global int *out, queue_t queue, int width) {
  global int *row = out + get_global_id(0) * width;
  ENQUEUE(queue, width, ^{ row[get_global_id(0)] += row - out + get_global_id(0); });
  row[0] = 0;
}

kernel void talk(void) {
  printf("parent\\n");
  for (int i = 0; i < 40; i++) ENQUEUE(get_default_queue(), 1, ^{ printf("%d,", i); });
}

kernel void texel(global int *out, read_only image2d_t image, sampler_t sampler) {
  ENQUEUE(get_default_queue(), 1, ^{ *out = read_imagei(image, sampler, (int2)(5, 0)).x; });
}

void again(global int *count) {
  ++*count;
  ENQUEUE(get_default_queue(), 1, ^{ again(count); });
}

kernel void endless(global int *count) { again(count); }

global int total;

kernel void faulty(global int *data) {
  clk_event_t done;
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(5), 0, NULL, &done, ^{ data[get_global_id(0)] = 1; });
  global int *sum = &total;
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(2), 1, &done, NULL, ^{ *sum = data[0] + get_global_id(0); });
  release_event(done);
}`;

async function open(options = {}) {
  const context = await createContext({ device: "cpu", ...options });
  return { context, program: await context.build(SOURCE, { options: "-cl-std=CL3.0" }) };
}

describe.runIf(isOwnPlatform)("kernels that enqueue", async () => {
  let printed = "";
  const { context, program } = await open({ onPrint: (text) => (printed += text) });

  test("get the default queue, also for a queue_t, and arrays come back after their children", async () => {
    const rows = program.kernel("rows");
    expect(rows.parameters.map(({ name }) => name)).toEqual(["out", "width"]);
    const out = new Int32Array(3000 * 5);
    await rows.run([out, 5], { global: 3000 });
    expect(out).toEqual(iota(out.length));
  });

  test("print in the order that they enqueued", async () => {
    await program.kernel("talk").run({}, { global: 1 });
    expect(printed).toBe(`parent\n${iota(40).join(",")},`);
  });

  test("hand on images and samplers", async () => {
    const data = Int32Array.of(3, 8);
    const image = context.createImage({ width: 2, height: 1, channels: "r", type: "int32", data });
    const sampler = context.createSampler({ addressing: "clamp-to-edge" });
    const out = new Int32Array(1);
    await program.kernel("texel").run({ out, image, sampler }, { global: 1 });
    expect(out[0]).toBe(8);
  });

  test("can be cancelled by a timer, however long their line", async () => {
    const count = context.createBuffer(new Int32Array(1));
    const aside = context.createQueue();
    const controller = new AbortController();
    const launch = program
      .kernel("endless")
      .run({ count }, { global: 1, signal: controller.signal });
    do await new Promise((resolve) => setTimeout(resolve, 5));
    while ((await count.read({ queue: aside }))[0] < 100);
    controller.abort(new Error("enough"));
    await expect(launch).rejects.toThrow("enough");
    const [last] = await count.read();
    expect(await count.read()).toEqual(Int32Array.of(last));
  });

  // Native code would take the process with it.
  if (process.env.WEFTCL_BACKEND === "wasm") {
    test("fail with a child that faults", async () => {
      const source = `kernel void k(global int *p) {
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ p[1L << 44] = 1; });
    }`;
      const kernel = (await context.build(source, { options: "-cl-std=CL3.0" })).kernel("k");
      await expect(kernel.run([new Int32Array(1)], { global: 1 })).rejects.toThrow(
        "illegal access",
      );
    });
  }

  test("are checked, and so are their children", async () => {
    const { context, program } = await open({ check: true });
    const out = new Int32Array(12);
    await program.kernel("rows").run({ out, width: 4 }, { global: 3 });
    expect([out, context.findings]).toEqual([iota(12), []]);
    await program.kernel("faulty").run({ data: new Int32Array(4) }, { global: 1 });
    const found = context.findings.map(({ kind, memory, source }) => [
      kind,
      memory.name,
      source.line,
    ]);
    expect(found).toEqual([
      ["out-of-bounds", "data", 30],
      ["data-race", "total", 32],
    ]);
  });
});
