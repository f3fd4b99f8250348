import { describe, expect, test, vi } from "vitest";
import { Kernel } from "../../src/api/kernel.js";
import { ClError, type Context, createContext } from "../../src/index.js";
import { createConvolution, createFft } from "../../src/lib/fft/index.js";
import {
  binsOf,
  convolve,
  dft,
  noise,
  realDft,
  realParts,
  relativeError,
  toComplex,
} from "./fft-reference.js";
import { onEachTarget } from "./support.js";

const EPSILON = { Float32Array: 2 ** -24, Float64Array: 2 ** -53 };

async function checkTransform(context: Context, options) {
  const { shape, real, type = Float32Array } = options;
  using fft = await createFft(context, options);
  const signal = noise(fft.signalLength);
  const spectrum = (real ? realDft : dft)(signal, shape);
  const tolerance = 12 * EPSILON[type.name];
  expect(relativeError(await fft.forward(new type(signal)), spectrum)).toBeLessThan(tolerance);
  expect(relativeError(await fft.inverse(new type(spectrum)), signal)).toBeLessThan(tolerance);
}

async function checkConvolution(context: Context, options, resultShape: number[]) {
  const { shape, filterShape, batch = 1, complex } = options;
  using plan = await createConvolution(context, options);
  expect(plan.resultShape).toEqual(resultShape);
  const [signal, filter] = [[batch, ...shape], filterShape].map((lengths, seed) =>
    noise(
      lengths.reduce((a, b) => a * b, complex ? 2 : 1),
      seed,
    ),
  );
  const widen = complex ? (values) => values : toComplex;
  const expected = convolve([widen(signal), shape], [widen(filter), filterShape], resultShape);
  const result = await plan.run(new Float32Array(signal), new Float32Array(filter));
  expect(relativeError(result, complex ? expected : realParts(expected))).toBeLessThan(1e-6);
}

await onEachTarget(({ context, buildsSlowly, hasDoubles }) => {
  test("a batch of real transforms that does not fill its last work-group", () =>
    checkTransform(context, { shape: [24], batch: 19, real: true }));

  test("a convolution", () =>
    checkConvolution(context, { shape: [3], filterShape: [2], complex: true }, [4]));

  if (buildsSlowly) return;

  test.each([
    { shape: [1], batch: 3 },
    { shape: [1], real: true },
    { shape: [2], real: true },
    { shape: [7 * 11 * 13] },
    { shape: [17], batch: 2, real: true },
    { shape: [19, 10], real: true },
    { shape: [3, 1, 5], batch: 2 },
    { shape: [4, 6, 9], real: true },
    { shape: [128, 2], batch: 90 },
  ])("%j agrees with the definition, both ways", (options) => checkTransform(context, options));

  test.runIf(hasDoubles)("double precision, for a prime length", () =>
    checkTransform(context, { shape: [101], type: Float64Array }),
  );

  test.each([
    [{ shape: [5, 4], filterShape: [2, 7], mode: "same", batch: 2 }, [5, 4]],
    [{ shape: [2, 1, 3], filterShape: [3, 2, 4], mode: "valid" }, [2, 2, 2]],
  ])("the convolution %j", (options, shape) => checkConvolution(context, options, shape));

  test("calls that overlap keep their inputs, and results can stay on the device", async () => {
    using fft = await createFft(context, { shape: 4, norm: "ortho" });
    const signal = Float32Array.of(2, 0, 0, 0, 0, 0, 0, 0);
    const first = fft.forward(signal);
    signal.set([0, 0, 2]);
    const second = fft.forward(signal);
    expect(relativeError(await first, [1, 0, 1, 0, 1, 0, 1, 0])).toBe(0);
    expect(relativeError(await second, [1, 0, 0, -1, -1, 0, 0, 1])).toBe(0);

    using input = context.createBuffer(signal);
    using output = context.createBuffer(Float32Array, 8);
    fft.forward(input, { into: output });
    expect(await fft.inverse(output, { into: output })).toBe(output);
    expect(relativeError(await output.read(), signal)).toBe(0);
    expect(await input.read()).toEqual(Float32Array.of(0, 0, 2, 0, 0, 0, 0, 0));
    expect(await fft.forward(signal, { into: signal })).toBe(signal);
    expect(signal).toEqual(await second);
  });
});

const context = await createContext();

describe("the error grows no faster than log N", () => {
  /** Of the bins that a sample of them stands for. */
  async function errorAt(length: number, type) {
    using fft = await createFft(context, { shape: length, type });
    const signal = noise(2 * length);
    const spectrum = await fft.forward(new type(signal));
    const bin = binsOf(length);
    const sample = Array.from({ length: 12 }, (_, at) => (at * 104_729 + 5) % length);
    const actual = sample.flatMap((k) => [spectrum[2 * k], spectrum[2 * k + 1]]);
    return relativeError(
      actual,
      sample.flatMap((k) => bin(signal, k)),
    );
  }

  test.each([
    [2 ** 6, Float32Array],
    [2 ** 16, Float32Array],
    [3 * 2 ** 17, Float64Array],
    [61, Float32Array],
    [131_071, Float32Array],
    [16_411, Float64Array],
  ])("at %d points", async (length, type) => {
    const bound = 0.6 * Math.log2(length) * EPSILON[type.name];
    expect(await errorAt(length, type)).toBeLessThan(bound);
  });
});

describe("with a GPU's tiling and small limits", () => {
  async function smallGpu() {
    const limited = await createContext();
    Object.assign(limited.device, { type: "gpu", localMemoryBytes: 8192, maxWorkGroupSize: 64 });
    return limited;
  }

  test("work-items share columns, and a long axis takes several passes", async () => {
    using limited = await smallGpu();
    await checkTransform(limited, { shape: [60, 40] });
  });

  test("work-groups shrink to a kernel's own limit", async () => {
    using limited = await smallGpu();
    using _limit = vi.spyOn(Kernel.prototype, "maxWorkGroupSize", "get").mockReturnValue(4);
    using run = vi.spyOn(Kernel.prototype, "run");
    await checkTransform(limited, { shape: [12], batch: 20 });
    expect(run.mock.calls.map(([, { local }]) => local)).toEqual([
      [4, 1],
      [4, 1],
    ]);
  });
});

test.each([4, 5])("a real inverse of %d ignores the parts that must be zero", async (length) => {
  using fft = await createFft(context, { shape: length, real: true, norm: "forward" });
  const spectrum = length === 4 ? [1, 9, 0, 0, 2, 9] : [1, 9, 0, 0, 0, 0];
  const expected = length === 4 ? [3, -1, 3, -1] : [1, 1, 1, 1, 1];
  expect([...(await fft.inverse(new Float32Array(spectrum)))]).toEqual(expected);
});

test("convolutions that overlap keep their filters", async () => {
  using plan = await createConvolution(context, { shape: 1, filterShape: 1 });
  const results = [2, 5].map((tap) => plan.run(Float32Array.of(3), Float32Array.of(tap)));
  expect((await Promise.all(results)).join()).toBe("6,15");
  await expect(plan.run(Float32Array.of(3), new Float32Array(0))).rejects.toThrow(
    "the filter must have 1 elements, not 0",
  );
});

test.each([
  [{}, "'shape' must be a length or an array of 1 to 3 lengths, not undefined"],
  [{ shape: 0 }, "'shape' must be an integer of at least 1, not 0"],
  [{ shape: [] }, "not an array of 0"],
  [{ shape: [2, 2, 2, 2] }, "not an array of 4"],
  [{ shape: [4, 2.5] }, "each of 'shape' must be an integer of at least 1, not 2.5"],
  [{ shape: 4, batch: 0 }, "'batch' must be an integer of at least 1"],
  [{ shape: 4, real: "yes" }, "'real' must be true or false"],
  [{ shape: 4, norm: "none" }, "'norm' must be one of backward, ortho, forward"],
  [{ shape: 4, type: Int32Array }, "'type' must be Float32Array or Float64Array"],
  [{ shape: 4, size: 4 }, "there is no option 'size'"],
  [{ shape: 2 ** 40 }, "'shape' and 'batch' need an array of 2199023255552 numbers"],
  [{ shape: 536_870_909 }, "'shape' and 'batch' need an array of"],
])("the plan %j is refused", (options, reason) =>
  expect(createFft(context, options)).rejects.toThrow(reason),
);

test.each([
  [{ shape: 4, filterShape: 0 }, "'filterShape' must be an integer of at least 1"],
  [{ shape: [4, 4], filterShape: 2 }, "'filterShape' [2]: they need as many axes"],
  [{ shape: [4, 2], filterShape: [2, 4], mode: "valid" }, "at least as long on every axis"],
  [{ shape: 4, filterShape: 2, mode: "wrap" }, "'mode' must be one of full, same, valid"],
])("the convolution %j is refused", (options, reason) =>
  expect(createConvolution(context, options)).rejects.toThrow(reason),
);

test("wrong operands are refused by name", async () => {
  using fft = await createFft(context, { shape: 4 });
  using other = await createContext();
  const good = new Float32Array(8);
  const refuses = async (call: Promise<unknown>, reason: string) => {
    await expect(call).rejects.toThrow(reason);
    await expect(call).rejects.toBeInstanceOf(ClError);
  };
  await refuses(
    fft.forward(new Float32Array(4)),
    "the signal must have 8 elements, not 4 (a complex",
  );
  await refuses(
    fft.inverse(new Float64Array(8)),
    "the spectrum must be a Float32Array or a buffer",
  );
  await refuses(fft.forward([1, 2]), "not an array of 2");
  await refuses(fft.forward(good, { into: new Float32Array(9) }), "'into' must have 8 elements");
  await refuses(fft.forward(good, good), "the options must be an object");
  await refuses(fft.forward(other.createBuffer(good)), "the signal belongs to another context");
  fft.release();
  await refuses(fft.forward(good), "the plan has been released");
});

test("release frees all that a plan made, and lets started calls end", async () => {
  using buffers = vi.spyOn(context, "createBuffer");
  using programs = vi.spyOn(context, "build");
  const fft = await createFft(context, { shape: 4, real: true });
  const spectrum = fft.forward(Float32Array.of(1, 2, 3, 4));
  fft.release();
  expect(relativeError(await spectrum, [10, 0, -2, 2, -2, 0])).toBe(0);
  const made = await Promise.all(
    [...buffers.mock.results, ...programs.mock.results].map(({ value }) => value),
  );
  // How many buffers a plan needs depends on the device.
  expect(made.length).toBeGreaterThanOrEqual(3);
  expect(made.filter(({ released }) => !released)).toEqual([]);
});
