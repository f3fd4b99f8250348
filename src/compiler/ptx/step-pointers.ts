/**
 * Gives each global address that moves by a fixed stride in a loop a pointer of its own, so that
 * `b[i * n + column]` costs an addition, and unrolled copies of `a[row + i]` share one register.
 *
 * Needs:  the form of `canonicalizeLoops`.
 * Leaves: that form, and instructions to fold.
 */

import { asCounter, isInvariant } from "../analysis/counters.js";
import type { Loop } from "../analysis/loops.js";
import { splitAddress } from "../analysis/memory.js";
import { shiftCount } from "../analysis/ranges.js";
import { intConst } from "../ir/constants.js";
import { type Block, isPure, type PureInst, terminator, type Value } from "../ir/ir.js";
import type { PureOp } from "../ir/ops.js";
import { addInput, insertBeforeTerminator, newPhi, newPure } from "../passes/edit.js";

/** Each takes two registers for the whole loop. */
const MAX_POINTERS = 6;
const MAX_DEPTH = 6;

/** `start + iteration * stride`, in 64 bits. */
interface Line {
  start: Value;
  stride: Value;
}

function append(block: Block, op: PureOp, args: Value[]): Value {
  const type = op === "ptradd" ? args[0].type : "i64";
  const inst = newPure(op, type, args, terminator(block));
  insertBeforeTerminator(inst, block);
  return inst;
}

/** The line of an offset, or of a narrower one's sign extension, which may rely on `nsw`. */
function lineOf(value: Value, loop: Loop, preheader: Block, depth: number): Line | undefined {
  const isWide = value.type === "i64";
  const widen = (part: Value): Value => (isWide ? part : append(preheader, "sext", [part]));
  if (isInvariant(value, loop)) return { start: widen(value), stride: intConst("i64", 0) };
  const counter = asCounter(value, loop);
  if (counter && (isWide || counter.nsw)) {
    return { start: widen(counter.start), stride: widen(counter.step) };
  }
  if (!isPure(value) || depth === MAX_DEPTH) return undefined;
  const line = (operand: Value): Line | undefined => lineOf(operand, loop, preheader, depth + 1);
  const { op, args } = value;
  if (op === "sext") return line(args[0]);
  if (!isWide && !value.nsw) return undefined;
  if (op === "add" || op === "sub") {
    const [a, b] = args.map(line);
    if (!a || !b) return undefined;
    const start = append(preheader, op, [a.start, b.start]);
    return { start, stride: append(preheader, op, [a.stride, b.stride]) };
  }
  const [scaled, factor] = asProduct(value, loop, widen) ?? [];
  const inner = scaled && line(scaled);
  if (!inner || !factor) return undefined;
  const start = append(preheader, "mul", [inner.start, factor]);
  return { start, stride: append(preheader, "mul", [inner.stride, factor]) };
}

/** A value that varies, and the invariant 64-bit factor that `inst` multiplies it by. */
function asProduct(
  inst: PureInst,
  loop: Loop,
  widen: (value: Value) => Value,
): [Value, Value] | undefined {
  const [a, b] = inst.args;
  const count = inst.op === "shl" ? shiftCount(inst) : undefined;
  if (count !== undefined) return [a, intConst("i64", 1n << count)];
  if (inst.op !== "mul") return undefined;
  if (isInvariant(b, loop)) return [a, widen(b)];
  return isInvariant(a, loop) ? [b, widen(a)] : undefined;
}

/** One multiply-add makes the address of `a[i]`, and its copies differ by constants as it is. */
function isPlainIndex(offset: Value, loop: Loop): boolean {
  const index = offset.op === "shl" ? offset.args[0] : offset;
  return asCounter(index.op === "sext" ? index.args[0] : index, loop)?.step.op === "const";
}

function movingAddresses(loop: Loop): Set<PureInst> {
  const addresses = new Set<PureInst>();
  for (const { op, args } of [...loop.blocks].flatMap((block) => block.insts)) {
    if (op !== "load" && op !== "store") continue;
    const { base } = splitAddress(args[0]);
    if (base.op !== "ptradd" || isInvariant(base, loop)) continue;
    if (base.type !== "ptr.global" && base.type !== "ptr.constant") continue;
    if (isInvariant(base.args[0], loop) && !isPlainIndex(base.args[1], loop)) addresses.add(base);
  }
  return addresses;
}

export function stepPointers(loop: Loop, preheader: Block): void {
  const addresses = movingAddresses(loop);
  if (addresses.size > MAX_POINTERS) return;
  const [latch] = loop.latches;
  for (const address of addresses) {
    const line = lineOf(address.args[1], loop, preheader, 0);
    if (!line) continue;
    const pointer = newPhi(address.type, loop.header);
    loop.header.insts.unshift(pointer);
    addInput(pointer, append(preheader, "ptradd", [address.args[0], line.start]), preheader);
    addInput(pointer, append(latch, "ptradd", [pointer, line.stride]), latch);
    address.args = [pointer, intConst("i64", 0)];
  }
}
