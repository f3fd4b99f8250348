/**
 * One pass over memory of Stockham's self-sorting FFT, with a radix of up to some hundreds.
 *
 * The array is seen as columns of `radix` elements, and a work-group transforms a tile of adjacent
 * columns in local memory. Its work-items do the same butterfly at once, each in its own column, so
 * they touch consecutive addresses. The steps decimate in frequency, in place: the first reads the
 * input, and the last writes the output and undoes the reversal of digits.
 */
import { butterfly, type Direction, TWIDDLE } from "./butterfly.js";
import type { Design } from "./design.js";
import { balancedFactors, product, range } from "./lengths.js";
import { rootOfUnity } from "./roots.js";
import { type Axis, type Dimension, lanesFirst, type Stage, type Step } from "./stage.js";

export interface Pass extends Axis {
  direction: Direction;
  radix: number;
  /** The product of the radices of the axis's earlier passes. */
  done: number;
}

/** With the distance, in elements, from one column to the next. */
interface ColumnDimension extends Dimension {
  fromStride: number;
  toStride: number;
}

/** Primes apart. One of 16 spills so many registers that it is slower than two steps. */
const MAX_BUTTERFLY = 8;
/** Elements of a run that are moved in one access. At 2^14 points on AVX2, 2 beats 1 and 4. */
const MOVED_TOGETHER = 2;

export function passStage(design: Design, pass: Pass): Stage {
  return new PassWriter(design, pass).write();
}

class PassWriter {
  /** The size of each step's butterflies. The first step has most else to do, so gets the least. */
  private readonly sizes: number[];
  private readonly dimensions: ColumnDimension[];
  /** From one element of a column to the next. */
  private readonly fromStride: number;
  private readonly toStride: number;

  constructor(
    private readonly design: Design,
    private readonly pass: Pass,
  ) {
    const { outer, length, inner, radix, done } = pass;
    const width = done * inner;
    const rest = length / (done * radix);
    this.sizes = balancedFactors(radix, MAX_BUTTERFLY).reverse();
    this.fromStride = width * rest;
    this.toStride = width;
    this.dimensions = lanesFirst(
      [
        { name: "column", count: width, fromStride: 1, toStride: 1 },
        { name: "part", count: rest, fromStride: width, toStride: width * radix },
        { name: "block", count: outer, fromStride: length * inner, toStride: length * inner },
      ],
      design.tuning.lanes,
    );
  }

  write(): Stage {
    const { outer, length, inner, radix, done } = this.pass;
    const butterflies = this.sizes.map((_, step) => this.butterflyStep(step));
    return {
      dimensions: this.dimensions,
      steps: [
        ...(this.loadsRuns ? [this.loadRuns()] : []),
        ...butterflies,
        ...(this.storesRuns ? [this.storeRuns()] : []),
      ],
      reads: "real2",
      writes: "real2",
      outputLength: 2 * outer * length * inner,
      worksInPlace: done * radix === length,
      tileRows: this.sizes.length > 1 ? radix : 0,
    };
  }

  /**
   * Where a column is contiguous, a work-item moves runs of it in a step of their own. A
   * butterfly's elements are far apart, and would each take a small piece of a cache line.
   */
  private get loadsRuns(): boolean {
    return this.fromStride === 1 && this.sizes.length > 1;
  }

  private get storesRuns(): boolean {
    return this.toStride === 1 && this.sizes.length > 1;
  }

  private loadRuns(): Step {
    return this.moveRuns(
      [],
      (t) => this.input(`run * ${this.sizes[0]} + ${t}`),
      (t, value) => `put(tile, run * ${this.sizes[0]} + ${t}, ${value});`,
    );
  }

  /** The lowest digit of a frequency is the highest of its row. */
  private storeRuns(): Step {
    const [size, ...others] = this.sizes;
    return this.moveRuns(
      [`int row = ${reversedDigits("run", others)};`],
      (t) => `get(tile, row + ${t * product(others)})`,
      (t, value) => this.output(`run * ${size} + ${t}`, value),
    );
  }

  private moveRuns(
    opening: string[],
    fetch: (t: number) => string,
    store: (t: number, value: string) => string,
  ): Step {
    const [size] = this.sizes;
    const moves = range(Math.ceil(size / MOVED_TOGETHER)).flatMap((piece) => {
      const elements = range(size).slice(piece * MOVED_TOGETHER, (piece + 1) * MOVED_TOGETHER);
      return [
        ...elements.map((t) => `real2 v${t} = ${fetch(t)};`),
        ...elements.map((t) => store(t, `v${t}`)),
      ];
    });
    return this.loop("run", size, [...opening, ...moves]);
  }

  private butterflyStep(step: number): Step {
    const { sizes, pass } = this;
    const size = sizes[step];
    const spacing = product(sizes.slice(step + 1));
    const earlier = sizes.slice(0, step).reverse();
    const row = (t: number): string => `row + ${t * spacing}`;
    const fetch = (t: number): string => {
      if (step > 0) return `get(tile, ${row(t)})`;
      return this.twiddleColumn(this.loadsRuns ? `get(tile, ${row(t)})` : this.input(row(t)), t);
    };
    const store = (t: number, value: string): string =>
      spacing > 1 || this.storesRuns
        ? `put(tile, ${row(t)}, ${this.twiddleRow(value, t, size, spacing)});`
        : this.output(`${reversedDigits("butterfly", earlier)} + ${t * product(earlier)}`, value);
    const isJoin = step === 0 && pass.done > 1;
    return this.loop("butterfly", size, [
      `int place = butterfly % ${spacing};`,
      `int row = butterfly / ${spacing} * ${spacing * size} + place;`,
      ...(isJoin ? [`real2 place_root = ${this.columnRoot(`${size} + place`)};`] : []),
      ...butterfly(pass.direction, size, fetch, store),
    ]);
  }

  private twiddle(value: string, root: string): string {
    return `${TWIDDLE[this.pass.direction]}(${value}, ${root})`;
  }

  /** By a root between this step and the next, which is the same for all columns. */
  private twiddleRow(value: string, t: number, size: number, spacing: number): string {
    if (t === 0 || spacing === 1) return value;
    const offset = this.design.roots(`rows ${size} ${spacing}`, size * spacing, (at) =>
      rootOfUnity(Math.floor(at / size) * (at % size), size * spacing),
    );
    return this.twiddle(value, `table[place * ${size} + ${offset + t}]`);
  }

  /**
   * By the root between the last pass and this one. A table of them all would be as large as the
   * data, so each is the product of one for the butterfly's place and one for its input `t`.
   */
  private twiddleColumn(value: string, t: number): string {
    if (this.pass.done === 1) return value;
    const turned = t === 0 ? value : this.twiddle(value, this.columnRoot(`${t}`));
    return this.sizes.length === 1 ? turned : this.twiddle(turned, "place_root");
  }

  /** A column has a root for each input of a first butterfly, and then one for each place. */
  private columnRoot(index: string): string {
    const { radix, done, inner } = this.pass;
    const [size] = this.sizes;
    const spacing = radix / size;
    const powers = [...range(size).map((t) => t * spacing), ...range(spacing)];
    // The roots of columns that are lanes of one vector lie side by side.
    const isAcross = inner === 1 && this.dimensions[0].name === "column";
    const width = isAcross ? this.design.tuning.lanes : 1;
    const blockSize = powers.length * width;
    const count = Math.ceil(done / width) * blockSize;
    const offset = this.design.roots(`columns ${done} ${radix} ${width}`, count, (at) => {
      const k = Math.floor(at / blockSize) * width + (at % width);
      return rootOfUnity(k * powers[Math.floor(at / width) % powers.length], done * radix);
    });
    const start = isAcross ? `strip * ${blockSize} + lane` : `column / ${inner} * ${blockSize}`;
    return `table[${offset} + ${start} + (${index}) * ${width}]`;
  }

  private input(row: string): string {
    return `from[${this.columnStart("fromStride")} + (${row}) * ${this.fromStride}]`;
  }

  private output(row: string, value: string): string {
    return `to[${this.columnStart("toStride")} + (${row}) * ${this.toStride}] = ${value} * scale;`;
  }

  private columnStart(side: "fromStride" | "toStride"): string {
    return this.dimensions.map((dimension) => `${dimension.name} * ${dimension[side]}`).join(" + ");
  }

  /** Runs the lines for each `size` elements of the column, shared among its work-items. */
  private loop(name: string, size: number, lines: string[]): Step {
    return { loop: { name, count: this.pass.radix / size }, code: lines.join("\n") };
  }
}

/** An expression for `name` with its digits in the opposite order. `radices` has the lowest first. */
function reversedDigits(name: string, radices: number[]): string {
  const digits = radices.map((radix, at) => {
    const digit = `${name} / ${product(radices.slice(0, at))} % ${radix}`;
    return `${digit} * ${product(radices.slice(at + 1))}`;
  });
  return digits.join(" + ") || "0";
}
