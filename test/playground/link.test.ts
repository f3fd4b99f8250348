import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeLink, encodeLink } from "../../src/playground/model/link.js";

const draft = {
  source: "// größer als 𝜋\nkernel void k() {}",
  options: "-D N=4",
  kernel: "k",
  settings: { k: { global: "4, 4" } },
};
const linkOf = (json: string) => `code=${deflateSync(json).toString("base64url")}`;

test("a link carries a draft, in characters that no program escapes", async () => {
  const link = await encodeLink(draft);
  expect(link).toMatch(/^code=[\w-]+$/);
  expect(await decodeLink(link)).toEqual(draft);
});

const whole = linkOf(JSON.stringify(draft));
test.each([
  ["empty", "code="],
  ["cut short", whole.slice(0, -12)],
  ["altered", `${whole.slice(0, 40)}AAAA${whole.slice(44)}`],
  ["not base64", "code=<b>"],
  ["not a draft", linkOf(JSON.stringify({ ...draft, settings: { k: { global: 4 } } }))],
])("a link that is %s is damaged", async (_, link) => {
  await expect(decodeLink(link)).rejects.toThrow("damaged");
});

test("too much is refused both ways", async () => {
  const noise = createHash("shake256", { outputLength: 60_000 }).digest("hex");
  await expect(encodeLink({ ...draft, source: noise })).rejects.toThrow("256 KiB");
  await expect(encodeLink({ ...draft, source: " ".repeat(300_000) })).rejects.toThrow("256 KiB");
  await expect(decodeLink(linkOf(" ".repeat(10_000_000)))).rejects.toThrow("256 KiB");
  await expect(decodeLink(`code=${"A".repeat(70_000)}`)).rejects.toThrow("256 KiB");
});
