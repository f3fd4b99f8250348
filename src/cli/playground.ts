/** `weftcl playground`: serves the prebuilt page to this machine alone, or writes it to a folder. */
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError, withFile } from "./errors.js";

interface PlaygroundRequest {
  port: number;
  out?: string;
}

/** By name. They are read once, so no request ever names a path on the disk. */
type Files = Map<string, Buffer>;

const LOOPBACK = "127.0.0.1";
/** Any other name means that a foreign site has pointed its own domain at this machine. */
const OWN_HOST = /^(localhost|127\.0\.0\.1)(:\d+)?$/i;
/** In the page's head. It tells an earlier copy of the playground from somebody's own site. */
const MARK = 'content="WeftCL playground"';

const MEDIA_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

const HEADERS = {
  // These two isolate the page, which gives it shared memory and so threads.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-cache",
};

export async function openPlayground({ port, out }: PlaygroundRequest): Promise<void> {
  const files = readFiles(fileURLToPath(new URL("playground", import.meta.url)));
  if (out === undefined) {
    console.log(`The playground is at http://${LOOPBACK}:${await serve(files, port)}/`);
    console.log("Press Ctrl+C to stop.");
  } else {
    withFile("write", out, () => writeFiles(files, out));
    console.log(`Wrote the playground to ${out}. Any web server can serve that folder.`);
  }
}

function readFiles(folder: string): Files {
  return withFile("read", folder, () => {
    const names = readdirSync(folder).filter((name) => extname(name) in MEDIA_TYPES);
    return new Map(names.map((name) => [name, readFileSync(join(folder, name))]));
  });
}

function writeFiles(files: Files, folder: string): void {
  mkdirSync(folder, { recursive: true });
  const index = join(folder, "index.html");
  const isEarlierCopy = existsSync(index) && readFileSync(index, "utf8").includes(MARK);
  const taken = [...files.keys()].find((name) => existsSync(join(folder, name)));
  if (taken && !isEarlierCopy) {
    throw new Error(`it has another ${taken}, which would be lost; choose an empty folder`);
  }
  for (const [name, contents] of files) writeFileSync(join(folder, name), contents);
}

/** Gives the port, which the system chooses if it is 0. */
async function serve(files: Files, port: number): Promise<number> {
  const server = createServer((request, response) => respond(files, request, response));
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${message})`;
    throw new UsageError(`port ${port} ${cause}; choose another with --port`);
  }
  return (server.address() as AddressInfo).port;
}

function respond(files: Files, request: IncomingMessage, response: ServerResponse): void {
  const send = (status: number, extension: string, body: Buffer | string): void => {
    const type = `${MEDIA_TYPES[extension]}; charset=utf-8`;
    response.writeHead(status, { ...HEADERS, "Content-Type": type }).end(body);
  };
  const name = request.url?.split("?")[0].slice(1) || "index.html";
  const file = files.get(name);
  if (!OWN_HOST.test(request.headers.host ?? "")) {
    send(403, ".txt", `The playground answers only to localhost and ${LOOPBACK}.\n`);
  } else if (request.method !== "GET" && request.method !== "HEAD") {
    response.setHeader("Allow", "GET, HEAD");
    send(405, ".txt", "The playground only serves files.\n");
  } else if (file) {
    send(200, extname(name), file);
  } else {
    send(404, ".txt", "The playground has no such file.\n");
  }
}
