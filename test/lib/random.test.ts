import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { createContext } from "../../src/index.js";
import { MersenneTwister, Philox, randomSource } from "../../src/lib/random/index.js";
import { expectSame, named, onEachTarget, posingAs } from "./support.js";

/** The recurrence as the paper states it, over one long sequence. */
function referenceTwister(seed: number, count: number) {
  const x = new Uint32Array(624 + count);
  x[0] = seed;
  for (let k = 1; k < 624; k++) x[k] = Math.imul(1812433253, x[k - 1] ^ (x[k - 1] >>> 30)) + k;
  for (let k = 0; k < count; k++) {
    const joined = (x[k] & 0x80000000) | (x[k + 1] & 0x7fffffff);
    x[k + 624] = x[k + 397] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
  }
  return x.subarray(624).map((word) => {
    let y = word ^ (word >>> 11);
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return y ^ (y >>> 18);
  });
}

/** Random123's known answers for Philox4x32-10: the counter, the key and the block. */
const PHILOX_ANSWERS = [
  [
    [0, 0, 0, 0],
    [0, 0],
    [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8],
  ],
  [
    Array(4).fill(0xffffffff),
    Array(2).fill(0xffffffff),
    [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd],
  ],
  [
    [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
    [0xa4093822, 0x299f31d0],
    [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
  ],
];

const joinWords = (low: number, high: number) => (BigInt(high) << 32n) | BigInt(low);
const wordsOf = (generator, count: number) => generator.words(new Uint32Array(count));
const digest = (data) => createHash("sha256").update(data).digest("hex").slice(0, 16);
const unitDouble = (a: number, b: number) => ((a >>> 5) * 2 ** 26 + (b >>> 6)) / 2 ** 53;

await onEachTarget(({ context, buildsSlowly, hasDoubles }) => {
  test("MT19937 gives the published values for both seedings", async () => {
    // The C++ standard's check of std::mt19937, and the output file of the reference code.
    expect((await wordsOf(new MersenneTwister(context), 10_000))[9999]).toBe(4123659995);
    const keyed = new MersenneTwister(context, { seed: [0x123, 0x234, 0x345, 0x456] });
    const words = await wordsOf(keyed, 1000);
    expect([words[0], words[1], words[999]]).toEqual([1067595299, 955945823, 3460025646]);
    // Python's generator, with a key that is longer than the state.
    const seed = Uint32Array.from({ length: 700 }, (_, index) => index + 1);
    const long = await wordsOf(new MersenneTwister(context, { seed }), 2);
    expect([...long]).toEqual([1434167400, 83764642]);
  });

  test("MT19937's jumps land where the steps do", async () => {
    const reference = referenceTwister(7, 2_300_000);
    const generator = new MersenneTwister(context, { seed: 7 });
    expectSame(await wordsOf(generator.skip(1), 5), reference.slice(1, 6));
    expectSame(await wordsOf(generator.skip(99_994), 2_200_000), reference.slice(100_000));
  });

  test("MT19937's streams are 2^128 words apart", async () => {
    // From the state that NumPy's MT19937.jumped() gives, read from its position on.
    expect([...(await wordsOf(new MersenneTwister(context, { stream: 1 }), 3))]).toEqual([
      1297186950, 2930575927, 3015810866,
    ]);
  });

  test("Philox gives the published values", async () => {
    for (const [counter, key, block] of PHILOX_ANSWERS) {
      const options = {
        seed: joinWords(key[0], key[1]),
        stream: joinWords(counter[2], counter[3]),
      };
      const generator = new Philox(context, options).skip(4n * joinWords(counter[0], counter[1]));
      expect([...(await wordsOf(generator, 4))]).toEqual(block);
    }
  });

  test("normal floats are Box and Muller's, in the same bits on every device", async () => {
    const words = await wordsOf(new Philox(context), 100_000);
    const values = await new Philox(context).normal(new Float32Array(50_000));
    const errors = values.map((value, i) => {
      const radius = Math.sqrt(
        -2 * Math.log(Math.fround(Math.fround(words[2 * i]) + 0.5) / 2 ** 32),
      );
      return Math.abs(
        value - radius * Math.sin((((words[2 * i + 1] | 0) + 0.5) * Math.PI) / 2 ** 32),
      );
    });
    expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(1.5e-6);
    expect(digest(values)).toBe("59145efc01d232e9");
  });

  if (hasDoubles) {
    test("so are normal doubles", async () => {
      const words = await wordsOf(new Philox(context), 200_000);
      const values = await new Philox(context).normal(new Float64Array(50_000));
      const errors = values.map((value, i) => {
        const [u, v] = [0, 2].map((k) => unitDouble(words[4 * i + k], words[4 * i + k + 1]));
        return Math.abs(value - Math.sqrt(-2 * Math.log(1 - u)) * Math.sin((v - 0.5) * Math.PI));
      });
      expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(4e-15);
      expect(digest(values)).toBe("0d3b58c229990b7c");
    });
  }

  if (buildsSlowly) return;

  test("normal values have the moments and tails that they should", async () => {
    const values = await new MersenneTwister(context).normal(new Float32Array(1_000_000));
    const mean = (term) => values.reduce((sum, value) => sum + term(value), 0) / values.length;
    expect(mean((x) => x)).toBeCloseTo(0, 2);
    expect(mean((x) => x * x)).toBeCloseTo(1, 2);
    expect(mean((x) => (x * x) ** 2)).toBeCloseTo(3, 1);
    expect(mean((x) => Number(x > 2))).toBeCloseTo(0.02275, 3);
  });

  if (hasDoubles) {
    test("uniform doubles are those of NumPy's RandomState and of Python", async () => {
      const draw = (seed) => new MersenneTwister(context, { seed }).uniform(new Float64Array(2));
      expect([...(await draw(42))]).toEqual([0.3745401188473625, 0.9507143064099162]);
      expect([...(await draw([42]))]).toEqual([0.6394267984578837, 0.025010755222666936]);
    });
  }

  test.each(named([Philox, MersenneTwister]))(
    "%s does not care how draws are split",
    async (_, Kind) => {
      const lengths = [1, 0, 2, 2, 619, 624, 1249, 3, 1500];
      for (const [draw, type] of [
        ["words", Uint32Array],
        ["normal", Float32Array],
      ] as const) {
        const whole = await new Kind(context).skip(1)[draw](context.createBuffer(type, 4000));
        const generator = new Kind(context).skip(1);
        const parts = await Promise.all(lengths.map((length) => generator[draw](new type(length))));
        expectSame(type.from(parts.flatMap((part) => [...part])), await whole.read());
      }
    },
  );

  test("a kernel of one's own draws what the host would", async () => {
    const program = await context.build(`${randomSource}
      kernel void own(global uint *states, global float2 *twister, global float2 *philox) {
        size_t id = get_global_id(0);
        weft_mt first;
        weft_mt_load(&first, states, id);
        twister[id].x = weft_mt_uniform(&first);
        twister[id].y = weft_mt_normal(&first);
        weft_mt_save(&first, states, id);
        weft_philox second;
        weft_philox_open(&second, 9, id);
        for (int k = 0; k < 3; k++) weft_philox_next(&second);
        philox[id].x = weft_philox_uniform(&second);
        philox[id].y = weft_philox_normal(&second);
      }
      kernel void extremes(global const uint *words, global float *out) {
        out[0] = weft_normal_from(words[0], words[1]);
        out[1] = weft_normal_from(words[2], words[1]);
        out[2] = weft_uniform_from(words[2]);
      }`);
    const states = await MersenneTwister.createStates(context, 5, { seed: 9, stream: 2 });
    const [twister, philox] = [new Float32Array(10), new Float32Array(10)];
    for (const _ of [1, 2])
      await program.kernel("own").run([states, twister, philox], { global: 5 });
    const pair = async (generator) => [
      ...(await generator.skip(3).uniform(new Float32Array(1))),
      ...(await generator.normal(new Float32Array(1))),
    ];
    for (const id of [0, 3, 4]) {
      const own = (values) => [...values.slice(2 * id, 2 * id + 2)];
      expect(own(twister)).toEqual(
        await pair(new MersenneTwister(context, { seed: 9, stream: 2 + id })),
      );
      expect(own(philox)).toEqual(await pair(new Philox(context, { seed: 9, stream: id })));
    }

    const out = new Float32Array(3);
    const words = Uint32Array.of(0, 2 ** 31 - 1, 2 ** 32 - 1);
    await program.kernel("extremes").run([words, out], { global: 1 });
    expect([...out]).toEqual([expect.closeTo(6.7637, 3), expect.closeTo(0, 3), 1 - 2 ** -24]);
  });
});

const narrow = posingAs(await createContext(), { computeUnits: 80, maxWorkGroupSize: 64 });

test("many compute units with small groups make the same sequence", async () => {
  const reference = referenceTwister(1, 4_500_010);
  const generator = new MersenneTwister(narrow, { seed: 1 });
  expectSame(await wordsOf(generator, 4_500_000), reference.subarray(0, -10));
  expectSame(await wordsOf(generator, 10), reference.subarray(-10));
});

test("a refusal names the argument, and uses no words", async () => {
  using context = await createContext();
  const generator = new Philox(context);
  const refusals: [() => unknown, string][] = [
    [() => new Philox(context, { seed: -1 }), "'seed' must be an integer from 0"],
    [() => new Philox(context, { stream: 2 ** 60 }), "a bigint beyond 2^53"],
    [() => new Philox(context, { sed: 1 }), "there is no option 'sed'"],
    [() => new Philox({ seed: 1 }), "the context must be"],
    [() => new MersenneTwister(context, { seed: 2 ** 32 }), "'seed' must be an integer from 0"],
    [() => new MersenneTwister(context, { seed: [] }), "'seed' must be a 32-bit number"],
    [() => new MersenneTwister(context, { seed: [1, 0.5] }), "word 1 of 'seed'"],
    [() => MersenneTwister.createStates(context, 0), "'count' must be"],
    [() => generator.skip(-1), "'words' must be"],
    [() => generator.uniform(new Int32Array(4)), "'out' must be a Float32Array or Float64Array"],
    [() => generator.words(10), "'out' must be a Uint32Array"],
    [() => generator.words(narrow.createBuffer(Uint32Array, 1)), "'out' belongs to another"],
  ];
  for (const [call, message] of refusals) {
    await expect((async () => call())()).rejects.toThrow(message);
  }
  expect(generator.position).toBe(0n);
});
