/** The two ways in which MT19937's reference code of 2002 makes a state. */
import { checkInteger, invalid } from "../checks.js";

export const STATE_WORDS = 624;

const MAX_WORD = 2 ** 32 - 1;
const DEFAULT_SEED = 5489;
/** Where the seeding by an array starts. */
const ARRAY_SEED = 19650218;

export type TwisterSeed = number | readonly number[] | Uint32Array;

export function seededState(seed: TwisterSeed = DEFAULT_SEED): Uint32Array {
  if (typeof seed === "number") return fromWord(checkInteger("'seed'", seed, 0, MAX_WORD));
  const isList = Array.isArray(seed) || seed instanceof Uint32Array;
  if (!isList || seed.length === 0) {
    throw invalid("'seed'", "a 32-bit number, or an array of at least one", seed);
  }
  return fromKey(
    Array.from(seed, (word, index) => checkInteger(`word ${index} of 'seed'`, word, 0, MAX_WORD)),
  );
}

function scramble(word: number, multiplier: number): number {
  return Math.imul(word ^ (word >>> 30), multiplier);
}

/** As `init_genrand`. */
function fromWord(seed: number): Uint32Array {
  const state = new Uint32Array(STATE_WORDS);
  state[0] = seed;
  for (let i = 1; i < STATE_WORDS; i++) state[i] = scramble(state[i - 1], 1812433253) + i;
  return state;
}

/** As `init_by_array`: two sweeps round the words from 1 on, the first of which adds the key. */
function fromKey(key: number[]): Uint32Array {
  const state = fromWord(ARRAY_SEED);
  const keySteps = Math.max(STATE_WORDS, key.length);
  let previous = state[0];
  for (let step = 0; step < keySteps + STATE_WORDS - 1; step++) {
    const i = 1 + (step % (STATE_WORDS - 1));
    const k = step % key.length;
    if (step < keySteps) state[i] = (state[i] ^ scramble(previous, 1664525)) + key[k] + k;
    else state[i] = (state[i] ^ scramble(previous, 1566083941)) - i;
    previous = state[i];
  }
  // Only this bit of the first word counts, and it keeps the state from being all zeros.
  state[0] = 2 ** 31;
  return state;
}
