/** The values and types of number, character and string literals (C99 6.4.4, 6.4.5). */
import { floatConst, intConst } from "../../ir/constants.js";
import { halfBits } from "../../ir/half.js";
import { type Format, roundDyadic } from "../../ir/rounding.js";
import type { Token } from "../../preprocess/token.js";
import type { Expr } from "../ast.js";
import type { Checker } from "../check/checker.js";
import { integerConstant } from "../check/conversions.js";
import { scalars } from "../types/types.js";

const integerPattern = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)(u?l{0,2}|l{1,2}u)$/i;
const decimalPattern = /^(?=\d*[.e])(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?([fhl]?)$/i;
const hexadecimalPattern = /^0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)([fhl]?)$/i;

const suffixFormats: Partial<Record<string, Format>> = { h: "f16", f: "f32", l: "f64" };
const formatTypes = { f16: scalars.half, f32: scalars.float, f64: scalars.double };

/** No number needs more: a double's exact decimal form has under 1,100 digits. */
const MAX_NUMBER_LENGTH = 2048;

/** Far outside any format's range, even after the longest mantissa has shifted it. */
const MAX_EXPONENT = 16 * MAX_NUMBER_LENGTH;

function integerLiteral(c: Checker, token: Token, digits: string, suffix: string): Expr {
  const isDecimal = digits[0] !== "0";
  const value = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
  const isUnsigned = suffix.includes("u");
  if (!suffix.includes("l")) {
    if (!isUnsigned && value < 0x8000_0000n) return integerConstant(scalars.int, value, token);
    const mayBeUint = isUnsigned || !isDecimal;
    if (mayBeUint && value <= 0xffff_ffffn) return integerConstant(scalars.uint, value, token);
  }
  if (value >> 64n) return c.error(token, `'${token.text}' is too large for any integer type`);
  return integerConstant(isUnsigned || value >> 63n ? scalars.ulong : scalars.long, value, token);
}

/** Rounds once. Going through a double first is wrong when that lands midway between two floats. */
function decimalValue(type: Format, digits: string, exponent: number): number {
  const double = Number(`${digits}e${exponent}`);
  const isFloat = type === "f32" && double === Math.fround(double);
  if (type === "f64" || isFloat || double === Infinity) return double;
  const mantissa = BigInt(digits);
  const scale = 10n ** BigInt(Math.abs(exponent));
  if (exponent >= 0) return roundDyadic(type, { mantissa: mantissa * scale, exponent: 0 });
  const extraBits = 64 - 4 * exponent;
  const scaled = mantissa << BigInt(extraBits);
  const isInexact = scaled % scale === 0n ? 0n : 1n;
  return roundDyadic(type, { mantissa: (scaled / scale) | isInexact, exponent: -extraBits });
}

function floatingLiteral(c: Checker, token: Token, match: string[], isHexadecimal: boolean): Expr {
  const [, whole, fraction = "", exponentText = "0", suffixText] = match;
  const suffix = suffixText.toLowerCase();
  const format = suffixFormats[suffix] ?? (c.dialect.singlePrecisionConstants ? "f32" : "f64");
  const type = formatTypes[format];
  const exponent = Math.max(-MAX_EXPONENT, Math.min(MAX_EXPONENT, Number(exponentText)));
  const digits = whole + fraction;
  const value = isHexadecimal
    ? roundDyadic(format, {
        mantissa: BigInt(`0x${digits}`),
        exponent: exponent - 4 * fraction.length,
      })
    : decimalValue(format, digits, exponent - fraction.length);
  if (value === Infinity) c.log.warning(token, `'${token.text}' is too large for '${type.name}'`);
  const constant = format === "f16" ? intConst("i16", halfBits(value)) : floatConst(format, value);
  return { kind: "constant", type, span: token, value: constant };
}

export function numberLiteral(c: Checker, token: Token): Expr {
  const { text } = token;
  if (text.length > MAX_NUMBER_LENGTH) {
    return c.error(token, `a number may have at most ${MAX_NUMBER_LENGTH} characters`);
  }
  const integer = integerPattern.exec(text);
  if (integer) return integerLiteral(c, token, integer[1], integer[2].toLowerCase());
  const decimal = decimalPattern.exec(text);
  const floating = decimal ?? hexadecimalPattern.exec(text);
  if (floating) return floatingLiteral(c, token, floating, !decimal);
  const hint = /^\d+f$/i.test(text) ? `write ${text.slice(0, -1)}.0f` : undefined;
  return c.error(token, `'${text}' is not a valid number`, hint);
}

const simpleEscapes: Record<string, number> = {
  a: 7,
  b: 8,
  t: 9,
  n: 10,
  v: 11,
  f: 12,
  r: 13,
  e: 27,
};

const piecePattern = /\\([0-7]{1,3}|x[\da-fA-F]+|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)|[^\\]+/gsu;

/** A byte, or text. */
function escapeValue(c: Checker, token: Token, sequence: string): number | string {
  const isOctal = /^[0-7]/.test(sequence);
  if (!isOctal && !/^[xuU]./.test(sequence)) {
    if (Object.hasOwn(simpleEscapes, sequence)) return simpleEscapes[sequence];
    if (!`\\'"?%`.includes(sequence)) c.log.warning(token, `unknown escape '\\${sequence}'`);
    return sequence;
  }
  const value = isOctal ? Number.parseInt(sequence, 8) : Number.parseInt(sequence.slice(1), 16);
  const isByte = isOctal || sequence[0] === "x";
  if (value <= (isByte ? 0xff : 0x10ffff)) return isByte ? value : String.fromCodePoint(value);
  c.error(token, `the escape '\\${sequence}' is out of range`);
  return 0;
}

/** Appends the UTF-8 bytes between a string's or a character's quotes. */
export function appendQuotedBytes(c: Checker, token: Token, bytes: number[]): void {
  const { text } = token;
  const encoder = new TextEncoder();
  if (/^[LuU]['"]/.test(text)) c.error(token, "OpenCL C has no wide characters");
  const body = text.slice(text.search(/['"]/) + 1, -1);
  for (const [piece, sequence] of body.matchAll(piecePattern)) {
    const value = sequence === undefined ? piece : escapeValue(c, token, sequence);
    if (typeof value === "number") bytes.push(value);
    else for (const byte of encoder.encode(value)) bytes.push(byte);
  }
}

/** A `char` is signed. Several characters make an `int` with the first in its highest byte. */
export function characterLiteral(c: Checker, token: Token): Expr {
  const bytes: number[] = [];
  appendQuotedBytes(c, token, bytes);
  if (bytes.length === 0) return c.error(token, "a character literal cannot be empty");
  const packed = bytes.reduce((high, byte) => (high << 8) | byte);
  return integerConstant(scalars.int, bytes.length === 1 ? (packed << 24) >> 24 : packed, token);
}
