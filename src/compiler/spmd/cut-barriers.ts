/**
 * Cuts widened code at its barriers, and wraps each region in loops over the work-group's vectors.
 *
 * A region is all that control can reach from the kernel's start, or from one barrier, without
 * passing another. Regions may share blocks, and each gets a copy. When every vector has run a
 * region, the barrier at which they stopped says which region is next.
 *
 * Needs:  widened code.
 * Leaves: a function with the parameters that `cpu/launch.ts` describes, and no barriers.
 */
import { CompileLimitError } from "../limits.js";
import type { Crossings } from "./crossing.js";
import type { Environment } from "./environment.js";
import type { Frame } from "./frame.js";
import { LaneBuilder } from "./lane-builder.js";
import { orderBlocks, removeUnusedCode } from "./lane-cleanup.js";
import {
  type LaneBlock,
  type LaneFunction,
  type LaneInst,
  literal,
  type Operand,
  type Register,
  register,
} from "./lane-ir.js";
import { forEachTile, forEachVector, type VectorPlace } from "./tile-loops.js";
import { Turns } from "./turns.js";

/** Each barrier under a condition copies the code after it, so a run of them grows quadratically. */
const MAX_COPIED_INSTRUCTIONS = 2_000_000;

const FINISHED = -1;

interface Region {
  id: number;
  /** The first is where it starts. */
  blocks: LaneBlock[];
  /** Where the loops around its copy begin. */
  entry: LaneBlock;
}

export interface CutInputs {
  blocks: LaneBlock[];
  environment: Environment;
  crossings: Crossings;
  frame: Frame;
  /**
   * Some work-items may return, or stop at another barrier, while others wait. That is undefined,
   * but common; such vectors are remembered and not resumed, so that the rest go on soundly.
   */
  mayStray: boolean;
}

/** The state that all regions share. */
interface Shared extends CutInputs {
  builder: LaneBuilder;
  regions: Map<LaneBlock, Region>;
  /** The region to run next. */
  next: Register;
  /** In the frame, where vectors may stray: the region that this vector waits to run. */
  resume: Register;
  /** A value kept once is read from `held` by every vector, and handed on through `passed`. */
  once: Map<Register, { held: Register; passed: Register }>;
  /** Where there are yields, every region ends in these, and they lead to `next`. */
  turns?: Turns<Region>;
}

/** Goes on to the region that `next` names, of these. `undefined` stands for the kernel's end. */
function dispatch(
  { builder, next }: Shared,
  [last, ...others]: Iterable<Region | undefined>,
  tileEnd: LaneBlock,
): void {
  for (const follower of others) {
    const isNext = builder.compare("eq", next, follower?.id ?? FINISHED);
    const otherwise = builder.newBlock();
    builder.branch(isNext, follower?.entry ?? tileEnd, otherwise);
    builder.block = otherwise;
  }
  builder.jump(last?.entry ?? tileEnd);
}

/** Writes one region's copy, in registers of its own. */
class RegionWriter {
  private readonly builder: LaneBuilder;
  private readonly renamed = new Map<Operand, Register>();
  private readonly assigned = new Set<Operand>();
  private readonly mentioned = new Set<Operand>();
  private readonly restored = new Set<Operand>();
  private readonly passedOnce = new Set<Register>();
  /** The regions that can follow; `undefined` stands for the kernel's end. */
  private readonly followers = new Set<Region | undefined>();

  constructor(
    private readonly shared: Shared,
    private readonly region: Region,
  ) {
    this.builder = shared.builder;
    for (const kept of shared.environment.tileRegisters) this.renamed.set(kept, kept);
    for (const { insts, exit } of region.blocks) {
      for (const arg of exit.args) this.mentioned.add(arg);
      for (const { args, results } of insts) {
        for (const operand of [...args, ...results]) this.mentioned.add(operand);
        for (const result of results) this.assigned.add(result);
      }
    }
  }

  write(tileEnd: LaneBlock): void {
    const { builder, shared } = this;
    builder.block = this.region.entry;
    if (shared.mayStray && !shared.turns?.flagOf(this.region)) {
      builder.assign(shared.next, literal("i32", FINISHED));
      this.followers.add(undefined);
    }
    const frameStep = shared.regions.size > 1 ? shared.frame.bytes : 0;
    const skipsIdle = shared.regions.size > 1;
    forEachVector(builder, shared.environment, { frameStep, skipsIdle }, (place) =>
      this.writeVector(place),
    );
    for (const kept of this.passedOnce) {
      const { held, passed } = this.onceOf(kept);
      builder.assign(held, passed);
    }
    if (shared.turns) builder.jump(shared.turns.after(this.region));
    else dispatch(shared, this.followers, tileEnd);
  }

  private writeVector({ localId, frame }: VectorPlace): void {
    const { builder, shared, region } = this;
    const { environment } = shared;
    for (const [d, id] of localId.entries()) this.renamed.set(environment.localId[d], id);
    this.renamed.set(environment.frame, frame);
    const copies = new Map(region.blocks.map((block) => [block, builder.newBlock()]));
    const copyOf = (block: LaneBlock): LaneBlock => copies.get(block) as LaneBlock;
    const vectorEnd = builder.newBlock();

    if (shared.mayStray && region.id > 0) {
      const waitsFor = shared.frame.restore(builder, frame, shared.resume);
      const run = builder.newBlock();
      builder.branch(builder.compare("eq", waitsFor, region.id), run, vectorEnd);
      builder.block = run;
    }
    for (const live of shared.crossings.live.get(region.blocks[0]) ?? []) {
      if (this.mentioned.has(live)) this.restore(live, frame);
    }
    builder.jump(copyOf(region.blocks[0]));

    for (const block of region.blocks) {
      builder.block = copyOf(block);
      for (const inst of block.insts) this.copy(inst);
      const { op, args, targets } = block.exit;
      if (op === "barrier" || op === "return") {
        this.leave(shared.regions.get(targets[0]), frame);
        builder.jump(vectorEnd);
      } else {
        const operands = args.map((arg) => this.rename(arg));
        builder.block.exit = { ...block.exit, args: operands, targets: targets.map(copyOf) };
      }
    }
    builder.block = vectorEnd;
  }

  private rename<T extends Operand>(operand: T): T | Register {
    if (operand.kind === "literal") return operand;
    const renamed = this.renamed.get(operand) ?? register(operand.type, operand.wide);
    this.renamed.set(operand, renamed);
    return renamed;
  }

  private copy(inst: LaneInst): void {
    const args = inst.args.map((arg) => this.rename(arg));
    const results = inst.results.map((result) => this.rename(result));
    this.builder.append({ ...inst, args, results });
  }

  private onceOf(kept: Register): { held: Register; passed: Register } {
    const { once } = this.shared;
    const pair = once.get(kept) ?? { held: { ...kept }, passed: { ...kept } };
    once.set(kept, pair);
    return pair;
  }

  private restore(live: Operand, frame: Operand): void {
    const { builder, shared } = this;
    const isLive =
      live.kind === "register" && shared.crossings.live.get(this.region.blocks[0])?.has(live);
    if (!isLive || this.restored.has(live)) return;
    this.restored.add(live);
    const passage = shared.crossings.passage(live);
    if (passage.kind === "recompute") {
      for (const arg of passage.inst.args) this.restore(arg, frame);
      this.copy(passage.inst);
    } else if (passage.kind === "once") {
      builder.assign(this.rename(live), this.onceOf(live).held);
    } else {
      builder.assign(this.rename(live), shared.frame.restore(builder, frame, live));
    }
  }

  /** The region to run next: this one, unless a vector has stopped at a pause. */
  private unlessPaused(id: Operand): Operand {
    const { builder, shared } = this;
    let chosen = id;
    for (const { exit } of this.region.blocks.filter((block) => block.exit.isPause)) {
      const pause = (shared.regions.get(exit.targets[0]) as Region).id;
      chosen = builder.select(builder.compare("eq", shared.next, pause), shared.next, chosen);
    }
    return chosen;
  }

  /** Saves what the follower needs and this region may have changed. */
  private leave(follower: Region | undefined, frame: Operand): void {
    const { builder, shared } = this;
    const id = literal("i32", follower?.id ?? FINISHED);
    this.followers.add(follower);
    if (shared.mayStray) shared.frame.save(builder, frame, shared.resume, id);
    const awaitsTurn = follower && shared.turns?.flagOf(follower);
    if (awaitsTurn) builder.assign(awaitsTurn, literal("i1", 1));
    else if (follower || !shared.mayStray) builder.assign(shared.next, this.unlessPaused(id));
    for (const live of (follower && shared.crossings.live.get(follower.blocks[0])) ?? []) {
      if (!this.assigned.has(live)) continue;
      const { kind } = shared.crossings.passage(live);
      if (kind === "frame") shared.frame.save(builder, frame, live, this.rename(live));
      if (kind === "once") {
        builder.assign(this.onceOf(live).passed, this.rename(live));
        this.passedOnce.add(live);
      }
    }
  }
}

function findRegions(
  { blocks, crossings }: CutInputs,
  builder: LaneBuilder,
): Map<LaneBlock, Region> {
  const regions = new Map<LaneBlock, Region>();
  let copied = 0;
  for (const start of [blocks[0], ...crossings.live.keys()]) {
    const members = orderBlocks(start, false);
    regions.set(start, { id: regions.size, blocks: members, entry: builder.newBlock() });
    for (const block of members) copied += block.insts.length + 1;
    if (copied > MAX_COPIED_INSTRUCTIONS) {
      throw new CompileLimitError(
        `the code between this kernel's barriers exceeds ${MAX_COPIED_INSTRUCTIONS} instructions`,
      );
    }
  }
  return regions;
}

function addTurns(shared: Shared, tileEnd: LaneBlock): void {
  const following = (isYield: boolean): Region[] =>
    shared.blocks
      .filter(({ exit }) => exit.op === "barrier" && Boolean(exit.isYield) === isYield)
      .map(({ exit }) => shared.regions.get(exit.targets[0]) as Region);
  const resumed = following(true);
  if (resumed.length === 0) return;
  shared.turns = new Turns(shared.builder, resumed);
  dispatch(shared, [undefined, ...following(false)], tileEnd);
}

export function cutAtBarriers(inputs: CutInputs): LaneFunction {
  const { environment, crossings, frame } = inputs;
  const builder = new LaneBuilder();
  const regions = findRegions(inputs, builder);
  const [next, resume] = [register("i32", false), register("i32", false)];
  const shared: Shared = { ...inputs, builder, regions, next, resume, once: new Map() };

  const kept = [...crossings.live.values()]
    .flatMap((live) => [...live])
    .filter((live) => crossings.passage(live).kind === "frame");
  for (const wide of kept.filter((live) => live.wide)) frame.reserve(wide);
  for (const live of inputs.mayStray ? [...kept, resume] : kept) frame.reserve(live);

  const entry = builder.block;
  const tiles = [register("i64", false), register("i64", false)];
  forEachTile(builder, environment, tiles, () => {
    const tileEnd = builder.newBlock();
    builder.jump((regions.get(inputs.blocks[0]) as Region).entry);
    addTurns(shared, tileEnd);
    for (const region of regions.values()) new RegionWriter(shared, region).write(tileEnd);
    builder.block = tileEnd;
  });
  builder.block = entry;
  const keptOnce = [...shared.once.values()].flatMap(Object.values);
  for (const variable of [next, ...keptOnce, ...(shared.turns?.flags ?? [])]) {
    builder.assign(variable, literal(variable.type, 0));
  }
  const params = [environment.launch, ...tiles, environment.scratch];
  return { lanes: environment.mapping.lanes, params, blocks: removeUnusedCode(entry) };
}
