/** The pipe functions, from source and from Clang's SPIR-V, and in checked mode. */
import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { createContext, type Pipe } from "../../src/index.js";
import { compileToSpirv, lackOfClang } from "../spirv/support.js";
import { describeUnless } from "../support/needs.js";
import { iota } from "./support.js";

const source = readFileSync(new URL("pipes.cl", import.meta.url), "utf8");
const RECORD_BYTES = 48;

const ascending = (values: Iterable<number>) => [...values].sort((a, b) => a - b);

async function open(code: string | Uint8Array, check = false) {
  const context = await createContext({ check });
  afterAll(() => context.release());
  const program = await context.build(code, { options: "-cl-std=CL3.0" });
  const run = (name: string, args, global = 1, local?: number) =>
    program.kernel(name).run(args, { global, local });
  const ints = (maxPackets: number) => context.createPipe({ packetBytes: 4, maxPackets });
  /** By one work-item, since those of a group may run in any order. */
  const take = async (pipe: Pipe, count: number) => {
    const values = new Int32Array(count);
    await run("take_in_order", [pipe, values, count]);
    return [...values];
  };
  return { context, run, ints, take };
}

async function pipeTests(code: string | Uint8Array, check = false) {
  const { context, run, ints, take } = await open(code, check);
  afterAll(() => expect(context.findings).toEqual([]));

  test("lanes that differ each get one unbroken run", async () => {
    const pipe = ints(96);
    await run("put_uneven", [pipe], 64, 32);
    const values = await take(pipe, 96);
    const order = [...new Set(values)];
    expect(ascending(order)).toEqual([...iota(64)].filter((id) => id % 4 !== 0));
    expect(values).toEqual(order.flatMap((id) => Array(id % 4).fill(id)));
  });

  test("work-groups reserve as one, and the group that does not fit gets nothing", async () => {
    const pipe = ints(5 * 40 + 39);
    const values = new Int32Array(6 * 40).fill(-1);
    await run("put_by_group", [pipe], 6 * 40, 40);
    await run("take_by_group", [pipe, values], 6 * 40, 40);
    const runs = [0, 1, 2, 3, 4, 5].map((group) => [...values.slice(40 * group, 40 * group + 40)]);
    const filled = runs.filter(([first]) => first >= 0);
    expect(new Set(filled.map(([first]) => first / 40)).size).toBe(5);
    expect(filled).toEqual(filled.map(([first]) => [...iota(40)].map((i) => first + i)));
  });

  test("sub-groups reserve as one, a partial one too", async () => {
    const [from, to] = [ints(20), ints(20)];
    await run("put_by_group", [from], 20, 20);
    await run("relay_by_sub_group", [from, to], 20, 20);
    const reversed = [...iota(20)].reverse();
    expect(await take(to, 20)).toEqual([...reversed.slice(4), ...reversed.slice(0, 4)]);
  });

  test("structs pass through a function, from private and local memory", async () => {
    const pipe = context.createPipe({ packetBytes: RECORD_BYTES, maxPackets: 4 });
    const sums = new Float32Array(4);
    await run("put_records", [pipe], 4, 4);
    await run("take_records", [pipe, sums]);
    expect([...sums]).toEqual([3, 14, 25, 36]);
  });

  // These add no kind of access, and checked kernels are slow to compile.
  if (check) return;

  test("a full pipe takes no more, and an empty one gives nothing", async () => {
    const pipe = ints(1000);
    const [went, taken] = [new Int32Array(1500), new Int32Array(1500)];
    const counts = new Uint32Array(2);
    await run("put", [pipe, iota(1500), went], 1500);
    await run("measure", [pipe, counts]);
    expect([...counts]).toEqual([1000, 1000]);
    await run("take", [pipe, taken], 1500);
    const sent = [...iota(1500)].filter((id) => went[id]);
    expect(ascending(taken)).toEqual([...Array(500).fill(-1), ...sent]);
    await run("measure", [pipe, counts]);
    expect([...counts]).toEqual([0, 1000]);
  });

  test("reservations keep their order, however they are committed, round the ring", async () => {
    const pipe = ints(7);
    const valid = new Int32Array(3);
    const reserve = async (first: number, second: number) => {
      await run("put_two_runs", [pipe, first, second, valid]);
      return [...valid];
    };
    for (let lap = 0; lap < 3; lap++) {
      expect(await reserve(3, 2)).toEqual([1, 0, 1]);
      expect(await take(pipe, 6)).toEqual([100, 101, 102, 200, 201, -1]);
    }
    expect(await reserve(2 ** 32 - 1, 5)).toEqual([0, 0, 1]);
    expect(await reserve(3, 2)).toEqual([0, 0, 1]);
    expect(await reserve(0, 1)).toEqual([1, 0, 0]);
    expect(await take(pipe, 8)).toEqual([200, 201, 202, 203, 204, 200, 201, -1]);
  });
}

describe("from source", () => pipeTests(source));
describe("in checked mode, with no finding", () => pipeTests(source, true));
describeUnless(lackOfClang(), "from SPIR-V", () =>
  pipeTests(compileToSpirv(source, ["-cl-std=CL2.0", "-O0"])),
);

describe("misuse", async () => {
  const { context, run, ints } = await open(source, true);

  test("a pipe's packets have the size of the kernel's", async () => {
    const wide = context.createPipe({ packetBytes: 8, maxPackets: 1 });
    const counts = new Uint32Array(2);
    await expect(run("measure", [wide, counts])).rejects.toThrow("packets of 4 bytes, not of 8");
    await expect(run("measure", [counts, counts])).rejects.toThrow("must be a pipe");
    await expect(run("measure", [ints(1), ints(1)])).rejects.toThrow("not a pipe");
    expect(() => ints(2 ** 32)).toThrow("'maxPackets' must be an integer from 1 to");
  });

  test("checked mode finds a packet that lies outside its buffer", async () => {
    await run("put", [ints(4), iota(3), new Int32Array(4)], 4);
    expect(context.findings).toMatchObject([
      {
        kind: "out-of-bounds",
        memory: { name: "values", offset: 12 },
        source: { text: expect.stringContaining("write_pipe") },
      },
    ]);
  });
});
