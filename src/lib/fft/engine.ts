/** What a plan holds on the device, and the running of its routes on the context's own queue. */
import {
  ClError,
  type Context,
  type DeviceBuffer,
  type Kernel,
  type Program,
} from "../../index.js";
import { checkOptions, isBuffer, refusal } from "../checks.js";
import { Design } from "./design.js";
import { checkOperand, type Operand, type Reals, type RealsType } from "./operands.js";
import { type Launch, ProgramWriter, type Route, type Slot } from "./source.js";
import type { Stage } from "./stage.js";
import { tuneFor } from "./tuning.js";

const CL_INVALID_OPERATION = -59;
/** Kernels index with an `int`. */
const MAX_LENGTH = 2 ** 31 - 1;

/** Stages, and the factor of their result. */
export interface Job {
  stages: Stage[];
  scale?: number;
}

/** Refuses an array, of `length` real numbers, that the device could not hold or index. */
export function checkFits(context: Context, type: RealsType, length: number): void {
  const limit = Math.min(MAX_LENGTH, context.device.maxBufferBytes / type.BYTES_PER_ELEMENT);
  if (length <= limit) return;
  const need = `'shape' and 'batch' need an array of ${length} numbers`;
  throw refusal(`${need}, and on this device the limit is ${Math.floor(limit)}`);
}

export class Engine<Data extends Reals> {
  /** Builds the jobs that `describe` gives. Their routes come back in the same order. */
  static async create<Data extends Reals>(
    context: Context,
    type: RealsType<Data>,
    describe: (design: Design) => Job[],
    groupLimit = Infinity,
  ): Promise<{ engine: Engine<Data>; routes: Route[] }> {
    const design = new Design(tuneFor(context.device, type.BYTES_PER_ELEMENT, groupLimit));
    const writer = new ProgramWriter(
      design.tuning,
      type.BYTES_PER_ELEMENT === 4 ? "float" : "double",
    );
    const routes = describe(design).map(({ stages, scale }) => writer.addRoute(stages, scale));
    const derived = [...design.entries.values()].flatMap(({ offset, makeValues, stages }) =>
      stages ? [{ offset, makeValues, route: writer.addRoute(stages) }] : [],
    );
    const all = [...routes, ...derived.map(({ route }) => route)];
    const lengths = all.flatMap((route) => [route.outputLength, ...route.scratchLengths.values()]);
    checkFits(context, type, Math.max(2 * design.tableSize, ...lengths));

    const engine = new Engine(context, type, await context.build(writer.source));
    try {
      const tooLarge = all.flatMap(({ launches }) => launches).find((one) => !engine.allows(one));
      if (tooLarge) {
        engine.release();
        return await Engine.create(context, type, describe, groupSize(tooLarge) / 2);
      }
      await engine.writeTable(design);
      for (const { offset, makeValues, route } of derived) {
        await engine.runIntoTable(route, new type(makeValues()), offset);
      }
      return { engine, routes };
    } catch (error) {
      engine.release();
      throw error;
    }
  }

  /** Made at their first use. The queue's order lets calls that overlap share them. */
  private readonly buffers = new Map<Slot, DeviceBuffer<Data>>();

  private constructor(
    readonly context: Context,
    readonly type: RealsType<Data>,
    private readonly program: Program,
  ) {}

  release(): void {
    this.program.release();
    for (const buffer of this.buffers.values()) buffer.release();
    this.buffers.clear();
  }

  /** Refuses what is not an array or a buffer of `length` numbers, and any use after release. */
  check(what: string, operand: unknown, length: number): void {
    if (this.program.released)
      throw new ClError(CL_INVALID_OPERATION, "the plan has been released");
    checkOperand(what, operand, this, length);
  }

  /** Where a call's options send the route's result. */
  target(route: Route, options: { into?: Operand<Data> }): Operand<Data> | undefined {
    checkOptions(options, ["into"]);
    if (options.into !== undefined) this.check("'into'", options.into, route.outputLength);
    return options.into;
  }

  /** Queues everything before it returns. Gives `into`, or else a new array. */
  async run(route: Route, input: Operand<Data>, into?: Operand<Data>): Promise<Operand<Data>> {
    const length = route.outputLength;
    const output = isBuffer(into) && into !== input ? into : this.buffer("output", length);
    const commands = this.launch(route, input, output);
    if (isBuffer(into)) {
      if (into !== output) commands.push(output.copyTo(into, { length }));
      await Promise.all(commands);
      return into;
    }
    const [result] = await Promise.all([output.read({ length, into }), ...commands]);
    return result;
  }

  /** `offset` counts complex numbers. */
  async runIntoTable(route: Route, input: Operand<Data>, offset: number): Promise<void> {
    const length = route.outputLength;
    const output = this.buffer("output", length);
    const launches = this.launch(route, input, output);
    const copy = output.copyTo(this.buffer("table", 1), { length, targetOffset: 2 * offset });
    await Promise.all([...launches, copy]);
  }

  private launch(route: Route, input: Operand<Data>, output: Operand<Data>): Promise<unknown>[] {
    const arrays = new Map<Slot, Operand<Data>>([
      ["input", input],
      ["output", output],
      ["table", this.buffer("table", 1)],
    ]);
    for (const [slot, length] of route.scratchLengths) arrays.set(slot, this.buffer(slot, length));
    return route.launches.map((launch) => {
      const { slots, global, local } = launch;
      const args = slots.map((slot) => arrays.get(slot) as Operand<Data>);
      return this.kernel(launch).run(args, { global, local });
    });
  }

  private kernel(launch: Launch): Kernel {
    return this.program.kernel(launch.kernel);
  }

  private allows(launch: Launch): boolean {
    return groupSize(launch) <= this.kernel(launch).maxWorkGroupSize;
  }

  private async writeTable({ entries, tableSize }: Design): Promise<void> {
    const table = this.buffer("table", Math.max(2 * tableSize, 1));
    const plain = [...entries.values()].filter(({ stages }) => !stages);
    await Promise.all(
      plain.map(({ offset, makeValues }) =>
        table.write(new this.type(makeValues()), { offset: 2 * offset }),
      ),
    );
  }

  /** One of at least that length. */
  private buffer(slot: Slot, length: number): DeviceBuffer<Data> {
    const held = this.buffers.get(slot);
    if (held && held.length >= length) return held;
    const buffer = this.context.createBuffer(this.type, length);
    held?.release();
    this.buffers.set(slot, buffer);
    return buffer;
  }
}

function groupSize({ local }: Launch): number {
  return local[0] * local[1];
}
