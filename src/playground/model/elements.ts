/** Any OpenCL C type as a flat list of scalars, which is how fields, plots and tables see it. */
import { scalarType } from "../../api/values.js";
import type { DataType, ScalarName } from "../../compiler/signature.js";

/** One scalar within an element. */
export interface Component {
  /** As C selects it: `.x`, `.mass`, `[2]`, or nothing. */
  path: string;
  scalar: ScalarName;
  offset: number;
}

/** The elements of a buffer, or the pixels of an image. */
export interface Layout {
  components: Component[];
  /** The size of an element, in bytes. */
  stride: number;
  length: number;
  /** Elements to a row, when they are seen as a picture. */
  width: number;
}

/** What every browser's canvas allows. */
export const MAX_PICTURE_SIDE = 16384;

const MAX_ELEMENT_BYTES = 4096;

const ACCESSORS = {
  char: "Int8",
  uchar: "Uint8",
  short: "Int16",
  ushort: "Uint16",
  int: "Int32",
  uint: "Uint32",
  long: "BigInt64",
  ulong: "BigUint64",
  half: "Float16",
  float: "Float32",
  double: "Float64",
} as const satisfies Record<ScalarName, string>;

export function isFloating(scalar: ScalarName): boolean {
  return ACCESSORS[scalar].startsWith("Float");
}

/** What a `void` pointer points to counts as a byte. */
export function strideOf(type: DataType): number {
  return type.size || 1;
}

export function componentsOf(type: DataType): Component[] {
  if (type.size > MAX_ELEMENT_BYTES) {
    throw new Error(
      `The type has ${type.size} bytes, and the playground takes ${MAX_ELEMENT_BYTES}.`,
    );
  }
  return flatten(type.size === 0 ? scalarType("uchar") : type, "", 0);
}

function flatten(type: DataType, path: string, offset: number): Component[] {
  switch (type.kind) {
    case "scalar":
      return [{ path, scalar: type.scalar, offset }];
    case "opaque":
      return [{ path, scalar: "uchar", offset }];
    case "vector":
      return Array.from({ length: type.length }, (_, index) => ({
        path: `${path}.${type.length <= 4 ? "xyzw"[index] : `s${index.toString(16)}`}`,
        scalar: type.scalar,
        offset: offset + index * scalarType(type.scalar).size,
      }));
    case "array":
      return Array.from({ length: type.length }, (_, index) =>
        flatten(type.element, `${path}[${index}]`, offset + index * type.element.size),
      ).flat();
    case "struct":
    case "union":
      return type.fields
        .slice(0, type.kind === "union" ? 1 : undefined)
        .flatMap((field) => flatten(field.type, `${path}.${field.name}`, offset + field.offset));
  }
}

/** Elements in memory, with access to each of their scalars. */
export class Elements {
  readonly #view: DataView;

  constructor(
    readonly layout: Layout,
    readonly bytes: Uint8Array = new Uint8Array(layout.length * layout.stride),
  ) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Gives a function from an element's index to that component of it. */
  reader({ scalar, offset }: Component): (index: number) => number | bigint {
    const get = this.#view[`get${ACCESSORS[scalar]}`].bind(this.#view);
    const { stride } = this.layout;
    return (index) => get(index * stride + offset, true);
  }

  /** Sets one component of every element. Integers must be whole, and wrap around. */
  fill({ scalar, offset }: Component, valueAt: (index: number) => number | bigint): void {
    const set = this.#view[`set${ACCESSORS[scalar]}`].bind(this.#view);
    const convert = ACCESSORS[scalar].startsWith("Big") ? BigInt : Number;
    const { stride, length } = this.layout;
    for (let index = 0; index < length; index++) {
      set(index * stride + offset, convert(valueAt(index)) as never, true);
    }
  }
}
