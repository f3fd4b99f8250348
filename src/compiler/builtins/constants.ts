/** The macros that every OpenCL C program starts with, whatever the device and the options. */
import { channelOrders, channelTypes } from "../image-formats.js";
import { samplerBits } from "../image-layout.js";

const limits = {
  CHAR_BIT: 8,
  CHAR_MAX: 127,
  CHAR_MIN: "(-127 - 1)",
  SCHAR_MAX: 127,
  SCHAR_MIN: "(-127 - 1)",
  UCHAR_MAX: 255,
  SHRT_MAX: 32767,
  SHRT_MIN: "(-32767 - 1)",
  USHRT_MAX: 65535,
  INT_MAX: 2147483647,
  INT_MIN: "(-2147483647 - 1)",
  UINT_MAX: "0xffffffff",
  LONG_MAX: "0x7fffffffffffffffL",
  LONG_MIN: "(-0x7fffffffffffffffL - 1)",
  ULONG_MAX: "0xffffffffffffffffUL",

  FLT_DIG: 6,
  FLT_MANT_DIG: 24,
  FLT_MAX_10_EXP: "+38",
  FLT_MAX_EXP: "+128",
  FLT_MIN_10_EXP: -37,
  FLT_MIN_EXP: -125,
  FLT_RADIX: 2,
  FLT_MAX: "0x1.fffffep127f",
  FLT_MIN: "0x1.0p-126f",
  FLT_EPSILON: "0x1.0p-23f",

  DBL_DIG: 15,
  DBL_MANT_DIG: 53,
  DBL_MAX_10_EXP: "+308",
  DBL_MAX_EXP: "+1024",
  DBL_MIN_10_EXP: -307,
  DBL_MIN_EXP: -1021,
  DBL_RADIX: 2,
  DBL_MAX: "0x1.fffffffffffffp1023",
  DBL_MIN: "0x1.0p-1022",
  DBL_EPSILON: "0x1.0p-52",

  HALF_DIG: 3,
  HALF_MANT_DIG: 11,
  HALF_MAX_10_EXP: "+4",
  HALF_MAX_EXP: "+16",
  HALF_MIN_10_EXP: -4,
  HALF_MIN_EXP: -13,
  HALF_RADIX: 2,
  HALF_MAX: "0x1.ffcp15h",
  HALF_MIN: "0x1.0p-14h",
  HALF_EPSILON: "0x1.0p-10h",

  MAXFLOAT: "0x1.fffffep127f",
  HUGE_VALF: "__builtin_huge_valf()",
  HUGE_VAL: "__builtin_huge_val()",
  INFINITY: "__builtin_inff()",
  NAN: '__builtin_nanf("")',
  FP_ILOGB0: "(-2147483647 - 1)",
  FP_ILOGBNAN: 2147483647,
};

/** Each also has a `float` and a `half` form, whose names end in `_F` and `_H`. */
const mathematical = {
  M_E: Math.E,
  M_LOG2E: Math.LOG2E,
  M_LOG10E: Math.LOG10E,
  M_LN2: Math.LN2,
  M_LN10: Math.LN10,
  M_PI: Math.PI,
  M_PI_2: Math.PI / 2,
  M_PI_4: Math.PI / 4,
  M_1_PI: 0.3183098861837907,
  M_2_PI: 0.6366197723675814,
  M_2_SQRTPI: 1.1283791670955126,
  M_SQRT2: Math.SQRT2,
  M_SQRT1_2: Math.SQRT1_2,
};

const constants: Record<string, string | number> = {
  ...limits,
  ...mathematical,
  ...samplerBits,
  NULL: "((void *)0)",
  CLK_LOCAL_MEM_FENCE: 1,
  CLK_GLOBAL_MEM_FENCE: 2,
  CLK_IMAGE_MEM_FENCE: 4,
  CLK_NULL_RESERVE_ID: "__builtin_null_reserve_id()",
};

/** The body of the standard macro `name`. */
export function builtinConstant(name: string): string | undefined {
  if (Object.hasOwn(constants, name)) return String(constants[name]);
  if (name.startsWith("M_") && /_[FH]$/.test(name)) {
    return lookUp(mathematical, name.slice(0, -"_F".length))?.concat(name.slice(-1));
  }
  if (name.startsWith("CLK_")) {
    const key = name.slice("CLK_".length);
    return lookUp(channelOrders, key) ?? lookUp(channelTypes, key);
  }
  return undefined;
}

function lookUp(table: Record<string, number>, key: string): string | undefined {
  return Object.hasOwn(table, key) ? String(table[key]) : undefined;
}
