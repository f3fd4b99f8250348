import { expect, test, vi } from "vitest";
import { createContext } from "../../src/index.js";
import { ObjectTable } from "../../src/runtime/check/object-table.js";

test.for([
  ["uchar", 8],
  ["short", 8],
  ["int", 4],
  ["float4", 1],
] as const)("the shadow of a written buffer of %s is %i times its size", async ([type, times]) => {
  const encode = vi.spyOn(ObjectTable.prototype, "encode");
  using context = await createContext({ check: true });
  const source = `kernel void k(global ${type} *to, global ${type} *from) { *to = *from; }`;
  const Elements = { uchar: Uint8Array, short: Int16Array, int: Int32Array, float4: Float32Array }[
    type
  ];
  const buffers = [0, 1].map(() => context.createBuffer(new Elements(new ArrayBuffer(4096))));
  await (await context.build(source)).kernel("k").run(buffers, { global: 1 });
  expect(encode.mock.contexts.at(-1)).toMatchObject({ shadowBytes: times * 4096 });
});

test.for([
  ["uchar", 8],
  ["short", 8],
  ["int", 4],
] as const)("the shadow of local memory of %s is %i times its size", async ([type, times]) => {
  const encode = vi.spyOn(ObjectTable.prototype, "encode");
  using context = await createContext({ check: true });
  const source = `kernel void k(local ${type} *given) {
    local ${type} own[999];
    *given = own[get_local_id(0)] = 1;
  }`;
  await (await context.build(source)).kernel("k").run([{ localBytes: 400 }], { global: 1 });
  const bytes = 400 + 999 * { uchar: 1, short: 2, int: 4 }[type];
  expect(encode.mock.contexts.at(-1)).toMatchObject({ shadowBytes: times * bytes });
});
