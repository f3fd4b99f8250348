/** What all generators do: turn a stream of 32-bit words into values, in the order of the calls. */
import type { Context, DeviceBuffer, TypedArray } from "../../index.js";
import {
  checkBigInteger,
  checkContext,
  checkInteger,
  checkUsable,
  invalid,
  isBuffer,
  refusal,
  tagOf,
} from "../checks.js";
import { MAX_LENGTH } from "../group-kernel.js";
import { DISTRIBUTIONS, type Distribution } from "./distributions.js";

export const MAX_ULONG = 2n ** 64n - 1n;
const MAX_SKIP = 2n ** 128n;

/** A buffer, or a typed array on the host. A draw fills it and gives it back. */
export type Output<Data extends TypedArray = TypedArray> = Data | DeviceBuffer<Data>;

type Floats = Output<Float32Array> | Output<Float64Array>;

export abstract class RandomStream {
  readonly context: Context;
  #position = 0n;
  #lastDraw: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(context: Context) {
    checkContext(context);
    this.context = context;
  }

  /** How many words the calls so far have used or skipped. */
  get position(): bigint {
    return this.#position;
  }

  /** Passes over words without making them. */
  skip(words: number | bigint): this {
    this.#position += checkBigInteger("'words'", words, 0n, MAX_SKIP);
    return this;
  }

  /** The stream's own words. */
  words<Out extends Output<Uint32Array>>(out: Out): Promise<Out> {
    return this.#draw(DISTRIBUTIONS.words, out);
  }

  /** From 0 up to, but not including, 1. A float takes one word and a double two. */
  uniform<Out extends Floats>(out: Out): Promise<Out> {
    return this.#draw(DISTRIBUTIONS.uniform, out);
  }

  /** With mean 0 and variance 1. A float takes two words and a double four. */
  normal<Out extends Floats>(out: Out): Promise<Out> {
    return this.#draw(DISTRIBUTIONS.normal, out);
  }

  /**
   * Calls come one at a time, and `position` never falls.
   * @internal
   */
  protected abstract fill(out: Output, distribution: Distribution, position: bigint): Promise<void>;

  async #draw<Out extends Output>(choices: Record<string, Distribution>, out: Out): Promise<Out> {
    const distribution = this.#checkOutput(choices, out);
    if (out.length === 0) return out;
    const position = this.#position;
    this.#position += BigInt(out.length * distribution.words);
    const draw = this.#lastDraw.then(() => this.fill(out, distribution, position));
    this.#lastDraw = draw.catch(() => {});
    await draw;
    return out;
  }

  #checkOutput(choices: Record<string, Distribution>, out: Output): Distribution {
    const typeName = (isBuffer(out) ? out.type.name : tagOf(out)) ?? "";
    if (!Object.hasOwn(choices, typeName)) {
      throw invalid("'out'", `a ${Object.keys(choices).join(" or ")}, or a buffer of one`, out);
    }
    if (isBuffer(out)) checkUsable("'out'", out, this.context);
    checkInteger("the length of 'out'", out.length, 0, MAX_LENGTH);
    const { name, extensions } = this.context.device;
    if (typeName === "Float64Array" && !extensions.includes("cl_khr_fp64")) {
      throw refusal(`'out' holds doubles, which ${name} does not have`);
    }
    return choices[typeName];
  }
}
