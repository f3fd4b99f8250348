/** Turns the VALUE of `--arg NAME=VALUE` into an argument, as the parameter's type directs. */
import { SCALAR_ARRAYS, scalarsWithin, scalarWithin, viewAs } from "../api/arrays.js";
import { parseNumber } from "../api/parse-number.js";
import { ADDRESSING_MODES, FILTER_MODES } from "../api/sampler.js";
import { halfValue } from "../compiler/ir/half.js";
import type { DataType, ScalarName } from "../compiler/signature.js";
import type {
  Argument,
  Context,
  DeviceBuffer,
  DeviceImage,
  Parameter,
  SamplerOptions,
  Value,
} from "../index.js";
import { UsageError } from "./errors.js";
import { readBytes } from "./files.js";
import { DTYPES, decodeNpy, dtypeOf, elementCount, type NpyArray } from "./npy.js";

export interface Operand {
  argument: Argument;
  /** A buffer or an image, with the form of its contents as an array. */
  contents?: { memory: DeviceBuffer | DeviceImage } & Pick<NpyArray, "dtype" | "shape">;
}

export async function parseOperand(
  context: Context,
  parameter: Parameter,
  text: string,
): Promise<Operand> {
  try {
    switch (parameter.kind) {
      case "value":
        return { argument: parseValue(parameter.type, text) };
      case "buffer":
        return await parseBuffer(context, parameter.element, text);
      case "local":
        return { argument: parseLocal(text) };
      case "image":
        return await (await import("./image-operands.js")).parseImage(context, parameter, text);
      case "pipe":
        throw new Error("a pipe joins two kernels, and this command runs one; use the typed API");
      case "sampler":
        return { argument: context.createSampler(parseSampler(text)) };
    }
  } catch (error) {
    const what = `argument '${parameter.name}' (${parameter.typeName})`;
    throw new UsageError(`${what}: ${(error as Error).message}`);
  }
}

export function isNpyPath(text: string): boolean {
  return /\.npy$/i.test(text);
}

/** A struct, or what a `void` pointer points to, can be any array: only its bytes count. */
function readArray(path: string, type: DataType): NpyArray {
  const array = decodeNpy(readBytes(path), path);
  const scalar = scalarWithin(type);
  if (scalar && !scalarsWithin(type).includes(DTYPES[array.dtype].scalar)) {
    const needed = dtypeOf(scalar);
    const fix = `convert it with array.astype(numpy.${needed})`;
    throw new UsageError(`${path} holds ${array.dtype}, not ${needed}; ${fix}`);
  }
  return array;
}

function parseValue(type: DataType, text: string): Value {
  const scalar = scalarWithin(type);
  if (!scalar) return isNpyPath(text) ? readArray(text, type).bytes : parseFields(text);

  const unsigned = scalarsWithin(type).at(-1) as ScalarName;
  const parse = (part: string): number | bigint =>
    parseNumber(part.startsWith("-") ? scalar : unsigned, part);
  const numbers = isNpyPath(text)
    ? numbersIn(readArray(text, type))
    : text.split(",").map((part) => parse(part.trim()));
  if (type.kind !== "scalar") return numbers;
  if (numbers.length === 1) return numbers[0];
  throw new UsageError(`expected one number, but '${text}' gives ${numbers.length}`);
}

function numbersIn({ bytes, dtype }: NpyArray): (number | bigint)[] {
  const { scalar } = DTYPES[dtype];
  if (scalar === "half") return Array.from(viewAs(Uint16Array, bytes), halfValue);
  return [...viewAs(SCALAR_ARRAYS[scalar], bytes)];
}

function parseFields(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`expected its fields as JSON or its bytes in a .npy file, not '${text}'`);
  }
}

async function parseBuffer(context: Context, element: DataType, text: string): Promise<Operand> {
  const counts = /^zeros:([1-9]\d*(?:,[1-9]\d*)*)$/.exec(text)?.[1];
  if (counts) return zeros(context, element, counts.split(",").map(Number));
  if (!isNpyPath(text)) {
    throw new UsageError(`expected a .npy file or zeros:COUNT with a COUNT above 0, not '${text}'`);
  }

  const { dtype, shape, bytes } = readArray(text, element);
  if (bytes.length === 0) throw new UsageError(`${text} is empty, which a buffer cannot be`);
  if (element.kind === "vector" && element.length === 3 && shape.at(-1) === 3) {
    throw new UsageError(
      `${text} has rows of 3, but such vectors take the room of 4; pad the rows`,
    );
  }
  const memory = context.createBuffer(viewAs(SCALAR_ARRAYS[DTYPES[dtype].scalar], bytes));
  return { argument: memory, contents: { memory, dtype, shape } };
}

/** The counts are of what the pointer points to. A vector adds an axis, and a struct one of bytes. */
async function zeros(context: Context, element: DataType, counts: number[]): Promise<Operand> {
  const scalar = scalarWithin(element) ?? "uchar";
  const type = SCALAR_ARRAYS[scalar];
  const width = element.size / type.BYTES_PER_ELEMENT;
  const shape = width > 1 ? [...counts, width] : counts;
  const memory = context.createBuffer(type, elementCount(shape));
  await memory.fill(0);
  return { argument: memory, contents: { memory, dtype: dtypeOf(scalar), shape } };
}

function parseLocal(text: string): Argument {
  const size = /^local:(\d+)$/.exec(text)?.[1];
  if (size === undefined) throw new UsageError(`expected local:BYTES, not '${text}'`);
  return { localBytes: Number(size) };
}

function parseSampler(text: string): SamplerOptions {
  const words = text.replace(/^sampler:?/, "").match(/[^,]+/g) ?? [];
  const choices = {
    filter: Object.keys(FILTER_MODES),
    addressing: Object.keys(ADDRESSING_MODES),
    normalized: ["normalized"],
  };
  const options: Record<string, string | boolean> = {};
  for (const word of words) {
    const [name] = Object.entries(choices).find(([, known]) => known.includes(word)) ?? [];
    if (name === undefined) {
      const known = Object.values(choices).flat().join(", ");
      throw new UsageError(`a sampler has no setting '${word}'; it has ${known}`);
    }
    if (name in options) throw new UsageError(`'${text}' sets the ${name} twice`);
    options[name] = name === "normalized" || word;
  }
  return options;
}
