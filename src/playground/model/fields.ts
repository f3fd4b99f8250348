/** The fields that a kernel's signature calls for, with defaults that make most kernels run. */
import type { Parameter } from "../../api/parameters.js";
import { ADDRESSING_MODES, FILTER_MODES } from "../../api/sampler.js";
import type { DataType } from "../../compiler/signature.js";
import type { Settings } from "./draft.js";
import { isFloating } from "./elements.js";
import {
  IMAGE_AXES,
  isMemory,
  isResult,
  type KernelInfo,
  type MemoryParameter,
  PIXEL_SCALARS,
} from "./kernel-info.js";

export interface Field {
  /** `global`, or for a parameter its name and a property: `a.length`. */
  key: string;
  label: string;
  fallback: string;
  control: "text" | "long-text" | "choice" | "file";
  choices?: string[];
}

export interface FieldGroup {
  /** Absent for the fields of the launch. */
  parameter?: Parameter;
  fields: Field[];
}

export const NO_COPY = "nothing";

const FILLS = [
  "zeros",
  "0, 1, 2, …",
  "random",
  "list",
  "formula",
  "picture",
  "my picture",
] as const;
export type FillName = (typeof FILLS)[number];

/** By the count of dimensions. */
const GLOBAL_SIZES = ["1024", "256, 256", "32, 32, 32"];
const PRINTING_GLOBAL_SIZES = ["16", "4, 4", "2, 2, 2"];
const LOCAL_SIZES = ["64", "16, 16", "4, 4, 4"];
const PRINTING_LOCAL_SIZES = ["4", "2, 2", "2, 2, 1"];

export function textOf(field: Field, settings: Settings): string {
  const text = settings[field.key]?.trim() || field.fallback;
  return !field.choices || field.choices.includes(text) ? text : field.fallback;
}

/** Which fields there are depends on the settings: a formula's appears once that fill is chosen. */
export function fieldGroups(kernel: KernelInfo, settings: Settings): FieldGroup[] {
  const launch = launchFields(kernel);
  const hasSteps = textOf(launch.steps, settings) !== "1";
  const groups = kernel.parameters.map((parameter) => {
    const fields = parameterFields(kernel, parameter, settings);
    if (hasSteps && isMemory(parameter) && parameter.writable) {
      fields.push(copyField(kernel, parameter));
    }
    return { parameter, fields };
  });
  return [{ fields: Object.values(launch) }, ...groups];
}

function text(key: string, label: string, fallback: string): Field {
  return { key, label, fallback, control: "text" };
}

function choice(key: string, label: string, fallback: string, choices: readonly string[]): Field {
  return { key, label, fallback, control: "choice", choices: [...choices] };
}

function launchFields(kernel: KernelInfo): Record<"global" | "local" | "steps", Field> {
  const { dimensions, usesPrintf, observesGroups, requiredLocalSize } = kernel;
  const required = requiredLocalSize?.slice(0, dimensions);
  const global =
    required?.map((size) => size * (usesPrintf ? 2 : 16)).join(", ") ??
    (usesPrintf ? PRINTING_GLOBAL_SIZES : GLOBAL_SIZES)[dimensions - 1];
  const usualLocal = (usesPrintf ? PRINTING_LOCAL_SIZES : LOCAL_SIZES)[dimensions - 1];
  const local = required?.join(", ") ?? (observesGroups ? usualLocal : "auto");
  return {
    global: text("global", "Global size", global),
    local: text("local", "Local size", local),
    steps: text("steps", "Steps", "1"),
  };
}

function parameterFields(kernel: KernelInfo, parameter: Parameter, settings: Settings): Field[] {
  const { name } = parameter;
  switch (parameter.kind) {
    case "value": {
      const field = text(`${name}.value`, "Value", usualValue(kernel, name, parameter.type));
      return [parameter.type.kind === "scalar" ? field : { ...field, control: "long-text" }];
    }
    case "buffer":
      return [
        text(`${name}.length`, "Length", "items"),
        ...fillFields(kernel, parameter, settings),
      ];
    case "local":
      return [text(`${name}.length`, "Length", "group_size")];
    case "image": {
      const size = ["width", "height", "depth"].slice(0, IMAGE_AXES[parameter.image].length);
      return [
        text(`${name}.size`, "Size", size.join(", ")),
        choice(`${name}.type`, "Channels", kernel.pixelType, Object.keys(PIXEL_SCALARS)),
        ...fillFields(kernel, parameter, settings),
      ];
    }
    case "pipe":
      return [];
    case "sampler":
      return [
        choice(`${name}.coordinates`, "Coordinates", "pixels", ["pixels", "normalized"]),
        choice(`${name}.addressing`, "Addressing", "clamp-to-edge", Object.keys(ADDRESSING_MODES)),
        choice(`${name}.filter`, "Filter", "nearest", Object.keys(FILTER_MODES)),
      ];
  }
}

/** An integer is most often a size, and its name tells which. */
function usualValue({ dimensions }: KernelInfo, name: string, type: DataType): string {
  if (type.kind !== "scalar" || isFloating(type.scalar)) return "1";
  if (/iter|limit/i.test(name)) return "100";
  if (type.size < 4) return "1";
  if (/^(h|ny)$|height|rows/i.test(name)) return "height";
  if (/^(w|nx)$|width|col(umn)?s|pitch/i.test(name)) return "width";
  if (/^[mnk]$/i.test(name)) return dimensions === 1 ? "items" : "width";
  return /^num|count|len|size|total/i.test(name) ? "items" : "1";
}

function usualFill(kernel: KernelInfo, parameter: MemoryParameter): FillName {
  const isInPlace = kernel.parameters.filter(isMemory).length === 1 && kernel.dimensions === 1;
  if (isResult(kernel, parameter) && !isInPlace) return "zeros";
  if (parameter.kind === "image" || kernel.dimensions === 2) return "picture";
  return "0, 1, 2, …";
}

function fillFields(kernel: KernelInfo, parameter: MemoryParameter, settings: Settings): Field[] {
  const { name } = parameter;
  const fill = choice(`${name}.fill`, "Fill", usualFill(kernel, parameter), FILLS);
  const details: Partial<Record<FillName, Field>> = {
    list: { ...text(`${name}.list`, "Numbers, repeated", "1"), control: "long-text" },
    formula: { ...text(`${name}.formula`, "Element i is", "i"), control: "long-text" },
    "my picture": { key: `${name}.file`, label: "Picture file", fallback: "", control: "file" },
  };
  const detail = details[textOf(fill, settings) as FillName];
  return detail ? [fill, detail] : [fill];
}

function copyField({ parameters }: KernelInfo, source: MemoryParameter): Field {
  const targets = parameters.filter((other) => other !== source && other.kind === source.kind);
  const names = [NO_COPY, ...targets.map(({ name }) => name)];
  return choice(`${source.name}.copy`, "Between steps, copy to", NO_COPY, names);
}
