/**
 * Masks in LLVM. Without mask registers, LLVM packs a vector of `i1` into bytes between blocks and
 * unpacks it at each use. So there a mask is kept as 32-bit lanes of all ones or all zeros, which
 * is what comparisons give and blends take.
 */
import type { CpuTarget } from "../cpu/target.js";
import { type FunctionText, integer, range, type Val, zero } from "./text.js";

export class Masks {
  readonly element: "i1" | "i32";

  constructor(
    private readonly text: FunctionText,
    private readonly target: CpuTarget,
  ) {
    this.element = target.registerBytes === 64 ? "i1" : "i32";
  }

  /** A mask from a vector of `i1`. A scalar condition stays as it is. */
  fromConditions(conditions: Val): Val {
    return conditions.length === 0 ? conditions : this.text.cast("sext", conditions, this.element);
  }

  toConditions(mask: Val): Val {
    return mask.element === "i1" ? mask : this.text.compare("icmp slt", mask, 0);
  }

  /** An `i64` with one bit for each lane. */
  toBits(mask: Val): Val {
    const bits = this.text.cast("bitcast", this.toConditions(mask), `i${mask.length}`, 0);
    return this.text.cast("zext", bits, "i64");
  }

  any(mask: Val): Val {
    return this.reduce("or", mask);
  }

  all(mask: Val): Val {
    return this.reduce("and", mask);
  }

  /** The lowest or highest lane that is on, as an `i64`. */
  activeLane(mask: Val, which: "first" | "last"): Val {
    const bits = this.toBits(mask);
    const name = which === "first" ? "llvm.cttz.i64" : "llvm.ctlz.i64";
    const count = this.text.call(name, bits, [bits, integer("i1", 1)]);
    return which === "first" ? count : this.text.binary("xor", count, 63);
  }

  /** Calls `body` in a loop, with the index of each lane that is on. */
  forEachActive(mask: Val | undefined, lanes: number, body: (lane: Val) => void): void {
    const { text } = this;
    const start = mask ? this.toBits(mask) : integer("i64", 0);
    const [before, head, latch, after] = [text.label, ...range(3).map(() => text.newLabel())];
    const next = text.newName();
    text.jump(head);
    text.start(head);
    const state = text.value("i64", 0, `phi i64 [${start.name}, %${before}], [${next}, %${latch}]`);
    body(mask ? text.call("llvm.cttz.i64", state, [state, integer("i1", 1)]) : state);
    text.jump(latch);
    text.start(latch);
    const step = mask ? `and ${state}, ${text.binary("sub", state, 1).name}` : `add ${state}, 1`;
    text.emit(`${next} = ${step}`);
    const more = text.value("i1", 0, `icmp ne i64 ${next}, ${mask ? 0 : lanes}`);
    text.emit(`br ${more}, label %${head}, label %${after}`);
    text.start(after);
  }

  private reduce(op: "or" | "and", mask: Val): Val {
    const { text } = this;
    const parts = text.split(mask, this.target.registerBytes / 4);
    const conditions = this.toConditions(parts.reduce((a, b) => text.binary(op, a, b)));
    return text.call(`llvm.vector.reduce.${op}.${conditions.suffix}`, zero("i1", 0), [conditions]);
  }
}
