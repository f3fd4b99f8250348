/**
 * Writes a plan's program, in OpenCL C 1.2 with every size a constant. A stage becomes a function
 * of one work-group, and a kernel calls one of them or, for a small plan, all in turn.
 */
import { literal } from "./butterfly.js";
import { type Group, groupCount, groupOf, rolledLoop, stageFunction } from "./groups.js";
import type { Stage } from "./stage.js";
import type { Tuning } from "./tuning.js";

/** The arrays of a run. */
export type Slot = "input" | "output" | "table" | "first_scratch" | "second_scratch";

export interface Launch {
  kernel: string;
  slots: Slot[];
  global: [number, number];
  local: [number, number];
}

/** How a list of stages is run. Lengths count real numbers. */
export interface Route {
  launches: Launch[];
  outputLength: number;
  /** What each array of scratch memory must hold. */
  scratchLengths: Map<Slot, number>;
}

interface Call {
  stage: Stage;
  from: Slot;
  to: Slot;
  scale: number;
}

const PRECISIONS = {
  float: `
    typedef float real;
    typedef float2 real2;
    #define REAL(number) number##f`,
  double: `
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    typedef double real;
    typedef double2 real2;
    #define REAL(number) number`,
};

export type Precision = keyof typeof PRECISIONS;

const PRELUDE = `
  real2 conjugate(real2 a) { return (real2)(a.x, -a.y); }
  real2 times_i(real2 a) { return (real2)(-a.y, a.x); }
  real2 times(real2 a, real2 b) { return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
  real2 times_conjugate(real2 a, real2 b) { return times(a, conjugate(b)); }

  /* A row of a tile holds the real parts of all its columns, and then the imaginary parts. */
  real2 get(local const real *tile, int row) {
    return (real2)(tile[2 * row * LANES], tile[(2 * row + 1) * LANES]);
  }
  void put(local real *tile, int row, real2 value) {
    tile[2 * row * LANES] = value.x;
    tile[(2 * row + 1) * LANES] = value.y;
  }`;

export class ProgramWriter {
  /** The name of each function, by the text that follows it. */
  private readonly functions = new Map<string, string>();
  private readonly definitions: string[];

  constructor(
    private readonly tuning: Tuning,
    precision: Precision,
  ) {
    this.definitions = [PRECISIONS[precision], `#define LANES ${tuning.lanes}`, PRELUDE];
  }

  get source(): string {
    return this.definitions.join("\n");
  }

  /** Adds kernels that run the stages and multiply their result by `scale`. */
  addRoute(stages: Stage[], scale = 1): Route {
    const calls = assignSlots(stages, scale);
    const scratchLengths = new Map<Slot, number>();
    for (const { stage, to } of calls.filter((call) => call.to !== "output")) {
      scratchLengths.set(to, Math.max(stage.outputLength, scratchLengths.get(to) ?? 0));
    }
    const isSmall = stages.every((stage) => stage.outputLength <= this.tuning.maxFusedLength);
    const launches =
      isSmall && calls.length > 1
        ? [this.fusedKernel(calls)]
        : calls.map((call) => this.stageKernel(call));
    return { launches, outputLength: stages[stages.length - 1].outputLength, scratchLengths };
  }

  private stageKernel(call: Call): Launch {
    const group = groupOf(call.stage, this.tuning);
    const body = this.callStage(call, group, "get_group_id(0)");
    return this.kernel([call], body, group, groupCount(call.stage, group));
  }

  private fusedKernel(calls: Call[]): Launch {
    const group = { width: this.tuning.lanes, strips: 1, sharers: 1 };
    const loops = calls.map((call) =>
      rolledLoop("id", "0", groupCount(call.stage, group), 1, this.callStage(call, group, "id")),
    );
    return this.kernel(calls, loops.join("\nbarrier(CLK_GLOBAL_MEM_FENCE);"), group, 1);
  }

  private kernel(calls: Call[], body: string, group: Group, groups: number): Launch {
    const { width, strips, sharers } = group;
    const written = new Set(calls.map(({ to }) => to));
    const slots = [...new Set<Slot>([calls[0].from, ...written, "table"])];
    const parameters = slots.map(
      (slot) => `global ${written.has(slot) ? "" : "const "}real *${slot}`,
    );
    const rows = strips * Math.max(...calls.map(({ stage }) => stage.tileRows ?? 0));
    const kernel = this.define(
      `kernel __attribute__((reqd_work_group_size(${width}, ${sharers}, 1))) void`,
      `(${parameters.join(", ")}) {
        local real tiles[${Math.max(2 * rows, 1)} * LANES];
        ${body}
      }`,
    );
    return { kernel, slots, global: [groups * width, sharers], local: [width, sharers] };
  }

  private callStage({ stage, from, to, scale }: Call, group: Group, id: string): string {
    const name = this.define("void", stageFunction(stage, group));
    const arrays = `(global const ${stage.reads} *)${from}, (global ${stage.writes} *)${to}`;
    return `${name}(${arrays}, (global const real2 *)table, tiles, ${literal(scale)}, ${id});`;
  }

  /** Gives the function's name. Equal functions are written once, and so compiled once. */
  private define(head: string, rest: string): string {
    let name = this.functions.get(rest);
    if (!name) {
      name = `fft_${this.functions.size}`;
      this.functions.set(rest, name);
      this.definitions.push(`${head} ${name}${rest}`);
    }
    return name;
  }
}

/** From the last stage back, so that a result reaches the output as early as it can stay there. */
function assignSlots(stages: Stage[], scale: number): Call[] {
  const calls: Call[] = [];
  let to: Slot = "output";
  for (const [at, stage] of [...stages.entries()].reverse()) {
    const other: Slot = to === "first_scratch" ? "second_scratch" : "first_scratch";
    const from: Slot = at === 0 ? "input" : stage.worksInPlace ? to : other;
    calls.unshift({ stage, from, to, scale: calls.length === 0 ? scale : 1 });
    to = from;
  }
  return calls;
}
