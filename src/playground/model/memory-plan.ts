/** The part of a run's plan that concerns a buffer or an image: its shape, and what fills it. */
import type { Parameter } from "../../api/parameters.js";
import { scalarType } from "../../api/values.js";
import type { DataType } from "../../compiler/signature.js";
import {
  type Component,
  componentsOf,
  type Layout,
  MAX_PICTURE_SIDE,
  strideOf,
} from "./elements.js";
import { FieldError, type Read } from "./field-reader.js";
import { type FillName, NO_COPY } from "./fields.js";
import {
  IMAGE_AXES,
  isResult,
  type KernelInfo,
  type MemoryParameter,
  PIXEL_SCALARS,
  type PixelType,
} from "./kernel-info.js";
import { parseCount, parseScalar, parseSizes, product, type SizeNames } from "./numbers.js";

export type Fill =
  | { kind: "zeros" | "ramp" | "random" }
  | { kind: "list"; numbers: (number | bigint)[] }
  /** An OpenCL C expression of the element's type. */
  | { kind: "formula"; expression: string; typeName: string }
  | { kind: "picture"; isUsers: boolean };

export interface MemoryPlan {
  kind: "memory";
  parameter: MemoryParameter;
  isResult: boolean;
  layout: Layout;
  fill: Fill;
  image?: { size: number[]; type: PixelType };
  /** The parameter that gets its contents between steps. */
  copyTo?: string;
}

/** What an argument's fields are read against. */
export interface Scope {
  kernel: KernelInfo;
  global: number[];
  names: SizeNames;
  read: Read;
}

/** Each buffer is also copied to the page and drawn there. */
const MAX_MEMORY_BYTES = 64 * 2 ** 20;

export function planMemory(scope: Scope, parameter: MemoryParameter): MemoryPlan {
  const { name } = parameter;
  const shape =
    parameter.kind === "buffer" ? bufferShape(scope, parameter) : imageShape(scope, parameter);
  const copyTo = scope.read(`${name}.copy`);
  return {
    kind: "memory",
    parameter,
    isResult: isResult(scope.kernel, parameter),
    layout: shape.layout,
    image: shape.image,
    fill: planFill(scope, name, shape),
    copyTo: copyTo === "" || copyTo === NO_COPY ? undefined : copyTo,
  };
}

type Shape = Pick<MemoryPlan, "layout" | "image"> & { typeName: string };

function layoutOf(element: DataType, length: number, width: number): Layout {
  const stride = strideOf(element);
  if (length * stride > MAX_MEMORY_BYTES) {
    const needed = Math.ceil((length * stride) / 2 ** 20);
    throw new Error(
      `That is ${needed} MiB, and the playground takes ${MAX_MEMORY_BYTES / 2 ** 20}.`,
    );
  }
  return { components: componentsOf(element), stride, length, width };
}

function bufferShape(scope: Scope, parameter: Extract<Parameter, { kind: "buffer" }>): Shape {
  const [, ...rowSizes] = scope.global;
  const rows = product(rowSizes);
  const layout = scope.read(`${parameter.name}.length`, (text) => {
    const length = parseCount(text, scope.names);
    const hasRows =
      rows > 1 && length % rows === 0 && Math.max(rows, length / rows) <= MAX_PICTURE_SIDE;
    const width = hasRows ? length / rows : Math.ceil(Math.sqrt(length));
    return layoutOf(parameter.element, length, width);
  });
  return { layout, typeName: parameter.typeName.replace(/\*$/, "") };
}

function imageShape(scope: Scope, parameter: Extract<Parameter, { kind: "image" }>): Shape {
  const type = scope.read<PixelType>(`${parameter.name}.type`);
  const scalar = PIXEL_SCALARS[type];
  const pixel: DataType = { kind: "vector", scalar, length: 4, size: 4 * scalarType(scalar).size };
  return scope.read(`${parameter.name}.size`, (text) => {
    const size = parseSizes(text, scope.names);
    const axes = IMAGE_AXES[parameter.image];
    if (size.length !== axes.length) throw new Error(`Give its ${axes.join(", ")}.`);
    const layout = layoutOf(pixel, product(size), size[0]);
    return { layout, image: { size, type }, typeName: `${scalar}4` };
  });
}

function planFill({ read, names }: Scope, name: string, { layout, typeName }: Shape): Fill {
  const fill = read<FillName>(`${name}.fill`);
  switch (fill) {
    case "zeros":
    case "random":
      return { kind: fill };
    case "0, 1, 2, …":
      return { kind: "ramp" };
    case "list":
      return read(`${name}.list`, (text) => planList(text, layout.components, names));
    case "formula":
      return { kind: "formula", expression: read(`${name}.formula`), typeName };
    case "picture":
    case "my picture":
      return { kind: "picture", isUsers: fill === "my picture" };
  }
}

function planList(text: string, components: Component[], names: SizeNames): Fill {
  const parts = text.split(",");
  const count = components.length;
  if (parts.length > 1 && parts.length % count !== 0) {
    throw new Error(`Give one number, or ${count} for each element.`);
  }
  const numbers = Array.from({ length: Math.max(parts.length, count) }, (_, index) =>
    parseScalar(components[index % count].scalar, parts[index % parts.length], names),
  );
  return { kind: "list", numbers };
}

export function checkCopies(memories: MemoryPlan[]): void {
  const form = ({ layout, image }: MemoryPlan): string =>
    JSON.stringify(image ?? layout.length * layout.stride);
  for (const source of memories) {
    const target = memories.find(({ parameter }) => parameter.name === source.copyTo);
    if (!target || form(target) === form(source)) continue;
    const { name } = source.parameter;
    throw new FieldError(
      `${name}.copy`,
      `'${name}' and '${source.copyTo}' differ in size or type.`,
    );
  }
}
