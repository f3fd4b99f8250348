import { readFileSync, writeFileSync } from "node:fs";
import { build, createServer, type InlineConfig } from "vite";
import { afterAll, expect, test, vi } from "vitest";
import weftcl from "../../src/typegen/vite.js";
import { project } from "./support.js";

const { folder, path, typeErrors } = project({
  "main.ts": `
    import type { Context } from "weftcl";
    import layouts, { Point } from "./layouts.cl";
    export async function use(context: Context) {
      // @ts-expect-error
      (await context.build(layouts)).kernel("missing");
      return context.createBuffer(Point, [{ flag: 1, at: [1, 2, 3] }]);
    }
    export { layouts, Point };`,
  "raw.js": 'export { default } from "./awkward.cl?raw";',
  "watched.cl": '#include "watched.h"\nkernel void k(Pair pair) {}',
  "watched.h": "typedef struct { int first; } Pair;",
  "broken.cl": '#include "broken.h"',
  "broken.h": "\n  nonsense;",
});

const config = (): InlineConfig => ({
  root: folder,
  configFile: false,
  logLevel: "silent",
  plugins: [weftcl({ options: "-D STEP=1" })],
});
const bundle = (entry: string) => build({ ...config(), build: { ssr: entry, emptyOutDir: false } });

const server = await createServer({ ...config(), server: { middlewareMode: true, ws: false } });
afterAll(() => server.close());
const { client } = server.environments;
const sent = vi.spyOn(client.hot, "send");
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

test("a build holds the program and its layouts, and leaves declarations that tsc finds", async () => {
  await bundle("main.ts");
  const { layouts, Point } = await import(path("dist/main.js"));
  expect(layouts).toMatchObject({ fileName: "layouts.cl", options: "-D STEP=1" });
  expect(layouts.source).toContain("} Point;");
  expect(Point.size).toBe(32);
  expect(typeErrors(["main.ts"], { module: "preserve", skipLibCheck: false })).toBe("");
});

test("?raw is still the file's text", async () => {
  await bundle("raw.js");
  expect((await import(path("dist/raw.js"))).default).toBe(
    readFileSync(path("awkward.cl"), "utf8"),
  );
});

test("a change to an included file renews the module and its declarations", async () => {
  expect((await client.transformRequest("/watched.cl"))?.code).toContain("first");
  await eventually(async () => {
    writeFileSync(path("watched.h"), "typedef struct { int second; } Pair;");
    expect((await client.transformRequest("/watched.cl"))?.code).toContain("second");
  });
  expect(readFileSync(path("watched.cl.d.ts"), "utf8")).toContain("second: number");
});

test("a fault has its place for the overlay, and mending it reloads the page", async () => {
  await expect(client.transformRequest("/broken.cl")).rejects.toMatchObject({
    plugin: "weftcl",
    loc: { file: path("broken.h"), line: 2, column: 2 },
    message: expect.stringContaining("broken.h:2:3: error"),
  });
  sent.mockClear();
  await eventually(() => {
    writeFileSync(path("broken.h"), "kernel void mended(void) {}");
    expect(sent).toHaveBeenCalledWith({ type: "full-reload" });
  });
  expect((await client.transformRequest("/broken.cl"))?.code).toContain("mended");
});

test("declarations that someone wrote are kept", async () => {
  writeFileSync(path("awkward.cl.d.ts"), "export default {};");
  await client.transformRequest("/awkward.cl");
  expect(readFileSync(path("awkward.cl.d.ts"), "utf8")).toBe("export default {};");
});

test("wrong options are refused at once", () => {
  expect(() => weftcl({ options: "-O9" })).toThrow("unknown option '-O9'");
});
