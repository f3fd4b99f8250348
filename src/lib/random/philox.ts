/** Philox4x32-10, whose every block of four words is a function of its place in the stream. */
import type { Context } from "../../index.js";
import { checkBigInteger, checkOptions } from "../checks.js";
import { buildGroupKernel } from "../group-kernel.js";
import { type Distribution, distributionSource } from "./distributions.js";
import { source as drawSource } from "./philox-draw.generated.js";
import { MAX_ULONG, type Output, RandomStream } from "./random-stream.js";
import { PHILOX_SOURCE } from "./source.js";

const GROUP_SIZE = 256;
const BLOCK_WORDS = 4;

export interface PhiloxOptions {
  /** Of 64 bits. The default is 0. */
  seed?: number | bigint;
  /** Of 64 bits. The default is 0. A seed's streams have 2^66 words each, and never overlap. */
  stream?: number | bigint;
}

export class Philox extends RandomStream {
  readonly #seed: bigint;
  readonly #stream: bigint;

  constructor(context: Context, options: PhiloxOptions = {}) {
    super(context);
    checkOptions(options, ["seed", "stream"]);
    const { seed = 0, stream = 0 } = options;
    this.#seed = checkBigInteger("'seed'", seed, 0n, MAX_ULONG);
    this.#stream = checkBigInteger("'stream'", stream, 0n, MAX_ULONG);
  }

  /** @internal */
  protected async fill(out: Output, distribution: Distribution, position: bigint): Promise<void> {
    const source = PHILOX_SOURCE + distributionSource(distribution) + drawSource;
    const kernel = await buildGroupKernel(this.context, source, "draw", GROUP_SIZE);
    const blocks = Math.ceil((out.length * distribution.words) / BLOCK_WORDS);
    const firstBlock = BigInt.asUintN(64, position / BigInt(BLOCK_WORDS));
    const skipped = position % BigInt(BLOCK_WORDS);
    await kernel.runItems(blocks, [out.length, out, this.#seed, this.#stream, firstBlock, skipped]);
  }
}
