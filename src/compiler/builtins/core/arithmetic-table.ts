/** The integer, common and geometric functions. */
import {
  allScalars,
  type BuiltinTable,
  gentypes,
  integerScalars,
  type Row,
  realScalars,
} from "../rows.js";
import { integerDotRows } from "./bit-table.js";

const numbers = gentypes(allScalars);
const integers = gentypes(integerScalars);
const floats = gentypes(realScalars);
const ints = gentypes(["int", "uint"]);
const points = gentypes(realScalars, [1, 2, 3, 4]);
const floatPoints = gentypes(["float"], [1, 2, 3, 4]);

const over = (V: string[], ...signatures: string[]): Row[] =>
  signatures.map((signature) => ({ signature, over: { V } }));
const geometric = (V: string[], signature: string): Row[] => [
  { signature, over: { V }, symbol: "__NAME__V", whole: true },
];

export const arithmeticBuiltins: BuiltinTable = {
  min: over(numbers, "V(V, V)", "V(V, V_ELEMENT)"),
  max: over(numbers, "V(V, V)", "V(V, V_ELEMENT)"),
  clamp: over(numbers, "V(V, V, V)", "V(V, V_ELEMENT, V_ELEMENT)"),

  abs: over(integers, "V_UNSIGNED(V)"),
  abs_diff: over(integers, "V_UNSIGNED(V, V)"),
  add_sat: over(integers, "V(V, V)"),
  sub_sat: over(integers, "V(V, V)"),
  hadd: over(integers, "V(V, V)"),
  rhadd: over(integers, "V(V, V)"),
  clz: over(integers, "V(V)"),
  ctz: over(integers, "V(V)"),
  popcount: over(integers, "V(V)"),
  rotate: over(integers, "V(V, V)"),
  mul_hi: over(integers, "V(V, V)"),
  mad_hi: over(integers, "V(V, V, V)"),
  mad_sat: over(integers, "V(V, V, V)"),
  upsample: over(
    integers.filter((type) => !type.includes("long")),
    "V_WIDE(V, V_UNSIGNED)",
  ),
  mul24: over(ints, "V(V, V)"),
  mad24: over(ints, "V(V, V, V)"),

  degrees: over(floats, "V(V)"),
  radians: over(floats, "V(V)"),
  mix: over(floats, "V(V, V, V)", "V(V, V, V_ELEMENT)"),
  step: over(floats, "V(V, V)", "V(V_ELEMENT, V)"),
  smoothstep: over(floats, "V(V, V, V)", "V(V_ELEMENT, V_ELEMENT, V)"),
  sign: over(floats, "V(V)"),

  cross: geometric(gentypes(realScalars, [3, 4]), "V(V, V)"),
  dot: [...geometric(points, "V_ELEMENT(V, V)"), ...integerDotRows],
  distance: geometric(points, "V_ELEMENT(V, V)"),
  length: geometric(points, "V_ELEMENT(V)"),
  normalize: geometric(points, "V(V)"),
  fast_distance: geometric(floatPoints, "V_ELEMENT(V, V)"),
  fast_length: geometric(floatPoints, "V_ELEMENT(V)"),
  fast_normalize: geometric(floatPoints, "V(V)"),
};
