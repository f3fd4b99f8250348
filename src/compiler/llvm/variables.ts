/**
 * Puts the registers that are assigned in several places into SSA form, while blocks are written
 * in reverse postorder. LLVM could promote stack slots instead, but in quadratic time.
 */
import { findAssignments } from "../spmd/lane-cleanup.js";
import type { LaneBlock, Operand, Register } from "../spmd/lane-ir.js";
import { type BlockLiveness, findLiveness } from "../spmd/liveness.js";
import { type FunctionText, Val } from "./text.js";

interface Written {
  /** Of the LLVM block in which it ends. */
  label: string;
  values: Map<Operand, Val>;
}

/** A line that is completed once all blocks are written. */
interface OpenPhi {
  line: number;
  variable: Register;
  predecessors: LaneBlock[];
}

export class Variables {
  /** At the instruction being written. */
  current = new Map<Operand, Val>();
  private readonly variables = new Set<Operand>();
  private readonly liveness: Map<LaneBlock, BlockLiveness>;
  private readonly written = new Map<LaneBlock, Written>();
  private readonly phis: OpenPhi[] = [];

  constructor(
    private readonly text: FunctionText,
    blocks: LaneBlock[],
  ) {
    for (const [register, assignments] of findAssignments(blocks)) {
      if (assignments.length > 1) this.variables.add(register);
    }
    this.liveness = findLiveness(blocks, { tracks: (register) => this.has(register) });
  }

  has(operand: Operand): boolean {
    return this.variables.has(operand);
  }

  enter(block: LaneBlock): void {
    const { text } = this;
    const { predecessors, liveIn } = this.liveness.get(block) as BlockLiveness;
    this.current = new Map();
    for (const variable of liveIn) {
      const inputs = predecessors.map((before) => this.written.get(before)?.values.get(variable));
      const value = inputs.find((input) => input !== undefined);
      if (!value) throw new Error("lane code reads a variable before it is assigned");
      if (inputs.every((input) => input === value)) {
        this.current.set(variable, value);
        continue;
      }
      const name = text.newName();
      this.phis.push({ line: text.lines.length, variable, predecessors });
      text.emit(`${name} = phi ${value.type} `);
      this.current.set(variable, new Val(value.element, value.length, name));
    }
  }

  leave(block: LaneBlock): void {
    this.written.set(block, { label: this.text.label, values: this.current });
  }

  completePhis(): void {
    for (const { line, variable, predecessors } of this.phis) {
      const inputs = predecessors.map((before) => {
        const { label, values } = this.written.get(before) as Written;
        return `[${values.get(variable)?.name}, %${label}]`;
      });
      this.text.lines[line] += inputs.join(", ");
    }
  }
}
