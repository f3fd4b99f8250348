/**
 * Rules for addresses. Constant offsets move to the outermost `ptradd`, so that `a[i]` and
 * `a[i + 1]` visibly share a base.
 */
import { accessSize, splitAddress } from "../../analysis/memory.js";
import { intConst, signedValue } from "../../ir/constants.js";
import type { Access, PureInst, Value } from "../../ir/ir.js";
import { hasBits, type Rewriter, type Rules } from "./rule.js";

const MAX_PEEL_DEPTH = 5;

/** An offset as `rest + constant`. */
interface Peeled {
  rest: Value;
  constant: bigint;
}

/** Takes a constant term out of an `i64` offset. Being part of an address, it may use `nsw`. */
function peel(offset: Value, rewriter: Rewriter, depth: number): Peeled | undefined {
  if (depth === MAX_PEEL_DEPTH) return undefined;
  const { make } = rewriter;
  if (offset.op === "sext") {
    const [sum] = offset.args;
    if (sum.op !== "add" || !sum.nsw || sum.args[1].op !== "const") return undefined;
    return { rest: make("sext", "i64", [sum.args[0]]), constant: signedValue(sum.args[1]) };
  }
  if (offset.op === "add") {
    const [a, b] = offset.args;
    if (b.op === "const") return { rest: a, constant: b.bits };
    const [left, right] = offset.args.map((arg) => peel(arg, rewriter, depth + 1));
    if (!left && !right) return undefined;
    const rest = make("add", "i64", [left?.rest ?? a, right?.rest ?? b]);
    return { rest, constant: (left?.constant ?? 0n) + (right?.constant ?? 0n) };
  }
  if (offset.op !== "mul" && offset.op !== "shl") return undefined;
  const [a, b] = offset.args;
  if (b.op !== "const") return undefined;
  const inner = peel(a, rewriter, depth + 1);
  if (!inner) return undefined;
  const factor = offset.op === "mul" ? b.bits : 1n << (b.bits % 64n);
  return { rest: make(offset.op, "i64", [inner.rest, b]), constant: inner.constant * factor };
}

function ptradd({ type, args: [base, offset] }: PureInst, rewriter: Rewriter): Value | undefined {
  const step = (pointer: Value, bytes: Value): Value =>
    rewriter.make("ptradd", type, [pointer, bytes]);
  if (hasBits(offset, 0n)) return base;
  if (base.op === "ptradd" && base.args[1].op === "const") {
    const [origin, constant] = base.args;
    if (offset.op !== "const") return step(step(origin, offset), constant);
    return step(origin, rewriter.make("add", "i64", [constant, offset]));
  }
  const peeled = peel(offset, rewriter, 0);
  return peeled && step(step(base, peeled.rest), intConst("i64", peeled.constant));
}

export const addressRules: Rules = { ptradd };

/** The value of a load from a known place in a `__constant` variable. */
export function loadConstant(load: Access, { make }: Rewriter): Value | undefined {
  if (load.volatile || load.args[0].type !== "ptr.constant") return undefined;
  const { base, offset } = splitAddress(load.args[0]);
  const size = accessSize(load);
  if (base.op !== "global" || base.type !== "ptr.constant" || !base.data) return undefined;
  if (offset < 0 || offset + size > base.size) return undefined;
  const pointer = base.relocations.find(
    (relocation) => relocation.offset < offset + size && offset < relocation.offset + 8,
  );
  if (pointer) {
    if (pointer.offset !== offset || size !== 8) return undefined;
    const { target, addend } = pointer;
    const address = make("ptradd", target.type, [target, intConst("i64", addend)]);
    return make("bitcast", load.type, [address]);
  }
  let bits = 0n;
  for (let i = size - 1; i >= 0; i--) bits = (bits << 8n) | BigInt(base.data[offset + i]);
  return { op: "const", type: load.type, bits };
}
