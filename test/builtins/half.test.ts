import { expect, test } from "vitest";
import { halfBits } from "../../src/compiler/ir/half.js";
import { buildModule } from "../support/interpret.js";
import { runKernel } from "../support/run-kernel.js";
import { runnersByLevel } from "../support/runners.js";
import { halfValue, modes, roundToFormat, roundToInteger } from "./rounding.js";
import { edgesOf, fromArray, randomValues, saturate, toArray } from "./support.js";

const allHalves = Uint16Array.from({ length: 2 ** 16 }, (_, bits) => bits);
/** The step is odd, so the last bits vary. */
const someHalves = allHalves.filter((bits) => bits % 61 === 0 || bits % 1024 === 0);
const nearest = (value: number) => roundToFormat(value, "half", "rte");

/** Each finite half, the tie above it, and the numbers that are `step` off that tie. */
function aroundTies(halves: Uint16Array, step: number) {
  return [...halves]
    .filter((bits) => Number.isFinite(halfValue(bits)))
    .flatMap((bits) => {
      const next =
        (bits & 0x7fff) === 0x7bff ? 65536 * Math.sign(halfValue(bits)) : halfValue(bits + 1);
      const tie = (halfValue(bits) + next) / 2;
      return [halfValue(bits), tie, tie * (1 - step), tie * (1 + step)];
    });
}

const sampleHalves = Uint16Array.of(...someHalves, 0x3ff, 0x7bff, 0xfbff);

test("the compiler's own rounding to half is to the nearest", () => {
  const values = [...aroundTies(sampleHalves, 2 ** -52), ...(edgesOf("double") as number[])];
  expect(values.map((x) => halfValue(halfBits(x)))).toEqual(values.map(nearest));
});

test.each(runnersByLevel().flat())("halves convert on $name, flushing or not", (runner) => {
  const floats = Float32Array.from([...aroundTies(sampleHalves, 2 ** -23), ...edgesOf("float")]);
  const source = `
    kernel void widen(global float *out, global half *in) { out[get_global_id(0)] = in[get_global_id(0)]; }
    kernel void narrow(global half *out, global float *in) { out[get_global_id(0)] = in[get_global_id(0)]; }`;
  for (const options of ["", "-cl-denorms-are-zero"]) {
    const module = buildModule(source, { options, hasFma: runner.hasFma });
    const [wide, narrow] = [new Float32Array(allHalves.length), new Uint16Array(floats.length)];
    runner.run(module, "widen", wide.length, [wide, allHalves]);
    runner.run(module, "narrow", narrow.length, [narrow, floats]);
    expect(allHalves.filter((bits) => !Object.is(wide[bits], halfValue(bits)))).toHaveLength(0);
    expect(floats.filter((x, i) => !Object.is(halfValue(narrow[i]), nearest(x)))).toHaveLength(0);
  }
});

test.each(["float", "double", "short", "long", "ulong"] as const)(
  "convert_half of %s rounds once in each mode",
  async (type) => {
    const ties = aroundTies(sampleHalves, type === "float" ? 2 ** -23 : 2 ** -52);
    const near = type === "float" || type === "double" ? ties : ties.map(Math.round);
    const input = toArray(type, [...near, ...edgesOf(type), ...randomValues(type, 64)]);
    const stores = modes.map((mode, k) => `out[4 * i + ${k}] = convert_half_${mode}(in[i]);`);
    const source = `kernel void test(global half *out, global ${type} *in) {
      size_t i = get_global_id(0);
      ${stores.join(" ")}
    }`;
    const out = new Uint16Array(4 * input.length);
    await runKernel(source, input.length, [out, input]);
    const expected = fromArray(type, input).flatMap((x) =>
      modes.map((mode) => roundToFormat(x, "half", mode)),
    );
    expect(Array.from(out, halfValue)).toEqual(expected);
  },
);

test("a half converts to an integer in each mode", async () => {
  const finite = someHalves.filter((bits) => Number.isFinite(halfValue(bits)));
  const stores = modes.map((mode, k) => `out[4 * i + ${k}] = convert_short_sat_${mode}(in[i]);`);
  const source = `kernel void test(global short *out, global half *in) {
    size_t i = get_global_id(0);
    ${stores.join(" ")}
  }`;
  const out = new Int16Array(4 * finite.length);
  await runKernel(source, finite.length, [out, finite]);
  const expected = [...finite].flatMap((bits) =>
    modes.map((mode) => saturate("short", roundToInteger(halfValue(bits), mode))),
  );
  expect(fromArray("short", out)).toEqual(expected);
});

const correctlyRounded: Record<string, (x: number, y: number, z: number) => number> = {
  "x + y": (x, y) => x + y,
  "x * y": (x, y) => x * y,
  "x / y": (x, y) => x / y,
  "sqrt(x)": Math.sqrt,
  "fmod(x, y)": (x, y) => x % y,
  // Where a double rounds this sum, it is far from any tie between halves.
  "fma(x, y, z)": (x, y, z) => x * y + z,
};

async function evaluate(expression: string, reference: (...args: number[]) => number) {
  const count = someHalves.length;
  const source = `kernel void test(global half *out, global half *in) {
    size_t i = get_global_id(0);
    half x = in[i], y = in[i * 7 % ${count}], z = in[i * 13 % ${count}];
    out[i] = ${expression};
  }`;
  const out = new Uint16Array(count);
  await runKernel(source, count, [out, someHalves]);
  return Array.from(out, (bits, i) => {
    const args = [i, i * 7, i * 13].map((at) => halfValue(someHalves[at % count]));
    return { args, got: halfValue(bits), exact: reference(...args) };
  });
}

test.each(Object.entries(correctlyRounded))("%s is correctly rounded", async (...job) => {
  const results = await evaluate(...job);
  expect(results.filter(({ got, exact }) => !Object.is(got, nearest(exact)))).toEqual([]);
});

test.each(["sin", "exp", "log", "tanh", "atan2"] as const)(
  "%s is within 0.51 ulp",
  async (name) => {
    const results = await evaluate(name === "atan2" ? "atan2(x, y)" : `${name}(x)`, Math[name]);
    const isNear = (got: number, exact: number) =>
      [1 - 2 ** -18, 1 + 2 ** -18].some((slack) => Object.is(got, nearest(exact * slack)));
    expect(results.filter(({ got, exact }) => !isNear(got, exact))).toEqual([]);
  },
);

test("halves pass through local memory, and are printed", async () => {
  const source = `kernel void test(global half2 *data) {
    local half2 tile[2];
    event_t copied = async_work_group_copy(tile, data, 2, 0);
    wait_group_events(1, &copied);
    printf("%g %.2v2hf", tile[0].y, tile[1]);
  }`;
  const data = Uint16Array.from([0, 0.1, -1.5, 65504], halfBits);
  expect(await runKernel(source, 1, [data])).toBe("0.0999756 -1.50,65504.00");
});
