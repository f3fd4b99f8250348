/** MT19937 on the device: drawing from a buffer of states, and making such states by jumps. */
import type { Context, DeviceBuffer } from "../../index.js";
import { buildGroupKernel, defines, type GroupKernel } from "../group-kernel.js";
import { type Distribution, distributionSource, RAW_WORDS } from "./distributions.js";
import { TWISTER_SOURCE } from "./source.js";
import { source as drawSource } from "./twister-draw.generated.js";
import { source as jumpSource } from "./twister-jump.generated.js";
import { DEGREE, doubleJump, jumpBy, type Polynomial, termsOf } from "./twister-polynomial.js";
import { STATE_WORDS } from "./twister-seeding.js";

export type States = DeviceBuffer<Uint32Array>;

/** A third of a state. Its halves down to 13 divide a state too. */
const GROUP_SIZE = 208;
/** Enough for a whole state at each power that a jump's polynomial can have. */
const SEQUENCE_WORDS = DEGREE + STATE_WORDS - 1;
/** Bounds the memory for their sequences, at 20 MiB. */
const STATES_PER_BATCH = 256;

export function buildDraw(
  context: Context,
  distribution: Distribution,
  isUntempered = false,
): Promise<GroupKernel> {
  const macros = defines({ UNTEMPERED: Number(isUntempered) });
  const source = TWISTER_SOURCE + macros + distributionSource(distribution) + drawSource;
  return buildGroupKernel(context, source, "draw", GROUP_SIZE);
}

/** Takes the first `count` states a jump ahead, and writes them from state `target` on. */
async function jumpStates(
  states: States,
  jump: Polynomial,
  count: number,
  target: number,
): Promise<void> {
  const { context } = states;
  const extend = await buildDraw(context, RAW_WORDS, true);
  const source = TWISTER_SOURCE + defines({ SEQUENCE_WORDS }) + jumpSource;
  const combine = await buildGroupKernel(context, source, "jump", GROUP_SIZE);
  const terms = termsOf(jump);
  const sequences = context.createBuffer(
    Uint32Array,
    Math.min(count, STATES_PER_BATCH) * SEQUENCE_WORDS,
  );
  try {
    for (let first = 0; first < count; first += STATES_PER_BATCH) {
      const batch = Math.min(STATES_PER_BATCH, count - first);
      const words = batch * SEQUENCE_WORDS;
      await extend.runGroups(batch, [words, sequences, SEQUENCE_WORDS, states, first, null]);
      const args = [sequences, terms, terms.length, states, target + first];
      await combine.runItems(batch * STATE_WORDS, args);
    }
  } finally {
    sequences.release();
  }
}

export interface Spread {
  count: number;
  /** In words, from the given state to the first. */
  distance: bigint;
  /** In words, from each state to the next. */
  spacing: bigint;
}

/** Makes evenly spaced states in a new buffer. Each round doubles their number. */
export async function spreadStates(
  context: Context,
  origin: Uint32Array,
  { count, distance, spacing }: Spread,
): Promise<States> {
  const states = context.createBuffer(Uint32Array, count * STATE_WORDS);
  try {
    await states.write(origin);
    if (distance > 0n) await jumpStates(states, jumpBy(distance), 1, 0);
    let jump: Polynomial | undefined;
    for (let made = 1; made < count; made *= 2) {
      jump = jump ? doubleJump(jump) : jumpBy(spacing);
      await jumpStates(states, jump, Math.min(made, count - made), made);
    }
    return states;
  } catch (error) {
    states.release();
    throw error;
  }
}
