/** The loops around widened code: over the tiles of a call, and over the vectors of a tile. */
import { launchLayout } from "../cpu/launch.js";
import { type Environment, rowDimension } from "./environment.js";
import { busyExtent, dropUntakenBranches } from "./idle-vectors.js";
import { LaneBuilder } from "./lane-builder.js";
import { type LaneBlock, literal, type Operand, type Register, register } from "./lane-ir.js";

const DIMENSIONS = [0, 1, 2];

/** Runs `body` with `counter` at its present value and after each step, while it is below `end`. */
function repeat(
  builder: LaneBuilder,
  counter: Register,
  step: number,
  end: Operand | (() => Operand),
  body: () => void,
): void {
  const head = builder.continueInNewBlock();
  body();
  const limit = typeof end === "function" ? end() : end;
  if (limit.kind === "literal" && limit.bits <= step) return;
  builder.assign(counter, builder.binary("add", counter, step));
  const after = builder.newBlock();
  builder.branch(builder.compare("ult", counter, limit), head, after);
  builder.block = after;
}

/** Runs `body` for the tiles from `first` up to `end`, with the tile's registers set. */
export function forEachTile(
  builder: LaneBuilder,
  environment: Environment,
  [first, end]: Register[],
  body: () => void,
): void {
  const counts = DIMENSIONS.map((d) => environment.query(builder, "num_groups", d));
  const tile = builder.copy(first);
  const row = builder.binary("udiv", first, counts[0]);
  const starts = [
    builder.binary("urem", first, counts[0]),
    builder.binary("urem", row, counts[1]),
    builder.binary("udiv", row, counts[1]),
  ];
  for (const d of DIMENSIONS) builder.assign(environment.tileId[d], starts[d]);
  const [run, done] = [builder.newBlock(), builder.newBlock()];
  builder.branch(builder.compare("ult", first, end), run, done);
  builder.block = run;

  repeat(builder, tile, 1, end, () => {
    for (const d of DIMENSIONS) placeTile(builder, environment, d);
    body();
    let carry: Operand = literal("i64", 1);
    for (const d of DIMENSIONS) {
      const next = builder.binary("add", environment.tileId[d], carry);
      const wraps = builder.compare("eq", next, counts[d]);
      builder.assign(environment.tileId[d], builder.select(wraps, literal("i64", 0), next));
      carry = builder.cast("zext", wraps, "i64");
    }
  });
  builder.jump(done);
}

function placeTile(builder: LaneBuilder, environment: Environment, dimension: number): void {
  const ask = (query: "enqueued_local_size" | "global_offset" | "global_size"): Operand =>
    environment.query(builder, query, dimension);
  const size = ask("enqueued_local_size");
  const before = builder.binary("mul", environment.tileId[dimension], size);
  const start = builder.binary("add", before, ask("global_offset"));
  const left = builder.binary("sub", ask("global_size"), before);
  builder.assign(environment.tileStart[dimension], start);
  builder.assign(environment.tileExtent[dimension], builder.binary("umin", size, left));
}

function knownExtent(extent: Operand): number {
  return extent.kind === "literal" ? Number(extent.bits) : Infinity;
}

/** The registers that say which vector is running. */
export interface VectorPlace {
  localId: Register[];
  frame: Register;
}

/**
 * Runs `body` for each vector of the tile. The frame moves on by `frameStep` bytes after each. If
 * `skipsIdle`, the last vectors of a one-dimensional group are left out where they would do nothing.
 */
export function forEachVector(
  builder: LaneBuilder,
  environment: Environment,
  { frameStep, skipsIdle }: { frameStep: number; skipsIdle: boolean },
  body: (place: VectorPlace) => void,
): void {
  const { dimension: laneDimension, lanes, rows } = environment.mapping;
  const localId = DIMENSIONS.map(() => register("i64", false));
  const frame = register("ptr.private", false);
  const frameOffset = environment.readLaunch(builder, "i64", launchLayout.frameOffset);
  builder.assign(frame, builder.ptradd(environment.scratch, frameOffset));

  const extents = DIMENSIONS.map((dimension) => environment.extent(builder, dimension));

  const nest = ([dimension, ...inner]: number[]): void => {
    if (dimension === undefined) {
      body({ localId, frame });
      if (frameStep > 0) builder.assign(frame, builder.ptradd(frame, frameStep));
      return;
    }
    const across = dimension === rowDimension(environment.mapping) ? rows : 1;
    const step = dimension === laneDimension ? lanes : across;
    builder.assign(localId[dimension], literal("i64", 0));
    const extent = extents[dimension];
    const known = knownExtent(extent);
    if (known <= step) {
      nest(inner);
      return;
    }
    const isOnlyLoop = extents.every((other) => other === extent || knownExtent(other) === 1);
    let start = builder.block;
    const end = (): Operand => {
      if (!skipsIdle || !isOnlyLoop || known === Infinity) return extent;
      const code = { start, end: builder.block, localId: localId[dimension] };
      const busy = busyExtent(code, known, step);
      if (busy < known) dropUntakenBranches(code, busy, step);
      return literal("i64", busy);
    };
    repeat(builder, localId[dimension], step, end, () => {
      start = builder.block;
      nest(inner);
    });
  };
  // Rows that run together share loads, which the next rows then find in the cache.
  const innermost = rows > 1 ? rowDimension(environment.mapping) : laneDimension;
  nest([...[2, 1, 0].filter((d) => d !== innermost), innermost]);
}

/**
 * Runs code for one row once for each of a vector's rows that the tile has, and gives where that
 * starts. `body` gives the start of that code, which must go on to `end`, or return if there is none.
 */
export function forEachRow(
  environment: Environment,
  body: (end: LaneBlock | undefined) => LaneBlock,
): LaneBlock {
  const { rows } = environment.mapping;
  if (rows === 1) return body(undefined);
  const builder = new LaneBuilder();
  const entry = builder.block;
  const dimension = rowDimension(environment.mapping);
  const row = environment.localId[dimension];
  const first = builder.copy(row);
  const extent = environment.query(builder, "local_size", dimension);
  const last = builder.binary("umin", builder.binary("add", first, rows), extent);
  repeat(builder, row, 1, last, () => {
    const end = builder.newBlock();
    builder.jump(body(end));
    builder.block = end;
  });
  builder.assign(row, first);
  return entry;
}
