/** The lessons, in the order that they teach. Each has a kernel, a text, and settings that suit it. */
import type { Draft, Settings } from "../model/draft.js";
import fftSource from "./fft.cl?raw";
import fftText from "./fft.lesson.html?raw";
import imageFilterSource from "./image-filter.cl?raw";
import imageFilterText from "./image-filter.lesson.html?raw";
import mandelbrotSource from "./mandelbrot.cl?raw";
import mandelbrotText from "./mandelbrot.lesson.html?raw";
import mersenneTwisterSource from "./mersenne-twister.cl?raw";
import mersenneTwisterText from "./mersenne-twister.lesson.html?raw";
import nBodySource from "./n-body.cl?raw";
import nBodyText from "./n-body.lesson.html?raw";
import reductionSource from "./reduction.cl?raw";
import reductionText from "./reduction.lesson.html?raw";
import scratchSource from "./scratch.cl?raw";
import scratchText from "./scratch.lesson.html?raw";
import vectorAddSource from "./vector-add.cl?raw";
import vectorAddText from "./vector-add.lesson.html?raw";

export interface Lesson {
  /** Its address, after the `#`. */
  fragment: string;
  title: string;
  /** HTML. */
  text: string;
  draft: Draft;
}

function draftOf(source: string, kernel: string, settings: Settings): Draft {
  return { source, options: "", kernel, settings: { [kernel]: settings } };
}

export const LESSONS: Lesson[] = [
  {
    fragment: "vector-add",
    title: "Vector add",
    text: vectorAddText,
    draft: draftOf(vectorAddSource, "add", {
      global: "512",
      "a.fill": "formula",
      "a.formula": "sin(i / 40.0f)",
      "b.fill": "formula",
      "b.formula": "0.3f * sin(i / 4.0f)",
    }),
  },
  {
    fragment: "image-filter",
    title: "Image filter",
    text: imageFilterText,
    draft: draftOf(imageFilterSource, "edges", { global: "640, 400", "gain.value": "1.5" }),
  },
  {
    fragment: "mandelbrot",
    title: "Mandelbrot",
    text: mandelbrotText,
    draft: draftOf(mandelbrotSource, "mandelbrot", {
      global: "960, 640",
      "center.value": "-0.65, 0",
      "span.value": "3.6",
      "limit.value": "200",
    }),
  },
  {
    fragment: "reduction",
    title: "Reduction",
    text: reductionText,
    draft: draftOf(reductionSource, "sum", {
      global: "8192",
      local: "256",
      "values.fill": "formula",
      "values.formula": "random() * (1.2f + sin(i / 800.0f))",
      "sums.length": "groups",
    }),
  },
  {
    fragment: "n-body",
    title: "N-body",
    text: nBodyText,
    draft: draftOf(nBodySource, "orbit", {
      global: "2048",
      steps: "150",
      "stars.fill": "formula",
      "stars.formula": "galaxy(i, random(), random())",
      "stars.view": "table",
      "dt.value": "0.006",
      "next.copy": "stars",
      "next.view": "points",
    }),
  },
  {
    fragment: "fft",
    title: "FFT",
    text: fftText,
    draft: draftOf(fftSource, "fft", {
      global: "256",
      local: "256",
      "signal.length": "2 * items",
      "signal.fill": "formula",
      "signal.formula": "sinpi(80.0f*i/n) + sinpi(210.0f*i/n)/2 + 3*(random()-0.5f)",
      "z.length": "2 * items",
    }),
  },
  {
    fragment: "mersenne-twister",
    title: "Mersenne Twister",
    text: mersenneTwisterText,
    draft: draftOf(mersenneTwisterSource, "roll", {
      global: "256",
      "seed.value": "5489",
      "dice.value": "10",
      "throws.value": "500",
      "histogram.length": "61",
      "histogram.fill": "zeros",
      "bins.value": "61",
    }),
  },
];

export const SCRATCH: Lesson = {
  fragment: "your-own",
  title: "Your own",
  text: scratchText,
  draft: draftOf(scratchSource, "hello", {}),
};
