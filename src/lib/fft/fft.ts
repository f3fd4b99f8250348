/** Plans for discrete Fourier transforms, with NumPy's conventions. */
import type { ArrayType, Context, DeviceBuffer } from "../../index.js";
import { checkContext, checkFlag, checkInteger, checkOptions, choose } from "../checks.js";
import { checkFits, Engine } from "./engine.js";
import { product } from "./lengths.js";
import { checkShape, checkType, type Operand, type Reals, type Shape } from "./operands.js";
import type { Route } from "./source.js";
import { signalLengthOf, spectrumShapeOf, type Transform, transformStages } from "./transform.js";

export interface FftOptions<Data extends Reals = Float32Array> {
  /** Of one signal. */
  shape: Shape;
  /** How many signals follow each other in an array. The default is 1. */
  batch?: number;
  /** Signals are real, and a spectrum keeps the first `floor(n / 2) + 1` bins of its last axis. */
  real?: boolean;
  /** The direction that is divided by the number of points, or both by its root. */
  norm?: "backward" | "ortho" | "forward";
  /** `Float32Array`, the default, or `Float64Array`. */
  type?: ArrayType<Data>;
}

/** The power of the number of points that divides the forward transform. The inverse has the rest. */
const NORMS = { backward: 0, ortho: 0.5, forward: 1 };

export async function createFft<Data extends Reals = Float32Array>(
  context: Context,
  options: FftOptions<Data>,
): Promise<Fft<Data>> {
  checkContext(context);
  checkOptions(options, ["shape", "batch", "real", "norm", "type"]);
  const transform: Transform = {
    shape: checkShape("'shape'", options.shape),
    batch: checkInteger("'batch'", options.batch ?? 1, 1),
    real: checkFlag("'real'", options.real),
  };
  const power = choose("'norm'", options.norm ?? "backward", NORMS);
  const type = checkType<Data>(context, options.type);
  checkFits(context, type, signalLengthOf(transform));
  const points = product(transform.shape);
  const { engine, routes } = await Engine.create(context, type, (design) => [
    { stages: transformStages(design, transform, "forward"), scale: 1 / points ** power },
    { stages: transformStages(design, transform, "inverse"), scale: 1 / points ** (1 - power) },
  ]);
  return new Fft(engine, transform, routes);
}

/** A complex number is two elements: its real part, and then its imaginary part. */
export class Fft<Data extends Reals = Float32Array> implements Disposable {
  readonly shape: readonly number[];
  /** Of one spectrum, in complex numbers. */
  readonly spectrumShape: readonly number[];
  /** The elements of an array that holds the whole batch. */
  readonly signalLength: number;
  readonly spectrumLength: number;
  readonly #engine: Engine<Data>;
  readonly #forward: Route;
  readonly #inverse: Route;

  /** @internal */
  constructor(engine: Engine<Data>, transform: Transform, [forward, inverse]: Route[]) {
    this.shape = transform.shape;
    this.spectrumShape = spectrumShapeOf(transform);
    this.signalLength = inverse.outputLength;
    this.spectrumLength = forward.outputLength;
    this.#engine = engine;
    this.#forward = forward;
    this.#inverse = inverse;
  }

  /** Gives the spectrum in a new array, or `into` an array or a buffer. */
  forward(signal: Operand<Data>, options?: { into?: Data }): Promise<Data>;
  forward(
    signal: Operand<Data>,
    options: { into: DeviceBuffer<Data> },
  ): Promise<DeviceBuffer<Data>>;
  async forward(signal: Operand<Data>, options = {}): Promise<Operand<Data>> {
    this.#engine.check("the signal", signal, this.signalLength);
    return this.#engine.run(this.#forward, signal, this.#engine.target(this.#forward, options));
  }

  /** Gives the signal in a new array, or `into` an array or a buffer. */
  inverse(spectrum: Operand<Data>, options?: { into?: Data }): Promise<Data>;
  inverse(
    spectrum: Operand<Data>,
    options: { into: DeviceBuffer<Data> },
  ): Promise<DeviceBuffer<Data>>;
  async inverse(spectrum: Operand<Data>, options = {}): Promise<Operand<Data>> {
    this.#engine.check("the spectrum", spectrum, this.spectrumLength);
    return this.#engine.run(this.#inverse, spectrum, this.#engine.target(this.#inverse, options));
  }

  /** Frees its kernels and memory, once the transforms that were started have ended. */
  release(): void {
    this.#engine.release();
  }

  [Symbol.dispose](): void {
    this.release();
  }
}
