/** No shadow is more than 8 times its object. */
import { expect, test, vi } from "vitest";
import { createContext } from "../../src/index.js";
import { ObjectTable } from "../../src/runtime/check/object-table.js";

const elements = {
  uchar: Uint8Array,
  short: Int16Array,
  int: Int32Array,
  float4: Float32Array,
};

async function shadowBytesOf(source: string, argumentsIn) {
  using encode = vi.spyOn(ObjectTable.prototype, "encode");
  using context = await createContext({ check: true });
  await (await context.build(source)).kernel("k").run(argumentsIn(context), { global: 1 });
  return encode.mock.contexts[0].shadowBytes;
}

test.for([
  ["uchar", 8],
  ["short", 8],
  ["int", 4],
  ["float4", 1],
] as const)("the shadow of memory of %s is %i times its size", async ([type, times]) => {
  const copy = `kernel void k(global ${type} *to, global ${type} *from) { *to = *from; }`;
  const twoBuffers = (context) =>
    [0, 1].map(() => context.createBuffer(new elements[type](new ArrayBuffer(4096))));
  expect(await shadowBytesOf(copy, twoBuffers)).toBe(times * 4096);

  const inLocal = `kernel void k(local ${type} *given) {
    local ${type} own[1008 / sizeof(${type})];
    *given = own[get_local_id(0)] = 1;
  }`;
  expect(await shadowBytesOf(inLocal, () => [{ localBytes: 400 }])).toBe(times * (400 + 1008));
});
