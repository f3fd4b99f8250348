/**
 * Times a new page's first kernel in Chromium, from asking for the browser bundle and from having it.
 * Usage: browser-start.ts [BUNDLE], where the default is dist/browser.js.
 */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { ISOLATING_HEADERS, launchChromium } from "../test/support/browser.js";
import { median } from "./statistics.js";

const ROUNDS = 3;
/** The new page's process is still starting when the page has loaded. */
const SETTLING_MILLISECONDS = 300;
const bundle = readFileSync(process.argv[2] ?? new URL("../dist/browser.js", import.meta.url));

const FIRST_KERNEL = `(async () => {
  const start = performance.now();
  const { createContext } = await import("/weftcl.js");
  const loaded = performance.now();
  const context = await createContext();
  const program = await context.build(
    "kernel void add(global float *a, global const float *b) { a[get_global_id(0)] += b[get_global_id(0)]; }",
  );
  const [a, b] = [1, 2].map((value) => new Float32Array(1024).fill(value));
  await program.kernel("add").run({ a, b }, { global: a.length });
  if (a[1023] !== 3) throw new Error("the result is wrong");
  return [performance.now() - start, performance.now() - loaded];
})()`;

const server = createServer(({ url }, response) => {
  const isBundle = url === "/weftcl.js";
  const type = { "Content-Type": isBundle ? "text/javascript" : "text/html" };
  response.writeHead(200, url === "/plain" ? type : { ...type, ...ISOLATING_HEADERS });
  response.end(isBundle ? bundle : "<!doctype html>");
});
await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
const { port } = server.address() as AddressInfo;
const browser = await launchChromium();

for (const kind of ["isolated", "plain"]) {
  const times: number[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Each page has a browser context of its own, and so empty caches.
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${port}/${kind}`);
    await page.waitForTimeout(SETTLING_MILLISECONDS);
    times.push(await page.evaluate<number[]>(FIRST_KERNEL));
    await page.close();
  }
  const [total, afterLoading] = [0, 1].map((at) => Math.round(median(times.map((row) => row[at]))));
  console.log(`${kind} page: ${afterLoading} ms after loading, ${total} ms with it`);
}
await browser.close();
server.close();
