import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type RequestOptions, request } from "node:http";
import { afterAll, expect, test } from "vitest";
import { workspace } from "../cli/support.js";
import { startPlayground } from "./support.js";

const { weftcl, path } = workspace({ "index.html": "my own site" });
const { url, stop } = await startPlayground();
afterAll(stop);

async function ask(options: RequestOptions) {
  const [response] = await once(request(url, options).end(), "response");
  return response.resume();
}

test("serves the page on loopback, isolated", async () => {
  expect(new URL(url).hostname).toBe("127.0.0.1");
  expect(
    (await ask({ path: "/?from=class", headers: { host: "localhost:9000" } })).headers,
  ).toMatchObject({
    "content-type": "text/html; charset=utf-8",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-embedder-policy": "require-corp",
  });
});

test.each([
  [{ path: "/main.js" }, 200],
  [{ path: "/../cli.js" }, 404],
  [{ path: "/%2e%2e/cli.js" }, 404],
  [{ path: "/%" }, 404],
  [{ method: "POST" }, 405],
  [{ headers: { host: "localhost.example" } }, 403],
])("%j gets %i", async (options, status) => {
  expect((await ask(options)).statusCode).toBe(status);
});

test("a busy or impossible port is named", () => {
  const { port } = new URL(url);
  expect(weftcl(`playground --port ${port}`)).toMatchObject({
    status: 1,
    stderr: `weftcl: port ${port} is in use; choose another with --port\n`,
  });
  expect(weftcl("playground --port 70000").stderr).toContain("from 0 to 65535");
});

test("--out replaces an earlier copy, and nothing else", () => {
  const write = () => weftcl(["playground", "--out", "my site/opencl"]).status;
  expect([write(), write()]).toEqual([0, 0]);
  expect(readFileSync(path("my site/opencl/licenses.txt"), "utf8")).toContain("@codemirror/view");

  expect(weftcl("playground --out .")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("another index.html"),
  });
  expect(readFileSync(path("index.html"), "utf8")).toBe("my own site");
});
