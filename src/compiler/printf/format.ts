/**
 * Formats the `printf` calls that a kernel left in its buffer.
 *
 * Arguments carry their own types, so a format that does not match them prints something harmless.
 * A conversion that is unknown or has no argument is printed as it stands. Text is handled as
 * bytes, one to a character, because widths count bytes and the output may be in any encoding.
 */
import { halfValue } from "../ir/half.js";
import { type ArgumentType, type PrintfArgument, readRecords } from "./buffer.js";
import { type DigitOptions, fixed, general, hexadecimal, scientific } from "./float-digits.js";

export { resetPrintfBuffer } from "./buffer.js";

/** The bytes from an address in constant memory on, at least to the next NUL. */
export type ReadString = (address: bigint) => Uint8Array | undefined;

interface Conversion extends DigitOptions {
  flags: string;
  width: number;
  length: string;
  specifier: string;
}

/** Widths and precisions are held to this. C asks for 4095. */
const MAX_FIELD = 4096;

const CONVERSION =
  /%(?:%|([-+ #0]*)([1-9]\d*)?(?:\.(\d*))?(?:v\d+)?(hh|hl|h|ll|l|z|t|j)?([diouxXfFeEgGaAcsp]))/g;

const lengthBits: Record<string, number> = { hh: 8, h: 16, hl: 32, "": 32 };
const signedBits: Partial<Record<ArgumentType, number>> = { char: 8, short: 16, int: 32, long: 64 };
const radixes: Record<string, number> = { d: 10, i: 10, u: 10, o: 8, x: 16 };
const floatStyles: Record<string, (value: number, options: DigitOptions) => string> = {
  f: fixed,
  e: scientific,
  g: general,
  a: hexadecimal,
};

export function formatPrintfBuffer(buffer: Uint8Array, readString: ReadString): Uint8Array {
  const strings = new Map<bigint, string | undefined>();
  const stringAt = (address: bigint): string | undefined => {
    if (!strings.has(address)) strings.set(address, toText(readString(address)));
    return strings.get(address);
  };
  let output = "";
  for (const { format, args } of readRecords(buffer)) {
    output += formatCall(stringAt(format) ?? "", args, stringAt);
  }
  return Uint8Array.from(output, (character) => character.charCodeAt(0));
}

function toText(bytes: Uint8Array | undefined): string | undefined {
  if (!bytes) return undefined;
  const end = bytes.indexOf(0);
  const content = end < 0 ? bytes : bytes.subarray(0, end);
  return Array.from(content, (byte) => String.fromCharCode(byte)).join("");
}

function formatCall(
  format: string,
  args: PrintfArgument[],
  stringAt: (address: bigint) => string | undefined,
): string {
  let next = 0;
  return format.replace(CONVERSION, (whole, ...groups: (string | undefined)[]) => {
    if (whole === "%%") return "%";
    if (next === args.length) return whole;
    const conversion = parseConversion(groups);
    const { type, components } = args[next++];
    if (conversion.specifier === "s") {
      const text = stringAt(components[0]) ?? "(null)";
      return pad("", text.slice(0, conversion.precision), conversion, false);
    }
    return components.map((bits) => formatScalar(type, bits, conversion)).join(",");
  });
}

function parseConversion(groups: (string | undefined)[]): Conversion {
  const [flags = "", width = "0", precision, length = "", specifier = ""] = groups;
  return {
    flags,
    alternative: flags.includes("#"),
    width: Math.min(Number(width), MAX_FIELD),
    precision: precision === undefined ? undefined : Math.min(Number(precision), MAX_FIELD),
    length,
    specifier,
  };
}

function formatScalar(type: ArgumentType, bits: bigint, conversion: Conversion): string {
  const { specifier } = conversion;
  if (specifier === "c")
    return pad("", String.fromCharCode(Number(bits & 0xffn)), conversion, false);
  if (specifier === "p") return pad("0x", bits.toString(16), conversion, false);
  const style = specifier.toLowerCase();
  const text =
    style in radixes
      ? formatInteger(integerValue(type, bits), style, conversion)
      : formatFloat(floatValue(type, bits), style, conversion);
  return style === specifier ? text : text.toUpperCase();
}

function formatInteger(argument: bigint, style: string, conversion: Conversion): string {
  const { precision, alternative, length } = conversion;
  const signed = style === "d" || style === "i";
  const value = (signed ? BigInt.asIntN : BigInt.asUintN)(lengthBits[length] ?? 64, argument);
  const magnitude = value === 0n ? "" : (value < 0n ? -value : value).toString(radixes[style]);
  let digits = magnitude.padStart(precision ?? 1, "0");
  if (alternative && style === "o" && !digits.startsWith("0")) digits = `0${digits}`;
  const base = alternative && style === "x" && value !== 0n ? "0x" : "";
  const prefix = signed ? sign(value < 0n, conversion) : base;
  return pad(prefix, digits, conversion, precision === undefined);
}

function formatFloat(value: number, style: string, conversion: Conversion): string {
  // The sign of a NaN that arithmetic made differs between devices, so it is left out.
  const prefix = sign(value < 0 || Object.is(value, -0), conversion);
  if (!Number.isFinite(value)) {
    return pad(prefix, Number.isNaN(value) ? "nan" : "inf", conversion, false);
  }
  const digits = floatStyles[style](Math.abs(value), conversion);
  return pad(style === "a" ? `${prefix}0x` : prefix, digits, conversion, true);
}

function sign(negative: boolean, { flags }: Conversion): string {
  if (negative) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function pad(prefix: string, body: string, conversion: Conversion, allowsZeros: boolean): string {
  const { flags, width } = conversion;
  if (flags.includes("-")) return (prefix + body).padEnd(width);
  if (allowsZeros && flags.includes("0")) return prefix + body.padStart(width - prefix.length, "0");
  return (prefix + body).padStart(width);
}

function integerValue(type: ArgumentType, bits: bigint): bigint {
  const width = signedBits[type];
  return width ? BigInt.asIntN(width, bits) : bits;
}

function floatValue(type: ArgumentType, bits: bigint): number {
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, bits, true);
  if (type === "double") return view.getFloat64(0, true);
  if (type === "float") return view.getFloat32(0, true);
  return type === "half" ? halfValue(Number(bits)) : Number(integerValue(type, bits));
}
