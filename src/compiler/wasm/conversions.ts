/** The IR's casts. A conversion to an integer uses the saturating instructions, which never trap. */
import type { CastOp } from "../ir/ops.js";
import { bitWidth, type Type } from "../ir/types.js";
import type { Expr } from "./code.js";
import {
  EVEN_WORDS,
  F32,
  F32X4,
  F64,
  formatOf,
  I32,
  I32X4,
  I64,
  I64X2,
  joinPairs,
  LOW_HALVES,
  toDoubles,
} from "./formats.js";
import { Integers } from "./integers.js";

export interface Conversion {
  from: Type;
  to: Type;
  wide: boolean;
}

function resize(sign: "s" | "u", { from, to, wide }: Conversion, parts: Expr[]): Expr[] {
  const [source, result] = [new Integers(from, wide), new Integers(to, wide)];
  let words = parts.map((part) => source.extend(sign, part));
  if (from === "i64") {
    words = wide ? joinPairs(words, EVEN_WORDS) : [I32.op("wrap_i64", words[0])];
  } else if (from === "i1" && wide && sign === "u") {
    words = words.map((part) => I32X4.shift("shr_u", part, 31));
  }
  if (to === "i1" && wide) {
    return words.map((part) => I32X4.shift("shr_s", I32X4.shift("shl", part, 31), 31));
  }
  if (to !== "i64") {
    const isClean = sign === "u" && bitWidth(from) <= bitWidth(to);
    return isClean ? words : words.map((part) => result.wrap(part));
  }
  if (!wide) return [I64.op(`extend_i32_${sign}`, words[0])];
  return words.flatMap((part) =>
    ["low", "high"].map((half) => I64X2.op(`extend_${half}_i32x4_${sign}`, part)),
  );
}

/** With a scalar instruction for each lane. */
function convertLanes(name: string, { from, to, wide }: Conversion, parts: Expr[]): Expr[] {
  const result = formatOf(to, wide);
  const scalars = formatOf(from, wide).takeApart(parts);
  return result.assemble(scalars.map((scalar) => result.scalar.op(name, scalar)));
}

function floatToInt(sign: "s" | "u", conversion: Conversion, parts: Expr[]): Expr[] {
  const { from, to, wide } = conversion;
  // The signed instructions are the faster, and their range holds that of any smaller type.
  const suffix = bitWidth(to) < 32 ? "s" : sign;
  let whole: Expr[];
  if (!wide || to === "i64") {
    whole = convertLanes(`trunc_sat_${from}_${suffix}`, conversion, parts);
  } else if (from === "f32") {
    whole = parts.map((part) => I32X4.op(`trunc_sat_f32x4_${suffix}`, part));
  } else {
    const halves = parts.map((part) => I32X4.op(`trunc_sat_f64x2_${suffix}_zero`, part));
    whole = joinPairs(halves, LOW_HALVES);
  }
  return whole.map((part) => new Integers(to, wide).wrap(part));
}

function intToFloat(sign: "s" | "u", conversion: Conversion, parts: Expr[]): Expr[] {
  const { from, to, wide } = conversion;
  if (bitWidth(from) < 32) {
    const words = resize(sign, { from, to: "i32", wide }, parts);
    return intToFloat("s", { from: "i32", to, wide }, words);
  }
  if (!wide || from === "i64") return convertLanes(`convert_${from}_${sign}`, conversion, parts);
  if (to === "f64") return toDoubles(`convert_low_i32x4_${sign}`, parts);
  return parts.map((part) => F32X4.op(`convert_i32x4_${sign}`, part));
}

export function convert(op: CastOp, conversion: Conversion, parts: Expr[]): Expr[] {
  const { from, to, wide } = conversion;
  switch (op) {
    case "trunc":
    case "zext":
      return resize("u", conversion, parts);
    case "sext":
      return resize("s", conversion, parts);
    case "fptosi":
    case "fptoui":
      return floatToInt(op === "fptosi" ? "s" : "u", conversion, parts);
    case "sitofp":
    case "uitofp":
      return intToFloat(op === "sitofp" ? "s" : "u", conversion, parts);
    case "fpext":
      return wide ? toDoubles("promote_low_f32x4", parts) : [F64.op("promote_f32", parts[0])];
    case "fptrunc": {
      if (!wide) return [F32.op("demote_f64", parts[0])];
      const halves = parts.map((part) => F32X4.op("demote_f64x2_zero", part));
      return joinPairs(halves, LOW_HALVES);
    }
    case "fromhalf":
    case "tohalf":
    case "spacecast":
      throw new Error(`'${op}' reached the back end unexpanded`);
    case "bitcast": {
      const [source, result] = [formatOf(from, wide), formatOf(to, wide)];
      if (source.type === result.type) return parts;
      return [result.op(`reinterpret_${source.type}`, parts[0])];
    }
  }
}
