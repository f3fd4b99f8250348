/** Divides a stage's positions among work-groups, and writes what one work-group does. */
import { ceilPowerOfTwo, floorPowerOfTwo, product } from "./lengths.js";
import type { Stage, Step } from "./stage.js";
import type { Tuning } from "./tuning.js";

export interface Group {
  /** Work-items in dimension 0. They cover a strip: that many positions of the first dimension. */
  width: number;
  /** The adjacent strips that it takes. */
  strips: number;
  /** Work-items in dimension 1. They share the loops of a position's steps. */
  sharers: number;
}

/** Work-groups are made larger only while a launch keeps this many. */
const MIN_GROUPS = 32;

export function groupOf(stage: Stage, tuning: Tuning): Group {
  const { lanes, maxGroupSize, maxStrips, maxTileRows, maxSharers } = tuning;
  const { count } = stage.dimensions[0];
  if (stage.tileRows === undefined) {
    // Wide, if that leaves few of its work-items idle.
    const width = Math.min(Math.max(ceilPowerOfTwo(count / 4), lanes), maxGroupSize);
    return { width, strips: 1, sharers: 1 };
  }
  const sharers = Math.min(maxSharers, ...stage.steps.map(({ loop }) => loop?.count ?? 1));
  const groups = groupCount(stage, { width: lanes, strips: 1, sharers });
  const most = Math.min(
    maxStrips,
    maxTileRows / stage.tileRows,
    count / lanes,
    groups / MIN_GROUPS,
  );
  return { width: lanes, strips: Math.max(1, floorPowerOfTwo(most)), sharers };
}

function groupsAlong({ dimensions: [first, ...others] }: Stage, group: Group): number[] {
  return [
    Math.ceil(first.count / (group.width * group.strips)),
    ...others.map(({ count }) => count),
  ];
}

export function groupCount(stage: Stage, group: Group): number {
  return product(groupsAlong(stage, group));
}

/** Parameters and body. Work-groups are numbered in one dimension, which every device lets be long. */
export function stageFunction(stage: Stage, group: Group): string {
  const counts = groupsAlong(stage, group);
  const indexes = ["band", ...stage.dimensions.slice(1).map(({ name }) => name)].map(
    (name, at) => `int ${name} = group / ${product(counts.slice(0, at))} % ${counts[at]};`,
  );
  // A work-item that has its position to itself waits for no other.
  const barrier = group.sharers > 1 ? "barrier(CLK_LOCAL_MEM_FENCE);" : "";
  return `(global const ${stage.reads} *from, global ${stage.writes} *to, global const real2 *table,
      local real *tiles, real scale, int group) {
    ${indexes.join("\n")}
    int lane = get_local_id(0);
    ${stage.steps.map((step) => stepCode(stage, step, group)).join(`\n${barrier}`)}
  }`;
}

/** The loop over strips is the inner one, so that memory is walked in long runs. */
function stepCode(stage: Stage, { code, loop }: Step, { width, strips, sharers }: Group): string {
  const [{ name, count }] = stage.dimensions;
  const guard = count % (width * strips) === 0 ? "" : `if (${name} < ${count}) `;
  const body = `
    int strip = band * ${strips} + side;
    int ${name} = strip * ${width} + lane;
    local real *tile = tiles + side * ${2 * (stage.tileRows ?? 0)} * LANES + lane;
    ${guard}{
      ${code}
    }`;
  const sides = rolledLoop("side", "0", strips, 1, body);
  if (!loop) return sides;
  return rolledLoop(loop.name, sharers > 1 ? "get_local_id(1)" : "0", loop.count, sharers, sides);
}

export function rolledLoop(
  name: string,
  first: string,
  end: number,
  step: number,
  body: string,
): string {
  if (end === 1) return `{ int ${name} = 0; ${body}\n}`;
  return `
    #pragma unroll 1
    for (int ${name} = ${first}; ${name} < ${end}; ${name} += ${step}) {${body}
    }`;
}
