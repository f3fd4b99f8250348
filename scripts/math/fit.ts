/** Writes the maths library's polynomials and long constants: `npx tsx scripts/math/fit.ts`. */
import { writeFileSync } from "node:fs";
import { bitLength } from "../../src/compiler/ir/rounding.js";
import { type Fit, fits } from "./fits.js";
import { div, LN2, log, ONE, PI, type Real, real, toNumber } from "./real.js";
import { remez } from "./remez.js";

const formats = {
  float: { type: "f32", precision: 24, exponentBits: 8 },
  double: { type: "f64", precision: 53, exponentBits: 11 },
} as const;
type Format = keyof typeof formats;

function literal(value: Real, format: Format): string {
  const rounded = toNumber(value, formats[format].type);
  return format === "float" ? `${rounded.toExponential(8)}f` : rounded.toExponential();
}

function polynomial(fit: Fit, format: Format, degree: number): string {
  const { coefficients, error } = remez({ ...fit, degree });
  const [highest, ...others] = coefficients.map((value) => literal(value, format)).reverse();
  return [
    `// ${fit.use}. Error 2^${Math.log2(error).toFixed(1)}.`,
    `${format} __${fit.name}_polynomial__${format}(${format} x) {`,
    `  ${format} p = ${highest};`,
    ...others.map((coefficient) => `  p = __ir_mad(p, x, ${coefficient});`),
    "  return p;",
    "}",
  ].join("\n");
}

/** The first bits of a positive number. */
function truncate(value: Real, bits: number): Real {
  const dropped = BigInt(bitLength(value) - bits);
  return (value >> dropped) << dropped;
}

function constantParts(format: Format): string {
  const { type, precision, exponentBits } = formats[format];
  const parts: Record<string, Real> = {};
  const ln10 = log(10n * ONE);
  for (const [name, value] of Object.entries({ ln2: LN2, log10_2: div(LN2, ln10) })) {
    parts[`${name}_high`] = truncate(value, precision - exponentBits);
    parts[`${name}_low`] = value - parts[`${name}_high`];
  }
  for (const [name, value] of Object.entries({ ln10, log10e: div(ONE, ln10) })) {
    parts[`${name}_error`] = value - real(toNumber(value, type));
  }
  parts.half_pi_high = truncate(PI / 2n, precision);
  parts.half_pi_middle = truncate(PI / 2n - parts.half_pi_high, precision);
  parts.half_pi_low = PI / 2n - parts.half_pi_high - parts.half_pi_middle;
  return Object.entries(parts)
    .map(
      ([name, part]) => `${format} __${name}__${format}(void) { return ${literal(part, format)}; }`,
    )
    .join("\n");
}

/** Enough to reduce the largest `double`. */
function twoOverPiDigits(): string {
  const [rows, columns] = [7, 7];
  const digits = (div(2n * ONE, PI) << BigInt(24 * rows * columns)) / ONE;
  const words = digits.toString(16).replace(/.{6}/g, " 0x$&,");
  const lines = words.replace(new RegExp(`(?: \\w+,){${columns}}`, "g"), " $&\n");
  return `__constant int __two_over_pi[${rows * columns}] = {\n${lines}};`;
}

const sections = [
  "// Written by scripts/math/fit.ts. Change that, not this.",
  ...fits.flatMap((fit) =>
    Object.entries(fit.degrees).map(([format, degree]) =>
      polynomial(fit, format as Format, degree),
    ),
  ),
  [
    "// Constants in parts, which add up to more than the type's precision. The high parts of",
    "// logarithms are so short that their products with an exponent are exact. An `error` is what the",
    "// rounded constant lacks.",
    constantParts("float"),
  ].join("\n"),
  constantParts("double"),
  `// The digits of 2 / pi in base 2^24.\n${twoOverPiDigits()}`,
];
const output = new URL("../../src/compiler/builtins/math/fitted.cl", import.meta.url);
writeFileSync(output, `${sections.join("\n\n")}\n`);
