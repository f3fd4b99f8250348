/** Writes the loops, labelled blocks and branches around the code of each block. */
import type { LaneBlock } from "../spmd/lane-ir.js";
import { type Expr, get, type Label, newLabel, variable, type WasmFunction } from "./code.js";
import { I32 } from "./formats.js";
import { Structure } from "./structure.js";

class ControlFlowWriter {
  private readonly structure: Structure;
  /** By the position of the step that they lead to. */
  private readonly forward = new Map<number, Label>();
  private readonly backward = new Map<number, Label>();
  private readonly done = newLabel();
  /** Which entry the next dispatcher is to take. */
  private readonly entry = variable("i32");

  constructor(
    private readonly fn: WasmFunction,
    blocks: LaneBlock[],
  ) {
    this.structure = new Structure(blocks);
  }

  write(writeBody: (block: LaneBlock) => Expr | undefined): void {
    const { fn, structure, forward } = this;
    const open = (
      construct: "block" | "loop",
      labels: Map<number, Label>,
      target: number,
    ): void => {
      labels.set(target, newLabel());
      fn.open(construct, labels.get(target));
    };
    fn.open("block", this.done);
    structure.steps.forEach((step, position) => {
      if (forward.has(position)) fn.end();
      for (const target of structure.opening[position].toReversed()) open("block", forward, target);
      if (step.kind === "loop") open("loop", this.backward, position);
      else if (step.kind === "end") fn.end();
      else if (step.kind === "code") this.leave(step.block, position, writeBody(step.block));
      else {
        const labels = step.loop.entries.map((entry) => forward.get(structure.positionOf(entry)));
        fn.branchByIndex(labels as Label[], get(this.entry));
      }
    });
    fn.end();
  }

  private leave({ exit }: LaneBlock, position: number, condition: Expr | undefined): void {
    const [first, second] = exit.targets;
    const fallsTo = (target: LaneBlock): boolean =>
      this.structure.destination(target) === this.structure.after(position);
    if (!first) {
      this.fn.branch(this.done);
      return;
    }
    let last = first;
    if (condition && fallsTo(first) && !fallsTo(second)) {
      this.fn.branch(this.prepareEdge(position, second), I32.op("eqz", condition));
    } else if (condition) {
      this.fn.branch(this.prepareEdge(position, first), condition);
      last = second;
    }
    const label = this.prepareEdge(position, last);
    if (!fallsTo(last)) this.fn.branch(label);
  }

  /** Tells the dispatcher, if the edge meets one, and gives the label to branch to. */
  private prepareEdge(position: number, target: LaneBlock): Label {
    const destination = this.structure.destination(target);
    const step = this.structure.steps[destination];
    if (step.kind === "loop" && step.entries.length > 1) {
      this.fn.set(this.entry, I32.of(step.entries.indexOf(target)));
    }
    return (destination > position ? this.forward : this.backward).get(destination) as Label;
  }
}

/** `writeBody` gives the condition of a block that ends in a branch. A `return` goes to the end. */
export function writeControlFlow(
  fn: WasmFunction,
  blocks: LaneBlock[],
  writeBody: (block: LaneBlock) => Expr | undefined,
): void {
  new ControlFlowWriter(fn, blocks).write(writeBody);
}
