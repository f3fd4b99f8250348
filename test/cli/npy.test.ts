import { expect, test } from "vitest";
import { UsageError } from "../../src/cli/errors.js";
import { decodeNpy, encodeNpy } from "../../src/cli/npy.js";
import { npyFile, npyHeader } from "./support.js";

const values = Int16Array.of(1, 2, 3, 4, 5, 6);
const plain = npyFile(npyHeader("<i2", "2, 3"), values);

test.each([
  ["version 1", plain],
  ["version 2", npyFile(npyHeader("<i2", "2, 3"), values, 2)],
  ["version 3", npyFile(npyHeader("<i2", "2, 3"), values, 3)],
  ["Python 2's long integers", npyFile(npyHeader("<i2", "2L, 3L"), values)],
  [
    "another writer's header",
    npyFile('{"shape":(2,3),"fortran_order":False,"descr":"<i2"}', values),
  ],
  [
    "big-endian",
    npyFile(
      npyHeader(">i2", "2, 3"),
      values.map((value) => value << 8),
    ),
  ],
  ["Fortran order", npyFile(npyHeader("<i2", "2, 3", true), Int16Array.of(1, 4, 2, 5, 3, 6))],
])("reads %s", (_, file) => {
  const bytes = new Uint8Array(values.buffer);
  expect(decodeNpy(file, "a.npy")).toEqual({ dtype: "int16", shape: [2, 3], bytes });
});

test("reads Fortran order in three dimensions", () => {
  const file = npyFile(
    npyHeader("|u1", "2, 2, 3", true),
    Uint8Array.of(0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11),
  );
  expect([...decodeNpy(file, "a.npy").bytes]).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
});

test("swaps each part of a big-endian complex number", () => {
  const data = Buffer.from(Float32Array.of(1, 2).buffer).swap32();
  const { bytes } = decodeNpy(npyFile(npyHeader(">c8", ""), data), "a.npy");
  expect([...new Float32Array(bytes.buffer)]).toEqual([1, 2]);
});

test("refuses a file that is cut short anywhere", () => {
  for (let length = 0; length < plain.length; length++) {
    expect(() => decodeNpy(plain.subarray(0, length), "a.npy")).toThrow(/^a\.npy is cut short/);
  }
});

test.each([
  [Buffer.from("1,2,3\n"), /not a \.npy file/],
  [npyFile(npyHeader("<i2", "6,"), values, 4), /version 4/],
  [npyFile(npyHeader("<i2", "5,"), values), /data after its array/],
  [npyFile(npyHeader("<i2", "99999999999999, 999"), values), /cut short/],
  [npyFile(npyHeader("<i2", "-6,"), values), /damaged header/],
  [npyFile(npyHeader("|O", "6,"), values), /holds '\|O'/],
  [npyFile("{'descr': [('a', '<i2')], 'fortran_order': False, 'shape': (6,)}", values), /records/],
])("refuses %#", (file, message) => {
  expect(() => decodeNpy(file, "a.npy")).toThrow(UsageError);
  expect(() => decodeNpy(file, "a.npy")).toThrow(message);
});

test("writes a header that is padded to 64 bytes", () => {
  const parts = encodeNpy({ dtype: "int16", shape: [6], bytes: new Uint8Array(values.buffer) });
  const header = `${npyHeader("<i2", "6,").trimEnd().padEnd(117)}\n`;
  expect(Buffer.concat(parts)).toEqual(npyFile(header, values));
});
