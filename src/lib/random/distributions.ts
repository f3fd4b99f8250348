/** The kinds of values that can be drawn. Each takes a fixed number of a stream's words. */
import { defines } from "../group-kernel.js";

export interface Distribution {
  /** In OpenCL C. */
  type: string;
  words: 1 | 2 | 4;
  /** OpenCL C that makes a value of the words `w`. */
  code: string;
}

export const RAW_WORDS: Distribution = { type: "uint", words: 1, code: "w[0]" };

/** By the method that draws them, and the type of its output. */
export const DISTRIBUTIONS = {
  words: { Uint32Array: RAW_WORDS },
  uniform: {
    Float32Array: { type: "float", words: 1, code: "weft_uniform_from(w[0])" },
    Float64Array: { type: "double", words: 2, code: "weft_uniform_double_from(w[0], w[1])" },
  },
  normal: {
    Float32Array: { type: "float", words: 2, code: "weft_normal_from(w[0], w[1])" },
    Float64Array: {
      type: "double",
      words: 4,
      code: "weft_normal_double_from(w[0], w[1], w[2], w[3])",
    },
  },
} satisfies Record<string, Record<string, Distribution>>;

/** Defines `VALUE`, `WORDS` and `value_of`. */
export function distributionSource({ type, words, code }: Distribution): string {
  const macros = defines({ VALUE: type, WORDS: words });
  return `${macros}VALUE value_of(const uint *w) { return ${code}; }\n`;
}
