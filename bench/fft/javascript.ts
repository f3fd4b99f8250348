/** The libraries that a JavaScript program imports: WeftCL, used in three ways, and fft.js. */
import FftJs from "fft.js";
import type { Context } from "weftcl";
import { createFft } from "weftcl/fft";
import type { Case, Library, Prepared, Reals } from "./cases.js";

/**
 * `queued` starts all transforms and awaits them together, and `awaited` awaits each. Both keep the
 * data in buffers. `arrays` awaits each, and copies a typed array in and another out.
 */
export function openWeftCl(context: Context, use: "queued" | "awaited" | "arrays"): Library {
  return async ({ shape, batch, real, type }: Case, input: Reals): Promise<Prepared> => {
    const plan = await createFft<Reals>(context, { shape, batch, real, type });
    const output = new type(plan.spectrumLength);
    const from = context.createBuffer<Reals>(input);
    const to = context.createBuffer<Reals>(output);
    const run = (): Promise<unknown> =>
      use === "arrays" ? plan.forward(input, { into: output }) : plan.forward(from, { into: to });
    return {
      async repeat(count): Promise<void> {
        if (use === "queued") await Promise.all(Array.from({ length: count }, run));
        else for (let done = 0; done < count; done++) await run();
      },
      result: () => (use === "arrays" ? output : to.read()),
      release(): void {
        for (const held of [plan, from, to]) held.release();
      },
    };
  };
}

/** It has powers of two in one dimension, and computes in double precision. */
export function fftJs({ shape, batch, real }: Case, input: Reals): Prepared | undefined {
  const [length] = shape;
  if (shape.length > 1 || batch > 1 || real || !Number.isInteger(Math.log2(length))) return;
  const plan = new FftJs(length);
  const from = Float64Array.from(input);
  const to = new Float64Array(input.length);
  return {
    repeat(count): void {
      for (let done = 0; done < count; done++) plan.transform(to, from);
    },
    result: () => to,
    release(): void {},
  };
}
