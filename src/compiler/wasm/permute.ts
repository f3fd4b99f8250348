/** Moves values between lanes, across all the parts of a vector. */
import type { Permutation } from "../spmd/lane-ir.js";
import { type Expr, expr } from "./code.js";
import { chunks, type Format, I32, I32X4, range, shuffle, widenMask } from "./formats.js";
import { formatFor, type Operands } from "./operands.js";

const PART_BYTES = 16;
/** Times this, a small number is in each byte of a word. */
const EACH_BYTE = 0x01010101;

/** An `i32` with a bit for each lane of a mask. */
export function maskBits(mask: Expr[]): Expr {
  return mask
    .map((part, index) => I32.shift("shl", I32X4.op("bitmask", part), I32X4.lanes * index))
    .reduce((a, b) => I32.bitwise("or", a, b));
}

function extractLane(format: Format, parts: Expr[], lane: number): Expr {
  return format.extract(parts[Math.floor(lane / format.lanes)], lane % format.lanes);
}

/** One part, of the lanes that `picks` names. */
function pickFixed(format: Format, parts: Expr[], picks: number[]): Expr {
  const partOf = (lane: number): number => Math.floor(lane / format.lanes);
  const [first, second = first, third] = new Set(picks.map(partOf));
  if (third !== undefined) {
    return format.assemble(picks.map((lane) => extractLane(format, parts, lane)))[0];
  }
  const wordsPerLane = format.bits / 32;
  const words = picks.flatMap((lane) => {
    const start = (partOf(lane) === first ? 0 : 4) + (lane % format.lanes) * wordsPerLane;
    return range(wordsPerLane).map((word) => start + word);
  });
  return shuffle(parts[first], parts[second], words);
}

/** One part. Each word of `lanes` names the lane that it comes from. */
function pickByIndex(format: Format, parts: Expr[], lanes: Expr): Expr {
  const laneBytes = format.bits / 8;
  const withinLane = format.constants(() => 0x0706050403020100n);
  const starts = I32X4.op("mul", lanes, I32X4.of(laneBytes * EACH_BYTE));
  const bytes = I32X4.bitwise("or", starts, withinLane);
  // A swizzle gives zero for the bytes that lie in another part.
  const fromPart = (part: Expr, index: number): Expr =>
    expr("i8x16.swizzle", [
      part,
      I32X4.bitwise("xor", bytes, I32X4.of(PART_BYTES * index * EACH_BYTE)),
    ]);
  return parts.map(fromPart).reduce((a, b) => I32X4.bitwise("or", a, b));
}

export function permute(operands: Operands, { args: [vector, index], picks }: Permutation): Expr[] {
  const format = formatFor(vector);
  const parts = operands.read(vector);
  if (picks) return chunks(picks, format.lanes).map((own) => pickFixed(format, parts, own));
  if (index.wide) {
    const lanes = operands.read(index);
    const words = format.bits === 64 ? widenMask(lanes) : lanes;
    return words.map((own) => pickByIndex(format, parts, own));
  }
  if (index.kind === "literal") return [extractLane(format, parts, Number(index.bits))];
  const everywhere = I32X4.op("splat", operands.scalar(index));
  return [format.extract(pickByIndex(format, parts, everywhere), 0)];
}
