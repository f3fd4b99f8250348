/** A draft as the fragment of a link: its JSON, deflated, in URL-safe base64. */
import { type Draft, isDraft } from "./draft.js";

export const LINK_PREFIX = "code=";

const MAX_JSON_BYTES = 256 * 1024;
const MAX_FRAGMENT_LENGTH = 64 * 1024;

class TooLargeError extends Error {
  constructor() {
    super("A link can carry 256 KiB of source and settings, packed into 64 KiB. This is more.");
  }
}

export async function encodeLink(draft: Draft): Promise<string> {
  const json = new Blob([JSON.stringify(draft)]);
  if (json.size > MAX_JSON_BYTES) throw new TooLargeError();
  const packed = await readAll(json.stream().pipeThrough(new CompressionStream("deflate")));
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  const fragment =
    LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw new TooLargeError();
  return fragment;
}

export async function decodeLink(fragment: string): Promise<Draft> {
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw new TooLargeError();
  try {
    const base64 = fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    const json = await readAll(packed.stream().pipeThrough(new DecompressionStream("deflate")));
    const draft: unknown = JSON.parse(new TextDecoder().decode(json));
    if (isDraft(draft)) return draft;
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
  }
  throw new Error("The link is damaged. It may have been cut short when it was copied.");
}

/** Stops at the limit, since a short link can unpack to a thousand times its size. */
async function readAll(stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      if (size > MAX_JSON_BYTES) throw new TooLargeError();
      output.enqueue(chunk);
    },
  });
  try {
    return new Uint8Array(await new Response(stream.pipeThrough(limit)).arrayBuffer());
  } catch (error) {
    // A `Response` hides the stream's own error.
    throw size > MAX_JSON_BYTES ? new TooLargeError() : error;
  }
}
