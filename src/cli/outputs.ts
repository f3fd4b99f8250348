/** The FILE of `--out NAME=FILE`: a .npy array, a PNG image, or `-` for text on standard output. */
import { bytesOf, type TypedArray } from "../api/arrays.js";
import { DeviceImage } from "../api/image.js";
import { halfBits, halfValue } from "../compiler/ir/half.js";
import { UsageError } from "./errors.js";
import { OutputFile } from "./files.js";
import { encodeNpy } from "./npy.js";
import { isNpyPath, type Operand } from "./operands.js";

export interface Output {
  /** Absent for standard output. */
  file?: OutputFile;
  /** Reads the argument from the device, and gives what is to be written. */
  encode(): Promise<Uint8Array[]>;
}

const PNG_TYPES = ["unorm8", "uint8", "unorm16", "uint16"];

export function planOutput(name: string, { contents }: Operand, path: string): Output {
  const refuse = (reason: string): UsageError => new UsageError(`--out ${name}=${path}: ${reason}`);
  if (!contents) throw refuse("only a global pointer or an image can be an output");
  const { memory, dtype, shape } = contents;

  if (path === "-") {
    return { encode: async () => [formatRows(await memory.read(), shape, dtype === "float16")] };
  }
  if (isNpyPath(path)) {
    const encode = async (): Promise<Uint8Array[]> =>
      encodeNpy({ dtype, shape, bytes: bytesOf(await memory.read()) });
    return { file: new OutputFile(path), encode };
  }
  if (!/\.png$/i.test(path)) throw refuse("the file's name must end in .npy or .png");

  const isPicture = memory instanceof DeviceImage && memory.kind === "image2d_t";
  if (!isPicture || memory.channels !== "rgba" || !PNG_TYPES.includes(memory.type)) {
    throw refuse(`a PNG file takes a 2D RGBA image of ${PNG_TYPES.join(", ")}; use .npy`);
  }
  const encode = async (): Promise<Uint8Array[]> => {
    const { encodePng } = await import("./png.js");
    const [width, height] = memory.size;
    return [
      encodePng({ width, height, pixels: (await memory.read()) as Uint8Array | Uint16Array }),
    ];
  };
  return { file: new OutputFile(path), encode };
}

/** A line for each index of the first axis. */
function formatRows(array: TypedArray, shape: number[], holdsHalves: boolean): Uint8Array {
  const format = holdsHalves ? formatHalf : array instanceof Float32Array ? formatFloat : String;
  const rowLength = array.length / (shape[0] ?? 1);
  const cells = Array.from<number | bigint, string>(
    array,
    (value, index) => format(value as number) + ((index + 1) % rowLength === 0 ? "\n" : " "),
  );
  return Buffer.from(cells.join(""));
}

function formatHalf(bits: number): string {
  return shortestDigits(halfValue(bits), (number) => halfValue(halfBits(number)));
}

function formatFloat(value: number): string {
  return shortestDigits(value, Math.fround);
}

/** The fewest digits that give this value back when rounded to its type. Nine always do. */
function shortestDigits(value: number, round: (number: number) => number): string {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (round(rounded) === value) return String(rounded);
  }
  return String(Number(value.toPrecision(9)));
}
