/** Turns the text of a kernel's fields into the plan of a run, or into a message for each bad field. */
import type { LocalMemory, Value } from "../../api/arguments.js";
import type { Parameter } from "../../api/parameters.js";
import type { SamplerOptions } from "../../api/sampler.js";
import type { DataType } from "../../compiler/signature.js";
import type { Settings } from "./draft.js";
import { componentsOf, Elements, strideOf } from "./elements.js";
import { FieldError, fieldReader, type Read } from "./field-reader.js";
import type { KernelInfo } from "./kernel-info.js";
import { checkCopies, type MemoryPlan, planMemory, type Scope } from "./memory-plan.js";
import {
  parseCount,
  parseScalar,
  parseSizes,
  product,
  type SizeNames,
  sizeNames,
} from "./numbers.js";

export type ArgumentPlan =
  | MemoryPlan
  | { kind: "value"; value: Value }
  | { kind: "local"; value: LocalMemory }
  | { kind: "sampler"; options: SamplerOptions };

interface Launch {
  global: number[];
  local?: number[];
  steps: number;
}

export interface RunPlan extends Launch {
  kernel: string;
  usesPrintf: boolean;
  args: ArgumentPlan[];
}

const MAX_ITEMS = 2 ** 31;

/** There is a plan exactly if there are no errors. */
export function planRun(
  kernel: KernelInfo,
  settings: Settings,
): { plan?: RunPlan; errors: FieldError[] } {
  const read = fieldReader(kernel, settings);
  const errors: FieldError[] = [];
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      errors.push(error);
    }
  };
  const launch = attempt(() => planLaunch(kernel, read));
  if (!launch) return { errors };
  const scope = {
    kernel,
    global: launch.global,
    read,
    names: sizeNames(launch.global, launch.local),
  };
  const args = kernel.parameters.flatMap((each) => attempt(() => planArgument(scope, each)) ?? []);
  if (errors.length === 0) attempt(() => checkCopies(args.filter((arg) => arg.kind === "memory")));
  if (errors.length > 0) return { errors };
  return { plan: { kernel: kernel.name, usesPrintf: kernel.usesPrintf, ...launch, args }, errors };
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

function planArgument(scope: Scope, parameter: Parameter): ArgumentPlan {
  const { read, names } = scope;
  const { name } = parameter;
  switch (parameter.kind) {
    case "value":
      return read(`${name}.value`, (text) => planValue(parameter.type, text, names));
    case "local": {
      const length = read(`${name}.length`, (text) => parseCount(text, names));
      return { kind: "local", value: { localBytes: length * strideOf(parameter.element) } };
    }
    case "pipe":
      throw new FieldError(
        name,
        `'${name}' is a pipe, which joins two kernels. The playground runs one.`,
      );
    case "sampler":
      return { kind: "sampler", options: planSampler(name, read) };
    case "buffer":
    case "image":
      return planMemory(scope, parameter);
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
