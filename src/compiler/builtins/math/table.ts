/** The specification's "Math Functions". */
import { type BuiltinTable, gentypes, type Row, realScalars, writableSpaces } from "../rows.js";

const V = gentypes(realScalars);
const relaxedSymbol = "__native_NAME__V_ELEMENT";

function row(signature: string, symbol?: string): Row {
  return { signature, over: { V }, symbol, relaxedSymbol };
}

/** A function that gives a second result through a pointer. */
function storing(signature: string): Row {
  return {
    signature,
    over: { V, A: writableSpaces },
    symbol: "__NAME__V_ELEMENT__A",
    relaxedSymbol: `${relaxedSymbol}__A`,
  };
}

/** Its argument is no `half`, so it ranges over that argument's types. */
const halfNan: Row = {
  signature: "V_HALF(V)",
  over: { V: gentypes(["ushort"]) },
  symbol: "__nan__half",
};

const families: [names: string, rows: Row[]][] = [
  ["ceil fabs floor logb rint round trunc", [row("V(V)")]],
  ["cbrt rsqrt sqrt exp exp2 exp10 expm1 log1p erf erfc lgamma tgamma", [row("V(V)")]],
  ["acos acospi asin asinpi atan atanpi cospi sinpi tanpi", [row("V(V)")]],
  ["acosh asinh atanh cosh sinh tanh", [row("V(V)")]],
  ["log log2 log10", [row("V(V)", "__logarithm__NAME__V_ELEMENT")]],
  ["cos sin tan", [row("V(V)", "__trigonometric__NAME__V_ELEMENT")]],
  ["atan2 atan2pi copysign fdim fmod hypot maxmag minmag", [row("V(V, V)")]],
  ["nextafter pow powr remainder", [row("V(V, V)")]],
  ["fmax fmin", [row("V(V, V)"), row("V(V, V_ELEMENT)")]],
  ["fma mad", [row("V(V, V, V)")]],
  ["pown rootn", [row("V(V, V_INT)")]],
  ["ldexp", [row("V(V, V_INT)"), row("V(V, int)")]],
  ["ilogb", [row("V_INT(V)")]],
  ["nan", [row("V(V_UNSIGNED)"), halfNan]],
  ["fract modf sincos", [storing("V(V, __A V *)")]],
  ["frexp lgamma_r", [storing("V(V, __A V_INT *)")]],
  ["remquo", [storing("V(V, V, __A V_INT *)")]],
];

const fullPrecision: BuiltinTable = Object.fromEntries(
  families.flatMap(([names, rows]) => names.split(" ").map((name) => [name, rows])),
);

/** The operations that have `half_` and `native_` forms but no plain builtin. */
const operators: BuiltinTable = { divide: [row("V(V, V)")], recip: [row("V(V)")] };
const exactWhenNative = ["rsqrt"];
const approximateWhenNative =
  "cos divide exp exp2 exp10 log log2 log10 powr recip sin sqrt tan".split(" ");

/** A `half_` function has the plain one's edge cases to meet, so it is the plain one. */
function reducedForms(name: string): [string, Row[]][] {
  const [plain] = operators[name] ?? fullPrecision[name];
  const floatRow = (symbol: string): Row => ({
    signature: plain.signature,
    over: { V: gentypes(["float"]) },
    symbol: symbol.replace("NAME", name),
  });
  const half = floatRow(plain.symbol ?? "__NAME__V_ELEMENT");
  return [
    [`half_${name}`, [half]],
    [`native_${name}`, [exactWhenNative.includes(name) ? half : floatRow(relaxedSymbol)]],
  ];
}

export const mathBuiltins: BuiltinTable = {
  ...fullPrecision,
  ...Object.fromEntries([...exactWhenNative, ...approximateWhenNative].flatMap(reducedForms)),
};
