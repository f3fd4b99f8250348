/**
 * Turns division by a constant into multiplication, which the assembler does not do (Granlund and
 * Montgomery, "Division by Invariant Integers using Multiplication", 1994).
 *
 * Needs:  nothing.
 * Leaves: control flow as it was.
 */
import { Builder } from "../ir/builder.js";
import { intConst, signedValue } from "../ir/constants.js";
import { type Func, type Inst, replaceValues, type Value } from "../ir/ir.js";
import { bitWidth } from "../ir/types.js";

function ceilLog2(value: bigint): bigint {
  return BigInt((value - 1n).toString(2).length);
}

function unsignedQuotient(builder: Builder, dividend: Value, divisor: bigint): Value {
  const constant = (value: bigint): Value => intConst(dividend.type, value);
  const [width, log] = [BigInt(bitWidth(dividend.type)), ceilLog2(divisor)];
  // The multiplier has one bit too many. The halved sum adds that bit's share without overflow.
  const high = builder.binary("umulhi", dividend, constant((1n << (width + log)) / divisor + 1n));
  const half = builder.binary("lshr", builder.binary("sub", dividend, high), constant(1n));
  return builder.binary("lshr", builder.binary("add", high, half), constant(log - 1n));
}

function signedQuotient(builder: Builder, dividend: Value, divisor: bigint): Value {
  const constant = (value: bigint): Value => intConst(dividend.type, value);
  const magnitude = divisor < 0n ? -divisor : divisor;
  const [width, log] = [BigInt(bitWidth(dividend.type)), ceilLog2(magnitude)];
  const multiplier = constant((1n << (width + log - 1n)) / magnitude + 1n);
  const high = builder.binary("add", builder.binary("smulhi", dividend, multiplier), dividend);
  const floor = builder.binary("ashr", high, constant(log - 1n));
  const sign = builder.binary("ashr", dividend, constant(width - 1n));
  return divisor < 0n ? builder.binary("sub", sign, floor) : builder.binary("sub", floor, sign);
}

function expand(builder: Builder, { op, args: [dividend, divisor] }: Inst): Value | undefined {
  const isSigned = op === "sdiv" || op === "srem";
  if ((!isSigned && op !== "udiv" && op !== "urem") || divisor.op !== "const") return undefined;
  const value = isSigned ? signedValue(divisor) : divisor.bits;
  if (value >= -1n && value <= 1n) return undefined;
  const quotient = (isSigned ? signedQuotient : unsignedQuotient)(builder, dividend, value);
  if (op === "sdiv" || op === "udiv") return quotient;
  return builder.binary("sub", dividend, builder.binary("mul", quotient, divisor));
}

export function divideByConstants(fn: Func): void {
  const replacements = new Map<Value, Value>();
  for (const block of fn.blocks) {
    const builder = new Builder(fn, block);
    for (const inst of block.insts.splice(0)) {
      const result = expand(builder, inst);
      if (result) replacements.set(inst, result);
      else block.insts.push(inst);
    }
  }
  replaceValues(fn, replacements);
}
