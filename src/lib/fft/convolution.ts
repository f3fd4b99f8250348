/** Linear convolution through the FFT, with the conventions of SciPy's `fftconvolve`. */
import type { ArrayType, Context, DeviceBuffer } from "../../index.js";
import { checkContext, checkFlag, checkInteger, checkOptions, choose, refusal } from "../checks.js";
import type { Design } from "./design.js";
import { elementwise, fillStage } from "./elementwise.js";
import { checkFits, Engine, type Job } from "./engine.js";
import { fastLength, product } from "./lengths.js";
import { checkShape, checkType, type Operand, type Reals, type Shape } from "./operands.js";
import type { Route } from "./source.js";
import type { Stage } from "./stage.js";
import { signalLengthOf, spectrumShapeOf, type Transform, transformStages } from "./transform.js";

export interface ConvolutionOptions<Data extends Reals = Float32Array> {
  /** Of one signal. */
  shape: Shape;
  /** With as many axes as `shape`. */
  filterShape: Shape;
  /** All of the result, the middle that has the signal's shape, or what needs no padding. */
  mode?: "full" | "same" | "valid";
  /** How many signals follow each other in an array. One filter serves all. */
  batch?: number;
  /** Signals, filter and result are complex. */
  complex?: boolean;
  /** `Float32Array`, the default, or `Float64Array`. */
  type?: ArrayType<Data>;
}

/** The part of one axis of the full result that is kept. */
interface Window {
  start: number;
  length: number;
}

const MODES: Record<string, (signal: number, filter: number) => Window> = {
  full: (signal, filter) => ({ start: 0, length: signal + filter - 1 }),
  same: (signal, filter) => ({ start: Math.floor((filter - 1) / 2), length: signal }),
  valid: (signal, filter) => ({
    start: Math.min(signal, filter) - 1,
    length: Math.abs(signal - filter) + 1,
  }),
};

interface Problem {
  signal: Transform;
  filter: Transform;
  padded: Transform;
  windows: Window[];
}

export async function createConvolution<Data extends Reals = Float32Array>(
  context: Context,
  options: ConvolutionOptions<Data>,
): Promise<Convolution<Data>> {
  checkContext(context);
  checkOptions(options, ["shape", "filterShape", "mode", "batch", "complex", "type"]);
  const problem = pose(options);
  const type = checkType<Data>(context, options.type);
  checkFits(context, type, signalLengthOf(problem.padded));
  const { engine, routes } = await Engine.create(context, type, (design) => jobs(design, problem));
  return new Convolution(engine, problem, routes);
}

function pose(options: ConvolutionOptions<Reals>): Problem {
  const shape = checkShape("'shape'", options.shape);
  const filterShape = checkShape("'filterShape'", options.filterShape);
  const batch = checkInteger("'batch'", options.batch ?? 1, 1);
  const real = !checkFlag("'complex'", options.complex);
  const windowOf = choose("'mode'", options.mode ?? "full", MODES);
  const shapes = `'shape' is [${shape.join(", ")}] and 'filterShape' [${filterShape.join(", ")}]`;
  if (shape.length !== filterShape.length) throw refusal(`${shapes}: they need as many axes`);
  const excess = shape.map((length, axis) => length - filterShape[axis]);
  if (options.mode === "valid" && Math.min(...excess) < 0 && Math.max(...excess) > 0) {
    throw refusal(`${shapes}: for 'valid', one must be at least as long on every axis`);
  }
  const windows = shape.map((length, axis) => windowOf(length, filterShape[axis]));
  // The FFT's convolution wraps around, which does no harm outside the window.
  const padded = windows.map(({ start }, axis) =>
    fastLength(Math.max(shape[axis] + filterShape[axis] - 1 - start, filterShape[axis])),
  );
  return {
    signal: { shape, batch, real },
    filter: { shape: filterShape, batch: 1, real },
    padded: { shape: padded, batch, real },
    windows,
  };
}

/** The filter's spectrum is the table's first entry. */
const FILTER_OFFSET = 0;

/** The filter's way to its spectrum, and the signal's to the result. */
function jobs(design: Design, { signal, filter, padded, windows }: Problem): Job[] {
  const bins = product(spectrumShapeOf(padded));
  design.reserve(bins);
  const toSpectrum = (source: Transform): Stage[] => {
    const whole = padded.shape.map((length) => ({ start: 0, length }));
    const transform = { ...padded, batch: source.batch };
    return [windowStage(design, source, whole), ...transformStages(design, transform, "forward")];
  };
  const multiply = elementwise(
    design,
    { outer: signal.batch, length: bins, inner: 1 },
    `times(from[block * ${bins} + n], table[${FILTER_OFFSET} + n])`,
  );
  const stages = [
    ...toSpectrum(signal),
    { ...multiply, worksInPlace: true },
    ...transformStages(design, padded, "inverse"),
    windowStage(design, padded, windows),
  ];
  return [{ stages: toSpectrum(filter), scale: 1 / product(padded.shape) }, { stages }];
}

/** Copies a window of each array, with zeros where it reaches past the end. */
function windowStage(design: Design, { shape, batch, real }: Transform, windows: Window[]): Stage {
  const element = real ? "real" : "real2";
  const axes = windows.map(({ length }, axis) => ({ name: `index${axis}`, count: length }));
  const places = windows.map(({ start }, axis) => `${axes[axis].name} + ${start}`);
  const index = places.reduce(
    (sum, place, axis) => `(${sum}) * ${shape[axis]} + ${place}`,
    "block",
  );
  const isInside = places.map((place, axis) => `${place} < ${shape[axis]}`).join(" && ");
  return fillStage(
    design,
    [{ name: "block", count: batch }, ...axes],
    `${isInside} ? from[${index}] : (${element})(0)`,
    { reads: element, writes: element },
  );
}

export class Convolution<Data extends Reals = Float32Array> implements Disposable {
  /** Of one result. */
  readonly resultShape: readonly number[];
  /** The elements of an array that holds the whole batch's results. */
  readonly resultLength: number;
  readonly #engine: Engine<Data>;
  readonly #problem: Problem;
  readonly #routes: Route[];

  /** @internal */
  constructor(engine: Engine<Data>, problem: Problem, routes: Route[]) {
    this.resultShape = problem.windows.map(({ length }) => length);
    this.resultLength = signalLengthOf({ ...problem.signal, shape: this.resultShape });
    this.#engine = engine;
    this.#problem = problem;
    this.#routes = routes;
  }

  /** Gives the result in a new array, or `into` an array or a buffer. */
  run(signal: Operand<Data>, filter: Operand<Data>, options?: { into?: Data }): Promise<Data>;
  run(
    signal: Operand<Data>,
    filter: Operand<Data>,
    options: { into: DeviceBuffer<Data> },
  ): Promise<DeviceBuffer<Data>>;
  async run(signal: Operand<Data>, filter: Operand<Data>, options = {}): Promise<Operand<Data>> {
    const engine = this.#engine;
    const [ofFilter, ofSignal] = this.#routes;
    engine.check("the signal", signal, signalLengthOf(this.#problem.signal));
    engine.check("the filter", filter, signalLengthOf(this.#problem.filter));
    const into = engine.target(ofSignal, options);
    const [, result] = await Promise.all([
      engine.runIntoTable(ofFilter, filter, FILTER_OFFSET),
      engine.run(ofSignal, signal, into),
    ]);
    return result;
  }

  /** Frees its kernels and memory, once the convolutions that were started have ended. */
  release(): void {
    this.#engine.release();
  }

  [Symbol.dispose](): void {
    this.release();
  }
}
