/** Guesses which blocks no lane will enter, so that the usual path keeps its registers. */
import { floatValue } from "../ir/constants.js";
import { terminator } from "../ir/ir.js";
import type { Step } from "./schedule.js";

/** The maths functions take their slow paths from 2^17 on. */
const HUGE = 65_536;

/** Whether the block is the arm of a test such as `fabs(x) > 1e6`. */
export function isRare({ block, parent }: Step): boolean {
  if (!parent) return false;
  const { args, targets } = terminator(parent.block);
  const [condition] = args;
  if (targets[0] !== block || (condition?.op !== "flt" && condition?.op !== "fle")) return false;
  const [bound, value] = condition.args;
  return value.op === "fabs" && bound.op === "const" && floatValue(bound) >= HUGE;
}
