/** Turns the text of a kernel's fields into the plan of a run, or into a message for each bad field. */
import type { Value as ArgumentValue, LocalMemory } from "../../api/arguments.js";
import type { Parameter } from "../../api/parameters.js";
import type { SamplerOptions } from "../../api/sampler.js";
import { scalarType } from "../../api/values.js";
import type { DataType } from "../../compiler/signature.js";
import type { Settings } from "./draft.js";
import { type Component, componentsOf, Elements, type Layout, strideOf } from "./elements.js";
import { type FillName, fieldGroups, NO_COPY, textOf } from "./fields.js";
import {
  IMAGE_AXES,
  isResult,
  type KernelInfo,
  type MemoryParameter,
  PIXEL_SCALARS,
  type PixelType,
} from "./kernel-info.js";
import {
  parseCount,
  parseScalar,
  parseSizes,
  product,
  type SizeNames,
  sizeNames,
} from "./numbers.js";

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

export type ArgumentPlan =
  | MemoryPlan
  | { kind: "value"; value: ArgumentValue | LocalMemory }
  | { kind: "sampler"; options: SamplerOptions };

export interface Launch {
  global: number[];
  local?: number[];
  steps: number;
}

export interface RunPlan extends Launch {
  kernel: string;
  usesPrintf: boolean;
  args: ArgumentPlan[];
}

/** A fault that belongs beside one field. */
export class FieldError extends Error {
  constructor(
    readonly key: string,
    message: string,
  ) {
    super(message);
  }
}

/** Each buffer is also copied to the page and drawn there. */
const MAX_MEMORY_BYTES = 64 * 2 ** 20;
const MAX_ITEMS = 2 ** 31;

/** Parses a field's text, and pins any fault on that field. */
type Read = <Value = string>(key: string, parse?: (text: string) => Value) => Value;

/** There is a plan exactly if there are no errors. */
export function planRun(
  kernel: KernelInfo,
  settings: Settings,
): { plan?: RunPlan; errors: FieldError[] } {
  const read = fieldReader(kernel, settings);
  const errors: FieldError[] = [];
  const attempt = <Value>(work: () => Value): Value | undefined => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      errors.push(error);
    }
  };
  const launch = attempt(() => planLaunch(kernel, read));
  if (!launch) return { errors };
  const scope = { kernel, launch, read, names: sizeNames(launch.global, launch.local) };
  const args = kernel.parameters.flatMap((each) => attempt(() => planArgument(scope, each)) ?? []);
  if (errors.length === 0) attempt(() => checkCopies(args.filter((arg) => arg.kind === "memory")));
  if (errors.length > 0) return { errors };
  return { plan: { kernel: kernel.name, usesPrintf: kernel.usesPrintf, ...launch, args }, errors };
}

function fieldReader(kernel: KernelInfo, settings: Settings): Read {
  const fields = fieldGroups(kernel, settings).flatMap((group) => group.fields);
  const texts = new Map(fields.map((field) => [field.key, textOf(field, settings)]));
  return <Value>(key: string, parse = (text: string): Value => text as Value): Value => {
    try {
      return parse(texts.get(key) ?? "");
    } catch (error) {
      throw new FieldError(key, (error as Error).message);
    }
  };
}

function planLaunch(kernel: KernelInfo, read: Read): Launch {
  const global = read("global", (text) => {
    const sizes = parseSizes(text);
    if (product(sizes) > MAX_ITEMS) throw new Error("The playground runs up to 2³¹ work-items.");
    return sizes;
  });
  const local = read("local", (text) =>
    text === "auto" ? kernel.requiredLocalSize?.slice(0, global.length) : parseLocal(text, global),
  );
  return { global, local, steps: read("steps", (text) => parseCount(text, new Map())) };
}

function parseLocal(text: string, global: number[]): number[] {
  const local = parseSizes(text);
  if (local.length !== global.length) {
    throw new Error(`Give as many sizes as the global size has (${global.length}), or auto.`);
  }
  const misfit = local.findIndex((size, dimension) => global[dimension] % size !== 0);
  if (misfit < 0) return local;
  throw new Error(`${local[misfit]} does not divide the global size, ${global[misfit]}.`);
}

interface Scope {
  kernel: KernelInfo;
  launch: Launch;
  names: SizeNames;
  read: Read;
}

function planArgument(scope: Scope, parameter: Parameter): ArgumentPlan {
  const { read, names } = scope;
  const { name } = parameter;
  switch (parameter.kind) {
    case "value":
      return read(`${name}.value`, (text) => planValue(parameter.type, text, names));
    case "local": {
      const length = read(`${name}.length`, (text) => parseCount(text, names));
      return { kind: "value", value: { localBytes: length * strideOf(parameter.element) } };
    }
    case "sampler":
      return { kind: "sampler", options: planSampler(name, read) };
    case "buffer":
    case "image": {
      const shape =
        parameter.kind === "buffer" ? bufferShape(scope, parameter) : imageShape(scope, parameter);
      const copyTo = read(`${name}.copy`);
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
  }
}

/** A vector or a struct takes a number for each of its scalars, or one for all. */
function planValue(type: DataType, text: string, names: SizeNames): ArgumentPlan {
  const components = componentsOf(type);
  const parts = text.split(",");
  if (parts.length !== 1 && parts.length !== components.length) {
    const paths = components.map(({ path }) => path).join(", ");
    const several = type.kind === "scalar" ? "" : `, or one for each of ${paths}`;
    throw new Error(`Give one number${several}.`);
  }
  const numbers = components.map(({ scalar }, index) =>
    parseScalar(scalar, parts[index % parts.length], names),
  );
  if (type.kind === "scalar") return { kind: "value", value: numbers[0] };
  if (type.kind === "vector") return { kind: "value", value: numbers };
  const struct = new Elements({ components, stride: type.size, length: 1, width: 1 });
  for (const [index, component] of components.entries())
    struct.fill(component, () => numbers[index]);
  return { kind: "value", value: struct.bytes };
}

function planSampler(name: string, read: Read): SamplerOptions {
  const normalized = read(`${name}.coordinates`) === "normalized";
  const addressing = read(`${name}.addressing`, (text) => {
    if (normalized || !text.endsWith("repeat")) return text;
    throw new Error("Repeating needs normalized coordinates.");
  });
  return { normalized, addressing, filter: read(`${name}.filter`) } as SamplerOptions;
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
  const [, ...rowSizes] = scope.launch.global;
  const rows = product(rowSizes);
  const layout = scope.read(`${parameter.name}.length`, (text) => {
    const length = parseCount(text, scope.names);
    const width = rows > 1 && length % rows === 0 ? length / rows : Math.ceil(Math.sqrt(length));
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

/** The list is repeated up to whole elements, so that each number is checked against its own type. */
function planList(text: string, components: Component[], names: SizeNames): Fill {
  const parts = text.split(",");
  let length = parts.length;
  while (length % components.length !== 0) length += parts.length;
  const numbers = Array.from({ length }, (_, index) =>
    parseScalar(components[index % components.length].scalar, parts[index % parts.length], names),
  );
  return { kind: "list", numbers };
}

function checkCopies(memories: MemoryPlan[]): void {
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
