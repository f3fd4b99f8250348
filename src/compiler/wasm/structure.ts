/**
 * Nests lane code's blocks in WebAssembly's loops and labelled blocks.
 *
 * Each cycle becomes a loop, whose body is nested in the same way once the edges to its entries are
 * left out. A forward edge leaves a labelled block that ends just before its target, as in Ramsey,
 * "Beyond Relooper" (2022). A loop with several entries, which barriers under conditions can give,
 * starts with a dispatcher. No code is copied.
 */
import { CompileLimitError, MAX_LOOP_DEPTH } from "../limits.js";
import type { LaneBlock } from "../spmd/lane-ir.js";

export interface Loop {
  kind: "loop";
  entries: LaneBlock[];
}

/** A `dispatch` goes on to one of its loop's entries. An `end` closes the innermost loop. */
export type Step =
  Loop | { kind: "code"; block: LaneBlock } | { kind: "dispatch"; loop: Loop } | { kind: "end" };

/** Tiles, vectors and barriers add loops to the kernel's own. */
const MAX_DEPTH = 2 * MAX_LOOP_DEPTH;

type Predecessors = Map<LaneBlock, LaneBlock[]>;

function reversePostorder(entries: LaneBlock[], members: Set<LaneBlock>): LaneBlock[] {
  const order: LaneBlock[] = [];
  const seen = new Set(entries);
  const path = entries.map((block) => ({ block, left: block.exit.targets.length }));
  for (let top = path.at(-1); top; top = path.at(-1)) {
    if (top.left === 0) {
      order.push(top.block);
      path.pop();
      continue;
    }
    const block = top.block.exit.targets[--top.left];
    if (!members.has(block) || seen.has(block)) continue;
    seen.add(block);
    path.push({ block, left: block.exit.targets.length });
  }
  return order.reverse();
}

/** The strongly connected components without the edges to `entries`, in topological order. */
function findComponents(
  entries: LaneBlock[],
  members: Set<LaneBlock>,
  predecessors: Predecessors,
): Set<LaneBlock>[] {
  const unplaced = new Set(members);
  const isEntry = new Set(entries);
  const components: Set<LaneBlock>[] = [];
  for (const first of reversePostorder(entries, members)) {
    if (!unplaced.delete(first)) continue;
    const component = new Set([first]);
    for (const block of isEntry.has(first) ? [] : component) {
      for (const before of predecessors.get(block) as LaneBlock[]) {
        if (unplaced.delete(before)) component.add(before);
      }
    }
    components.push(component);
  }
  return components;
}

function orderSteps(blocks: LaneBlock[]): Step[] {
  const predecessors: Predecessors = new Map(blocks.map((block) => [block, []]));
  for (const block of blocks) {
    for (const target of block.exit.targets) predecessors.get(target)?.push(block);
  }
  const levelOf = (entries: LaneBlock[], members: Set<LaneBlock>) => ({
    entries: new Set(entries),
    left: findComponents(entries, members, predecessors).reverse(),
  });
  const steps: Step[] = [];
  const levels = [levelOf([blocks[0]], new Set(blocks))];
  for (let level = levels.at(-1); level; level = levels.at(-1)) {
    const component = level.left.pop();
    if (!component) {
      levels.pop();
      if (levels.length > 0) steps.push({ kind: "end" });
      continue;
    }
    const [block] = component;
    const repeats = block.exit.targets.includes(block) && !level.entries.has(block);
    if (component.size === 1 && !repeats) {
      steps.push({ kind: "code", block });
      continue;
    }
    const entries = [...component].filter((member) =>
      predecessors.get(member)?.some((before) => !component.has(before)),
    );
    const loop: Loop = { kind: "loop", entries };
    steps.push(loop);
    if (entries.length > 1) steps.push({ kind: "dispatch", loop });
    if (levels.push(levelOf(entries, component)) > MAX_DEPTH) {
      throw new CompileLimitError(`this kernel needs loops nested more than ${MAX_DEPTH} deep`);
    }
  }
  return steps;
}

/** Steps are named by their positions. */
export class Structure {
  readonly steps: Step[];
  /** At each step, the steps before which the labelled blocks that open there end, innermost first. */
  readonly opening: number[][];
  private readonly positions = new Map<LaneBlock, number>();
  private readonly loopsEntered = new Map<LaneBlock, number>();

  constructor(blocks: LaneBlock[]) {
    this.steps = orderSteps(blocks);
    this.opening = this.steps.map(() => []);
    this.steps.forEach((step, position) => {
      if (step.kind === "code") this.positions.set(step.block, position);
      if (step.kind === "loop")
        for (const entry of step.entries) this.loopsEntered.set(entry, position);
    });
    this.placeLabelledBlocks();
  }

  /** Where an edge to a block leads: to the loop that it is an entry of, if there is one. */
  destination(block: LaneBlock): number {
    return this.loopsEntered.get(block) ?? this.positionOf(block);
  }

  positionOf(block: LaneBlock): number {
    return this.positions.get(block) as number;
  }

  /** The step that follows without a branch. */
  after(position: number): number {
    let next = position + 1;
    while (this.steps[next]?.kind === "end") next++;
    return next;
  }

  /** For each step that a forward branch leads to, the first step with such a branch. */
  private firstSources(): Map<number, number> {
    const sources = new Map<number, number>();
    this.steps.forEach((step, position) => {
      let targets: number[] = [];
      if (step.kind === "dispatch")
        targets = step.loop.entries.map((entry) => this.positionOf(entry));
      if (step.kind === "code") {
        targets = step.block.exit.targets.map((target) => this.destination(target));
        const falling = targets.lastIndexOf(this.after(position));
        if (falling >= 0) targets.splice(falling, 1);
      }
      for (const target of targets) {
        if (target > position && !sources.has(target)) sources.set(target, position);
      }
    });
    return sources;
  }

  /** Each opens as late as it can without crossing a loop or another block. */
  private placeLabelledBlocks(): void {
    const sources = this.firstSources();
    const closed: { start: number; end: number }[] = [];
    const enclose = (first: number, end: number): number => {
      let start = first;
      for (let last = closed.at(-1); last && last.end > start; last = closed.at(-1)) {
        start = Math.min(start, last.start);
        closed.pop();
      }
      closed.push({ start, end });
      return start;
    };
    const openLoops: number[] = [];
    this.steps.forEach(({ kind }, position) => {
      const source = sources.get(position);
      if (source !== undefined) this.opening[enclose(source, position)].push(position);
      if (kind === "loop") openLoops.push(position);
      if (kind === "end") enclose(openLoops.pop() as number, position + 1);
    });
  }
}
