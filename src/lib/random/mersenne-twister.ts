/** MT19937. A long draw is cut into segments, and a work-group jumps to the start of each. */
import type { Context, DeviceBuffer } from "../../index.js";
import { checkBigInteger, checkContext, checkInteger, checkOptions } from "../checks.js";
import type { Distribution } from "./distributions.js";
import { MAX_ULONG, type Output, RandomStream } from "./random-stream.js";
import { buildDraw, spreadStates } from "./twister-kernels.js";
import { STATE_WORDS, seededState, type TwisterSeed } from "./twister-seeding.js";

const STREAM_WORDS = 2n ** 128n;
const MAX_STATES = 2 ** 20;
/** A jump takes about as long as making this many words. */
const MIN_SEGMENT_WORDS = 2 ** 20;

export interface MersenneTwisterOptions {
  /** A number, as `init_genrand` takes, or an array, as `init_by_array` does. The default is 5489. */
  seed?: TwisterSeed;
  /** Stream k starts k * 2^128 words into the seed's sequence. The default is 0. */
  stream?: number | bigint;
}

/** The seed's state, and the distance from it to the stream. */
function locate(options: MersenneTwisterOptions): [state: Uint32Array, distance: bigint] {
  checkOptions(options, ["seed", "stream"]);
  const { seed, stream = 0 } = options;
  return [seededState(seed), checkBigInteger("'stream'", stream, 0n, MAX_ULONG) * STREAM_WORDS];
}

export class MersenneTwister extends RandomStream {
  #state: Uint32Array;
  /** The position of `#state`. It is negative before the jump to the start of the stream. */
  #statePosition: bigint;

  /** The states of `count` streams, from `stream` on, for `weft_mt_load` in a kernel. */
  static async createStates(
    context: Context,
    count: number,
    options: MersenneTwisterOptions = {},
  ): Promise<DeviceBuffer<Uint32Array>> {
    checkContext(context);
    checkInteger("'count'", count, 1, MAX_STATES);
    const [origin, distance] = locate(options);
    return spreadStates(context, origin, { count, distance, spacing: STREAM_WORDS });
  }

  constructor(context: Context, options: MersenneTwisterOptions = {}) {
    super(context);
    const [state, distance] = locate(options);
    this.#state = state;
    this.#statePosition = -distance;
  }

  /** @internal */
  protected async fill(out: Output, distribution: Distribution, position: bigint): Promise<void> {
    const { context } = this;
    const { length } = out;
    const { words } = distribution;
    const share = Math.ceil(length / context.device.computeUnits);
    const segmentLength = Math.max(share, MIN_SEGMENT_WORDS / words);
    const count = Math.ceil(length / segmentLength);

    const kernel = await buildDraw(context, distribution);
    const distance = position - this.#statePosition;
    const spacing = BigInt(segmentLength * words);
    const states = await spreadStates(context, this.#state, { count, distance, spacing });
    try {
      const endState = new Uint32Array(STATE_WORDS);
      await kernel.runGroups(count, [length, out, segmentLength, states, 0, endState]);
      this.#state = endState;
      this.#statePosition = position + BigInt(length * words);
    } finally {
      states.release();
    }
  }
}
