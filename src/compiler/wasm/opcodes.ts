/** The instructions that are used, by their names in WebAssembly's text format. */

export type ValueType = "i32" | "i64" | "f32" | "f64" | "v128";

export interface Opcode {
  name: string;
  /** The byte before `code`, if the instruction has one. */
  prefix: number | undefined;
  code: number;
  /** Of its result, where it has one that the name tells. */
  type: ValueType;
  /** The bytes that it moves, if it accesses memory. */
  accessBytes: number | undefined;
}

const SATURATING = 0xfc;
const SIMD = 0xfd;
const ATOMIC = 0xfe;

const INT_COMPARISONS = "eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u";
const FLOAT_COMPARISONS = "eq ne lt gt le ge";
const INT_ARITHMETIC =
  "clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u rotl";
const FLOAT_ARITHMETIC = "abs neg ceil floor trunc nearest sqrt add sub mul div";
const VECTOR_FLOAT_ARITHMETIC = "abs neg - sqrt add sub mul div min max pmin pmax";

/** Instructions with consecutive codes: prefix, first code, start of each name, and their ends. */
type Run = [prefix: number | undefined, first: number, stem: string, names: string];

const runs: Run[] = [
  [undefined, 0x02, "", "block loop if else"],
  [undefined, 0x0b, "", "end br br_if br_table return call"],
  [undefined, 0x1a, "", "drop select"],
  [undefined, 0x20, "local.", "get set tee"],
  [undefined, 0x28, "", "i32.load i64.load f32.load f64.load - i32.load8_u - i32.load16_u"],
  [undefined, 0x36, "", "i32.store i64.store f32.store f64.store i32.store8 i32.store16"],
  [undefined, 0x41, "", "i32.const i64.const f32.const f64.const"],
  [undefined, 0x45, "i32.", `eqz ${INT_COMPARISONS}`],
  [undefined, 0x50, "i64.", `eqz ${INT_COMPARISONS}`],
  [undefined, 0x5b, "f32.", FLOAT_COMPARISONS],
  [undefined, 0x61, "f64.", FLOAT_COMPARISONS],
  [undefined, 0x67, "i32.", INT_ARITHMETIC],
  [undefined, 0x79, "i64.", INT_ARITHMETIC],
  [undefined, 0x8b, "f32.", FLOAT_ARITHMETIC],
  [undefined, 0x99, "f64.", FLOAT_ARITHMETIC],
  [undefined, 0xa7, "", "i32.wrap_i64 - - - - i64.extend_i32_s i64.extend_i32_u"],
  [undefined, 0xb2, "f32.", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u demote_f64"],
  [undefined, 0xb7, "f64.", "convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32"],
  [undefined, 0xbc, "", "i32.reinterpret_f32 i64.reinterpret_f64"],
  [undefined, 0xbe, "", "f32.reinterpret_i32 f64.reinterpret_i64"],
  [SATURATING, 0x00, "i32.trunc_sat_", "f32_s f32_u f64_s f64_u"],
  [SATURATING, 0x04, "i64.trunc_sat_", "f32_s f32_u f64_s f64_u"],

  [SIMD, 0x00, "v128.", "load - - - load16x4_u - - - - load32_splat load64_splat store const"],
  [
    SIMD,
    0x0d,
    "",
    "i8x16.shuffle i8x16.swizzle - - i32x4.splat i64x2.splat f32x4.splat f64x2.splat",
  ],
  [SIMD, 0x1b, "i32x4.", "extract_lane replace_lane"],
  [SIMD, 0x1d, "i64x2.", "extract_lane replace_lane"],
  [SIMD, 0x1f, "f32x4.", "extract_lane replace_lane"],
  [SIMD, 0x21, "f64x2.", "extract_lane replace_lane"],
  [SIMD, 0x37, "i32x4.", INT_COMPARISONS],
  [SIMD, 0x41, "f32x4.", FLOAT_COMPARISONS],
  [SIMD, 0x47, "f64x2.", FLOAT_COMPARISONS],
  [SIMD, 0x4d, "v128.", "not and andnot or xor bitselect any_true"],
  [SIMD, 0x54, "v128.", "load8_lane load16_lane load32_lane load64_lane"],
  [SIMD, 0x58, "v128.", "store8_lane store16_lane store32_lane store64_lane"],
  [SIMD, 0x5c, "v128.", "load32_zero load64_zero"],
  [SIMD, 0x5e, "", "f32x4.demote_f64x2_zero f64x2.promote_low_f32x4 - - i8x16.popcnt"],
  [SIMD, 0x66, "", "i8x16.narrow_i16x8_u f32x4.ceil f32x4.floor f32x4.trunc f32x4.nearest"],
  [SIMD, 0x74, "f64x2.", "ceil floor - - - - trunc"],
  [SIMD, 0x7d, "", "i16x8.extadd_pairwise_i8x16_u - i32x4.extadd_pairwise_i16x8_u"],
  [SIMD, 0x86, "i16x8.", "narrow_i32x4_u - - extend_low_i8x16_u"],
  [SIMD, 0x94, "f64x2.", "nearest"],
  [SIMD, 0xa4, "i32x4.", "bitmask - - - - extend_low_i16x8_u - shl shr_s shr_u add - - sub"],
  [SIMD, 0xb5, "i32x4.", "mul min_s min_u max_s max_u"],
  [SIMD, 0xc7, "i64x2.extend_", "low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u"],
  [SIMD, 0xcb, "i64x2.", "shl shr_s shr_u add - - sub - - - mul eq ne lt_s gt_s le_s ge_s"],
  [SIMD, 0xdc, "i64x2.extmul_", "low_i32x4_s high_i32x4_s low_i32x4_u high_i32x4_u"],
  [SIMD, 0xe0, "f32x4.", VECTOR_FLOAT_ARITHMETIC],
  [SIMD, 0xec, "f64x2.", VECTOR_FLOAT_ARITHMETIC],
  [SIMD, 0xf8, "i32x4.trunc_sat_", "f32x4_s f32x4_u - - f64x2_s_zero f64x2_u_zero"],
  [SIMD, 0xfa, "f32x4.convert_", "i32x4_s i32x4_u"],
  [SIMD, 0xfe, "f64x2.convert_low_", "i32x4_s i32x4_u"],

  [ATOMIC, 0x03, "", "atomic.fence"],
  [ATOMIC, 0x10, "", "i32.atomic.load i64.atomic.load i32.atomic.load8_u i32.atomic.load16_u"],
  ...["add", "sub", "and", "or", "xor", "xchg", "cmpxchg"].map(
    (name, index): Run => [
      ATOMIC,
      0x1e + 7 * index,
      "",
      `i32.atomic.rmw.${name} i64.atomic.rmw.${name} i32.atomic.rmw8.${name}_u i32.atomic.rmw16.${name}_u`,
    ],
  ),
];

function resultType(name: string): ValueType {
  if (/^...\.(eqz?|ne|[lg][te](_.)?)$|bitmask|any_true/.test(name)) return "i32";
  const isVector = /^(v128|\w+x\d+)\./.test(name) && !name.endsWith("extract_lane");
  return isVector ? "v128" : (name.slice(0, 3) as ValueType);
}

function accessBytes(name: string): number | undefined {
  const match = /^.(\d+)\.(?:atomic\.)?(?:load|store|rmw)(\d*)(?:x(\d))?/.exec(name);
  if (!match) return undefined;
  const [, typeBits, bits, count = 1] = match;
  return (Number(bits || typeBits) * Number(count)) / 8;
}

function findOpcode(name: string): Opcode {
  for (const [prefix, first, stem, names] of runs) {
    const index = name.startsWith(stem) ? names.split(" ").indexOf(name.slice(stem.length)) : -1;
    if (index < 0) continue;
    const code = first + index;
    return { name, prefix, code, type: resultType(name), accessBytes: accessBytes(name) };
  }
  throw new Error(`there is no instruction '${name}'`);
}

const found = new Map<string, Opcode>();

export function opcode(name: string): Opcode {
  let known = found.get(name);
  if (!known) {
    known = findOpcode(name);
    found.set(name, known);
  }
  return known;
}
