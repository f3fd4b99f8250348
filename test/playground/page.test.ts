/** The page in Chromium: from `weftcl playground`, and as static files under a sub-path, not isolated. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { encodeLink } from "../../src/playground/model/link.js";
import { workspace } from "../cli/support.js";
import { chromiumAbsence, launchChromium } from "../support/browser.js";
import { describeUnless } from "../support/needs.js";
import { startPlayground } from "./support.js";

const PAINT = `kernel void paint(global uchar4 *pixels) {
    int x = get_global_id(0), y = get_global_id(1);
    pixels[y * 256 + x] = (uchar4)(x, y, blue, 255);
}`;
/** Its second step never ends. */
const SPIN = `kernel void spin(volatile global int *flag) {
    while (*flag) {}
    *flag = 1;
    printf("first step\\n");
}`;
const MARKUP = "<img src=x id=planted>";

async function serveStaticCopy() {
  const { weftcl, path } = workspace({});
  weftcl("playground --out class/opencl");
  const types = { ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
  const server = createServer(async ({ url }, response) => {
    const file = await readFile(path(url.replace(/\/$/, "/index.html"))).catch(() => undefined);
    response
      .writeHead(file ? 200 : 404, { "Content-Type": types[extname(url)] ?? "text/html" })
      .end(file);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/class/opencl/`,
    stop: () => server.close(),
  };
}

const reach = (page: Page, state: string) => page.waitForSelector(`#output[data-state=${state}]`);
const field = (page: Page, key: string) => page.locator(`[name="${key}"]`);
const source = (page: Page) => page.getByLabel("Kernel source");
const linkTo = (text: string, settings = {}) =>
  encodeLink({ source: text, options: "", kernel: Object.keys(settings)[0] ?? "", settings });

async function run(page: Page, outcome = "done") {
  await page.getByRole("button", { name: "Run" }).click();
  await page.waitForSelector("#output:not([data-state=running])");
  expect(await page.getAttribute("#output", "data-state"), await page.innerText("#status")).toBe(
    outcome,
  );
}

function pixel(page: Page, name: string, x: number, y: number) {
  return page
    .getByLabel(`Picture of ${name}`)
    .evaluate((canvas, at) => [...canvas.getContext("2d").getImageData(...at, 1, 1).data], [x, y]);
}

describeUnless(chromiumAbsence, "the playground's page", async () => {
  const browser = await launchChromium();
  const servers = { isolated: await startPlayground(), static: await serveStaticCopy() };
  afterAll(async () => {
    await browser.close();
    for (const server of Object.values(servers)) server.stop();
  });

  /** With storage of its own. Anything on the console's error channel fails the test. */
  async function open(fragment: string, { url } = servers.isolated) {
    const page = await browser.newPage();
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    page.setDefaultTimeout(60_000);
    await page.goto(`${url}#${fragment}`);
    return page;
  }

  test("the Check switch underlines a kernel's fault", async () => {
    const text = "kernel void k(global int *a) {\n  a[0] = get_global_id(0);\n}";
    const page = await open("vector-add");
    await reach(page, "done");
    await source(page).fill(text);
    await page.getByLabel("Check", { exact: true }).check();
    await run(page);
    expect(await page.innerText("#problems")).toMatch(/^Line 2.*data race.*'a'.*other side/s);
    expect(await page.locator(".cm-lintRange-error").count()).toBeGreaterThan(0);
  });

  describe.each(["isolated", "static"])("%s", (kind) => {
    test("edit, see an error, fix it, run, and stop an endless kernel", async () => {
      const page = await open("vector-add", servers[kind]);
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(kind === "isolated");
      await reach(page, "done");
      expect(await page.innerText("#status")).toMatch(/ms per run/);

      await source(page).fill(PAINT);
      expect(await page.innerText(".cm-lintRange-error")).toBe("blue");
      expect(await page.innerText("#problems")).toMatch(/^Line 3.*'blue'/);
      await run(page, "failed");

      await page.dblclick(".cm-lintRange-error");
      await page.keyboard.type("77");
      await page.waitForSelector(".cm-lintRange-error", { state: "detached" });
      await page.keyboard.press("Control+Enter");
      expect(await pixel(page, "pixels", 10, 200)).toEqual([10, 200, 77, 255]);

      await page.getByRole("tab", { name: "Results" }).press("ArrowRight");
      await page.locator("#remarks", { hasText: "work-items at a time" }).waitFor();
      expect(await page.textContent("#code")).toContain("v128.store");
      await page.keyboard.press("ArrowLeft");

      await source(page).fill(SPIN);
      await field(page, "flag.fill").waitFor();
      await field(page, "global").fill("1");
      await field(page, "steps").fill("2");
      await page.keyboard.press("Enter");
      await page.locator("#printed", { hasText: "first step" }).waitFor();
      expect(page.workers().length).toBeGreaterThan(2);
      await page.getByRole("button", { name: "Stop" }).click();
      await reach(page, "stopped");
      // Only the compiler's is left.
      await expect.poll(() => page.workers().length, { timeout: 60_000 }).toBe(1);

      await field(page, "steps").fill("1");
      await run(page);
      expect(await page.textContent("#printed")).toBe("first step\n");
      expect(await page.getByLabel("Table of flag").locator("td").innerText()).toBe("1");
    });
  });

  test("a link waits to be run, and all its text stays text", async () => {
    const text = `#warning ${MARKUP}\nkernel void k(int n) { printf("${MARKUP} %d", n); } // ${MARKUP}`;
    const page = await open(await linkTo(text, { k: { global: "1", "n.value": MARKUP } }));
    await page.locator(".field-error", { hasText: MARKUP }).waitFor();
    expect(await page.innerText("#problems")).toContain(MARKUP);
    expect(await source(page).innerText()).toBe(text);
    expect(await page.getAttribute("#output", "data-state")).toBe("ready");
    expect(page.workers()).toHaveLength(1);

    await run(page, "failed");
    expect(await page.innerText("#status")).toContain(MARKUP);
    await field(page, "n.value").fill("42");
    await page.getByRole("button", { name: "Share" }).click();
    await page.goto(await page.getByLabel("Link").inputValue());
    await reach(page, "ready");
    await run(page);
    expect(await page.textContent("#printed")).toBe(`${MARKUP} 42`);
    expect(await page.locator("#planted").count()).toBe(0);

    await page.goto(page.url().slice(0, -10));
    expect(await page.getByRole("alert").innerText()).toContain("The link is damaged");
  });

  test("edits outlast another lesson, a reload and a reset, and do not run unasked", async () => {
    const page = await open("your-own");
    await reach(page, "done");
    const text = "kernel void first(int a) {}\nkernel void second(int b) {}";
    await source(page).fill(text);
    await page.selectOption("#kernel", "second");
    await field(page, "b.value").fill("5");

    await page.getByRole("link", { name: "Reduction" }).click();
    await page.getByLabel("Plot of sums").waitFor();
    await page.getByRole("link", { name: "Your own" }).click();
    await page.reload();
    expect(await field(page, "b.value").inputValue()).toBe("5");
    expect(await page.getAttribute("#output", "data-state")).toBe("ready");

    await page.getByRole("button", { name: "Reset" }).click();
    expect(await source(page).innerText()).toContain("hello");
    await page.getByRole("button", { name: "Undo reset" }).click();
    expect(await source(page).innerText()).toBe(text);
  });

  test("a user's picture goes in, and a fault of the kernel leaves the page working", async () => {
    const text = `kernel void k(read_only image2d_t in, write_only image2d_t out, global half *far, uint at) {
      int2 p = (int2)(get_global_id(0), get_global_id(1));
      write_imagef(out, p, read_imagef(in, p).zyxw);
      vstore_half(1.5f, at, far);
    }`;
    const settings = { global: "2, 1", "in.fill": "my picture", "at.value": "2000000000" };
    const page = await open(await linkTo(text, { k: settings }));
    const choose = (buffer: Buffer) =>
      field(page, "in.file").setInputFiles({ name: "my photo.png", mimeType: "image/png", buffer });
    await choose(Buffer.from("not a picture"));
    await run(page, "failed");
    expect(await page.innerText(".field-error:not(:empty)")).toContain(
      "my photo.png is not a picture",
    );

    const data = Buffer.of(1, 2, 3, 255, 40, 50, 60, 255);
    await choose(PNG.sync.write(Object.assign(new PNG({ width: 2, height: 1 }), { data })));
    await run(page, "failed");
    expect(await page.innerText("#status")).toMatch(/memory/);

    await field(page, "at.value").fill("1");
    await run(page);
    expect(await pixel(page, "out", 1, 0)).toEqual([60, 50, 40, 255]);
    expect(await page.getByLabel("Table of far").locator("td").allInnerTexts()).toEqual([
      "0",
      "1.5",
    ]);
  });
});
