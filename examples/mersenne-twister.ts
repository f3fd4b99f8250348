/** Draws from many Mersenne Twisters at once. Usage: mersenne-twister.ts [PLATFORM] */
import { readFileSync } from "node:fs";
import { createContext } from "weftcl";
import { bestMilliseconds } from "./timing.js";

const STREAMS = 1024;
const COUNT = 10_000;

/** The C++ standard requires this as the 10,000th number of `std::mt19937` with its default seed. */
const PUBLISHED = { seed: 5489, index: 9999, value: 4_123_659_995 };

using context = await createContext({ platform: process.argv[2] });
const source = readFileSync(new URL("mersenne-twister.cl", import.meta.url), "utf8");
const draw = (await context.build(source)).kernel("draw");

const seeds = Uint32Array.from({ length: STREAMS }, (_, stream) => PUBLISHED.seed + stream);
const output = context.createBuffer(Uint32Array, STREAMS * COUNT);
const milliseconds = await bestMilliseconds(() =>
  draw.run({ seeds, numbers: output, count: COUNT }, { global: STREAMS, local: 64 }),
);
const numbers = await output.read();

const wrongStream = seeds.findIndex((seed, stream) =>
  referenceStream(seed).some((value, index) => value !== numbers[index * STREAMS + stream]),
);
if (wrongStream >= 0) throw new Error(`stream ${wrongStream} differs from the reference generator`);
const sample = numbers[PUBLISHED.index * STREAMS];
if (sample !== PUBLISHED.value) throw new Error(`${sample} is not the published value`);

const { name, platform } = context.device;
const rate = numbers.length / milliseconds / 1000;
console.log(`Mersenne Twister, ${STREAMS} streams of ${COUNT} numbers on ${name} (${platform})`);
console.log(`  result  stream 0 ends with ${sample}, as the C++ standard says it must`);
console.log(`  check   all ${numbers.length} numbers equal those of a generator in JavaScript`);
console.log(`  speed   ${milliseconds.toFixed(1)} ms, ${rate.toFixed(0)} million numbers a second`);

/** The recurrence as the paper states it, over one long sequence and with no state to reuse. */
function referenceStream(seed: number): Uint32Array {
  const words = new Uint32Array(624 + COUNT);
  words[0] = seed;
  for (let k = 1; k < 624; k++) {
    words[k] = Math.imul(1812433253, words[k - 1] ^ (words[k - 1] >>> 30)) + k;
  }
  for (let k = 0; k < COUNT; k++) {
    const joined = (words[k] & 0x80000000) | (words[k + 1] & 0x7fffffff);
    words[k + 624] = words[k + 397] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
  }
  return words.subarray(624).map(temper);
}

function temper(word: number): number {
  let bits = word ^ (word >>> 11);
  bits ^= (bits << 7) & 0x9d2c5680;
  bits ^= (bits << 15) & 0xefc60000;
  return bits ^ (bits >>> 18);
}
