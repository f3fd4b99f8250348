/** The lane code that stands for each IR value. */
import type { Global, Value } from "../ir/ir.js";
import type { Divergence } from "./divergence.js";
import type { LaneBuilder } from "./lane-builder.js";
import { type LaneBlock, literal, type Operand } from "./lane-ir.js";

/**
 * A linear value is kept as lane 0's scalar, and becomes a vector in each block that wants one.
 * That costs little, and leaves fewer vectors alive through loops and across barriers.
 */
export class WideValues {
  private readonly operands = new Map<Value, Operand>();
  private readonly vectors = new Map<Value, { block: LaneBlock; vector: Operand }>();

  constructor(
    readonly builder: LaneBuilder,
    readonly divergence: Divergence,
    private readonly addressOf: (global: Global) => Operand,
  ) {}

  define(value: Value, operand: Operand): void {
    this.operands.set(value, operand);
  }

  isWide(value: Value): boolean {
    return this.divergence.shapeOf(value).kind !== "linear";
  }

  /** Lane 0 of a linear value, or the vector of any other. */
  stored(value: Value): Operand {
    if (value.op === "const") return literal(value.type, value.bits);
    if (value.op === "undef") return literal(value.type, 0);
    if (value.op === "global") return this.addressOf(value);
    return this.operands.get(value) as Operand;
  }

  vector(value: Value): Operand {
    const shape = this.divergence.shapeOf(value);
    if (shape.kind !== "linear") return this.stored(value);
    const { block } = this.builder;
    const made = this.vectors.get(value);
    if (made?.block === block) return made.vector;
    const vector = this.builder.ramp(this.stored(value), shape.stride);
    this.vectors.set(value, { block, vector });
    return vector;
  }
}
