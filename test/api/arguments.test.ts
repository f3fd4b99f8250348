import { describe, expect, test } from "vitest";
import { ClError } from "../../src/index.js";
import { iota, sharedContext } from "./support.js";

const context = await sharedContext();
const program = await context.build(`
  typedef float real;
  typedef struct { char tag; float3 at; long id; short pair[2]; } Body;

  kernel void saxpy(real a, global const float *x, global real *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
  }
  kernel void integers(char c, ushort s, int i, uint u, long l, ulong m, global long *out) {
    out[0] = c; out[1] = s; out[2] = i; out[3] = u; out[4] = l; out[5] = m;
  }
  kernel void vectors(float3 v, uchar2 w, global float4 *out) { *out = (float4)(v, w.x + w.y); }
  kernel void halves(half h, half2 v, global float4 *out) { *out = (float4)(h, v.x, v.y, 0); }
  kernel void body(Body b, global long *out) {
    out[0] = b.tag; out[1] = b.at.z; out[2] = b.id; out[3] = b.pair[1];
  }
  kernel void reverse(global int *data, local int *tile) {
    size_t i = get_local_id(0);
    tile[i] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
  }
  kernel void alias(global int *a, global int *b) { *a += 1; *b *= 10; }
  kernel void is_null(global const int *p, global int *out) { *out = p == 0; }
  kernel __attribute__((reqd_work_group_size(4, 1, 1))) void ids(global int *out) {
    out[get_global_id(0) - get_global_offset(0)] = 100 * get_global_id(0) + get_local_size(0);
  }
`);
const one = { global: 1 };
const saxpy = program.kernel("saxpy");
const floats = (...values: number[]) => Float32Array.from(values);

describe("arguments", () => {
  test("go by name or by position, and arrays come back", async () => {
    const [x, y] = [floats(1, 2, 3), floats(10, 20, 30)];
    await saxpy.run({ y, x, a: 2 }, { global: 3 });
    await saxpy.run([0.5, x, y], { global: [3] });
    expect(y).toEqual(floats(12.5, 25, 37.5));
  });

  test("a half is a number, and its bits only in a Uint16Array", async () => {
    const [halves, out] = [program.kernel("halves"), new Float32Array(4)];
    await halves.run({ h: 2, v: [0.1, -Infinity], out }, one);
    expect(out).toEqual(floats(2, 0.0999755859375, -Infinity, 0));
    await halves.run({ h: -0.5, v: Uint16Array.of(0x3c00, 1), out }, one);
    expect(out).toEqual(floats(-0.5, 1, 2 ** -24, 0));
    await expect(async () => halves.run({ h: 1, v: [0, 65520], out }, one)).rejects.toThrow(
      /element 1 of argument 'v' .* must be within the range of a half/,
    );
  });

  test("a view uses only its own part of the memory", async () => {
    const all = floats(1, 2, 3, 4, 5);
    await saxpy.run({ a: 1, x: all.subarray(0, 2), y: all.subarray(2, 4) }, { global: 2 });
    expect(all).toEqual(floats(1, 2, 4, 6, 5));
  });

  test("integers keep their whole range", async () => {
    const out = new BigInt64Array(6);
    const values = [-128, 65535, -(2 ** 31), 2 ** 32 - 1, -(2n ** 63n), 2n ** 63n - 1n];
    await program.kernel("integers").run([...values, out], one);
    expect([...out]).toEqual(values.map(BigInt));
  });

  test("vectors are lists", async () => {
    const out = new Float32Array(4);
    await program.kernel("vectors").run({ v: floats(1, 2, 3), w: [255, 1], out }, one);
    expect(out).toEqual(floats(1, 2, 3, 256));
  });

  test("a struct is an object or its bytes", async () => {
    const out = new BigInt64Array(4);
    const b = { tag: -3, at: [1, 2, 7], id: 2n ** 60n + 1n, pair: [4, 5] };
    await program.kernel("body").run({ b, out }, one);
    expect([...out]).toEqual([-3n, 7n, 2n ** 60n + 1n, 5n]);

    const bytes = new DataView(new ArrayBuffer(48));
    bytes.setFloat32(24, 9, true);
    await program.kernel("body").run({ b: bytes, out }, one);
    expect([...out]).toEqual([0n, 9n, 0n, 0n]);
  });

  test("local memory is a size", async () => {
    const data = iota(8);
    await program.kernel("reverse").run([data, { localBytes: 16 }], { global: 8, local: 4 });
    expect([...data]).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
  });

  test("an array passed twice is one buffer", async () => {
    const value = Int32Array.of(1);
    await program.kernel("alias").run([value, value], one);
    expect(value[0]).toBe(20);
  });

  test("null is a null pointer", async () => {
    const out = new Int32Array(1);
    await program.kernel("is_null").run([null, out], one);
    expect(out[0]).toBe(1);
  });

  test("empty arrays and an empty range do nothing", async () => {
    const event = saxpy.run({ a: 1, x: floats(), y: floats() }, { global: 0 });
    await event;
    expect(event.status).toBe("complete");
  });

  test("the required group size is the default, and ids start at the offset", async () => {
    const out = new Int32Array(8);
    await program.kernel("ids").run([out], { global: 8, offset: 2 });
    expect([...out]).toEqual([204, 304, 404, 504, 604, 704, 804, 904]);
  });

  test("parameters describe the signature", () => {
    const float = { kind: "scalar", scalar: "float", size: 4 };
    expect(saxpy.parameters).toEqual([
      { name: "a", typeName: "real", kind: "value", type: float },
      { name: "x", typeName: "float*", kind: "buffer", element: float, writable: false },
      { name: "y", typeName: "real*", kind: "buffer", element: float, writable: true },
    ]);
  });
});

describe("a refusal names the argument", () => {
  const [x, y, out] = [floats(1), floats(1), new BigInt64Array(6)];
  const integers = { c: 0, s: 0, i: 0, u: 0, l: 0, m: 0, out };
  const b = { tag: 0, at: [0, 0, 0], id: 0, pair: [0, 0] };
  const released = context.createBuffer(y);
  released.release();
  const ints = iota(4);

  test.each([
    ["saxpy", { a: 1, x: ints, y }, /'x' \(float\*\).* a Float32Array .*not an Int32Array/],
    ["saxpy", { a: 1, x, y: new Float64Array(1) }, /'y'.*not a Float64Array/],
    ["saxpy", { a: 1, x: [1], y }, /'x'.*not an array of 1/],
    ["saxpy", { a: 1, x, y: context.createBuffer(ints) }, /'y'.*not a buffer of Int32Array/],
    ["saxpy", { a: 1, x, y: released }, /'y'.*has been released/],
    ["saxpy", { a: "1", x, y }, /'a'.*must be a number, not the string "1"/],
    ["saxpy", { a: 1e39, x, y }, /'a'.*range of a float/],
    ["saxpy", { a: 1, x }, /'y'.*is missing/],
    ["saxpy", [1, x], /'y'.*is missing/],
    ["saxpy", [1, x, y, y], /was given 4 arguments; it takes a, x, y/],
    ["saxpy", { a: 1, x, y, z: 1 }, /no argument 'z'; it takes a, x, y/],
    ["saxpy", x, /must be an object or an array, not a Float32Array/],
    ["integers", { ...integers, c: 128 }, /'c'.*from -128 to 127, not 128/],
    ["integers", { ...integers, i: 1.5 }, /'i'.*an integer .*not 1.5/],
    ["integers", { ...integers, i: Number.NaN }, /'i'.*not NaN/],
    ["integers", { ...integers, u: -1 }, /'u'.*from 0 to 4294967295, not -1/],
    ["integers", { ...integers, l: 2 ** 53 }, /'l'.*bigint/],
    ["integers", { ...integers, m: 2n ** 64n }, /'m'.*to 18446744073709551615/],
    ["vectors", { v: [1, 2], w: [0, 0], out: x }, /'v'.*3 elements, not 2/],
    ["vectors", { v: [1, 2, 3], w: [0, 256], out: x }, /element 1 of argument 'w'/],
    ["vectors", { v: [1, 2, 3], w: [0, 0], out: x }, /'out'.*4 bytes.*multiple.* 16/],
    ["body", { b: { ...b, mass: 1 }, out }, /'b'.*no field 'mass'/],
    ["body", { b: { tag: 0 }, out }, /'b'.*lacks its field 'at'/],
    ["body", { b: new Uint8Array(47), out }, /'b'.*takes 48 bytes, not 47/],
    ["reverse", { data: ints, tile: 16 }, /'tile'.*localBytes/],
    ["alias", [ints.subarray(0, 2), ints.subarray(1)], /'b'.*overlaps argument 'a'/],
  ])("%s: %#", async (name, args, message) => {
    const error = await program
      .kernel(name)
      .run(args, one)
      .catch((failure) => failure);
    expect(error).toBeInstanceOf(ClError);
    expect(error.message).toMatch(message);
  });

  test.each([
    [{}, /'global' must be a number/],
    [{ global: 1.5 }, /'global' must be an integer/],
    [{ global: [1, 1, 1, 1] }, /array of 1 to 3/],
    [{ global: [4, 4], local: 2 }, /'local' has 1 dimensions, but 'global' has 2/],
    [{ global: 1, localSize: 1 }, /no option 'localSize'/],
    [{ global: 2 ** 24, local: 2 ** 24 }, /CL_INVALID_WORK_(GROUP|ITEM)_SIZE/],
  ])("the range %j", async (range, message) => {
    await expect(saxpy.run({ a: 1, x, y }, range)).rejects.toThrow(message);
  });
});
