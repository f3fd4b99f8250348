/** Each lesson with its own settings, against a reference in JavaScript. */
import { expect, test, vi } from "vitest";
import { LESSONS } from "../../src/playground/lessons/index.js";
import { settingsOf } from "../../src/playground/model/draft.js";
import { runDraft } from "./support.js";

// The back end that runs them in the page.
vi.stubEnv("WEFTCL_BACKEND", "wasm");

function runLesson(fragment: string, changes = {}, pictures = {}) {
  const { draft } = LESSONS.find((lesson) => lesson.fragment === fragment);
  return runDraft(draft.source, { ...settingsOf(draft), ...changes }, pictures);
}

const tabulate = (length: number, at: (index: number) => number) =>
  Array.from({ length }, (_, index) => at(index));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function expectClose(actual: number[], expected: number[], tolerance: number) {
  expect(actual).toHaveLength(expected.length);
  const worst = actual.reduce((most, value, i) => Math.max(most, Math.abs(value - expected[i])), 0);
  expect(worst).toBeLessThanOrEqual(tolerance);
}

test("vector add", async () => {
  const read = await runLesson("vector-add");
  expectClose(
    read("c"),
    tabulate(512, (i) => Math.sin(i / 40) + 0.3 * Math.sin(i / 4)),
    1e-5,
  );
});

test("image filter", async () => {
  const [width, height] = [160, 100];
  const photo = Uint8ClampedArray.from(
    { length: 4 * width * height },
    (_, i) => 100 + ((i * i) % 47),
  );
  const read = await runLesson("image-filter", { global: "160, 100" }, { photo });
  const clamp = (value: number, size: number) => Math.min(Math.max(value, 0), size - 1);
  const expected = tabulate(photo.length, (i) => {
    const [channel, x, y] = [i % 4, (i >> 2) % width, Math.floor(i / 4 / width)];
    const at = (dx: number, dy: number) =>
      photo[4 * (clamp(y + dy, height) * width + clamp(x + dx, width)) + channel];
    const across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    return channel === 3 ? 255 : Math.min(1.5 * Math.hypot(across, down), 255);
  });
  expectClose(read("result", Uint8Array), expected, 0.6);
});

test("Mandelbrot", async () => {
  const pixels = (await runLesson("mandelbrot"))("pixels", Uint8Array);
  const color = (x: number, y: number) => {
    const c = [-0.65 + ((x - 480) * 3.6) / 960, ((320 - y) * 3.6) / 960];
    let [re, im, n] = [0, 0, 0];
    for (; n < 200 && re * re + im * im < 256; n++) {
      [re, im] = [re * re - im * im + c[0], 2 * re * im + c[1]];
    }
    const time = Math.sqrt(n + 4 - Math.log2(Math.log2(re * re + im * im)));
    const wave = (phase: number) => (n < 200 ? 127.5 - 127.5 * Math.cos(time + phase) : 0);
    return [wave(-1.9), wave(-1.4), wave(-0.7), 255];
  };
  const sample = tabulate(20_000, (i) => (i * 7919) % (960 * 640));
  const wrong = sample.filter((at) =>
    color(at % 960, Math.floor(at / 960)).some(
      (level, k) => !(Math.abs(pixels[4 * at + k] - level) <= 2),
    ),
  );
  // At the set's edge, `float` and `double` part ways.
  expect(wrong.length).toBeLessThan(sample.length / 200);
});

test("reduction", async () => {
  const read = await runLesson("reduction");
  const values = read("values");
  expect(sum(values)).toBeGreaterThan(1000);
  expectClose(
    read("sums"),
    tabulate(32, (group) => sum(values.slice(256 * group, 256 * group + 256))),
    1e-3,
  );
});

test("n-body", async () => {
  let stars = (await runLesson("n-body", { steps: "1" }))("stars");
  const read = await runLesson("n-body", { steps: "3" });
  for (let step = 0; step < 3; step++) {
    const before = stars;
    stars = tabulate(2048, (star) => 4 * star).flatMap((at) => {
      let [x, y, vx, vy] = before.slice(at, at + 4);
      const attract = (towardX: number, towardY: number, mass: number) => {
        const square = (towardX - x) ** 2 + (towardY - y) ** 2 + 0.01;
        const kick = (0.006 * mass) / (square * Math.sqrt(square));
        vx += kick * (towardX - x);
        vy += kick * (towardY - y);
      };
      attract(0, 0, 1);
      for (let other = 0; other < before.length; other += 4)
        attract(before[other], before[other + 1], 0.1 / 2048);
      return [x + 0.006 * vx, y + 0.006 * vy, vx, vy];
    });
  }
  expectClose(read("next"), stars, 1e-5);
});

test("FFT", async () => {
  const read = await runLesson("fft");
  const [signal, spectrum] = [read("signal"), read("spectrum")];
  const part = (k: number, wave: (angle: number) => number) =>
    sum(signal.map((value, i) => value * wave((2 * Math.PI * i * k) / 512)));
  expectClose(
    spectrum,
    tabulate(256, (k) => Math.hypot(part(k, Math.cos), part(k, Math.sin)) / 256),
    1e-5,
  );
  expect(tabulate(256, (k) => k).filter((k) => spectrum[k] > 0.3)).toEqual([40, 105]);
});

function* mersenneTwister(seed: number) {
  const state = new Uint32Array(624).fill(seed);
  for (let i = 1; i < 624; i++)
    state[i] = Math.imul(1812433253, state[i - 1] ^ (state[i - 1] >>> 30)) + i;
  for (;;) {
    for (let i = 0; i < 624; i++) {
      const joined = (state[i] & 0x80000000) | (state[(i + 1) % 624] & 0x7fffffff);
      state[i] = state[(i + 397) % 624] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    }
    for (let word of state) {
      word ^= word >>> 11;
      word ^= (word << 7) & 0x9d2c5680;
      word ^= (word << 15) & 0xefc60000;
      yield (word ^ (word >>> 18)) >>> 0;
    }
  }
}

test("Mersenne Twister", async () => {
  const reference = mersenneTwister(5489);
  // The value that the C++ standard requires of std::mt19937.
  expect(tabulate(10_000, () => reference.next().value).at(-1)).toBe(4123659995);

  const histogram = new Array(61).fill(0);
  for (let item = 0; item < 256; item++) {
    const numbers = mersenneTwister(5489 + item);
    const die = () => 1 + Math.floor((numbers.next().value * 6) / 2 ** 32);
    for (let i = 0; i < 500; i++) histogram[sum(tabulate(10, die))]++;
  }
  expect((await runLesson("mersenne-twister"))("histogram", Uint32Array)).toEqual(histogram);
});
