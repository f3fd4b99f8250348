/** Matches a call's arguments to a kernel's parameters, and checks them. Nothing here enqueues. */

import type { Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import { overlap } from "./array-writes.js";
import {
  type ArrayType,
  arrayTypeOf,
  holdSameElements,
  SCALAR_ARRAYS,
  scalarsWithin,
} from "./arrays.js";
import { DeviceBuffer } from "./buffer.js";
import { checkInteger, isRecord, withArticle } from "./checks.js";
import type { Context } from "./context.js";
import { DeviceImage } from "./image.js";
import { isComposite, sameLayout } from "./layouts.js";
import type { Parameter } from "./parameters.js";
import { Pipe } from "./pipe.js";
import { Sampler } from "./sampler.js";
import { StructBuffer } from "./struct-buffer.js";
import { encodeArgument, encodeList, rawBytes, wrongArgument } from "./values.js";

/** A scalar, a vector or an array as a list, or a struct as its fields or its bytes. */
export type Value =
  | number
  | bigint
  | boolean
  | ArrayBufferView
  | ArrayBuffer
  | readonly Value[]
  | { readonly [field: string]: Value };

/** The size of the memory behind a `local` pointer. */
export interface LocalMemory {
  localBytes: number;
}

export type Argument =
  Value | LocalMemory | DeviceBuffer | StructBuffer | DeviceImage | Pipe | Sampler | null;

/** By name, or by position. */
export type Arguments = { readonly [name: string]: Argument } | readonly Argument[];

/**
 * A host array that stands in for a buffer during one launch.
 * @internal
 */
export interface LentArray {
  bytes: Uint8Array;
  /** The kernel may write it, so it is copied back. */
  writable: boolean;
  what: string;
}

/** @internal */
export type Binding =
  | { kind: "bytes"; bytes: Uint8Array }
  | { kind: "object"; handle: Handle }
  | { kind: "local"; size: number }
  | { kind: "array"; array: LentArray };

/**
 * What messages call each argument.
 * @internal
 */
export function describeArguments(kernel: string, parameters: readonly Parameter[]): string[] {
  return parameters.map(
    ({ name, typeName }) => `argument '${name}' (${typeName}) of kernel '${kernel}'`,
  );
}

/** @internal */
export function bindArguments(
  context: Context,
  kernel: { name: string; parameters: readonly Parameter[] },
  descriptions: readonly string[],
  args: unknown,
): Binding[] {
  const values = inOrder(kernel.name, kernel.parameters, args);
  const lent: LentArray[] = [];
  return kernel.parameters.map((parameter, index) => {
    const what = descriptions[index];
    const value = values[index];
    if (value === undefined) throw new cl.ClError(cl.CL_INVALID_KERNEL_ARGS, `${what} is missing`);
    const binding = bind(context, parameter, value, what);
    return binding.kind === "array"
      ? { kind: "array", array: share(binding.array, lent) }
      : binding;
  });
}

function inOrder(kernel: string, parameters: readonly Parameter[], args: unknown): unknown[] {
  if (Array.isArray(args) && args.length <= parameters.length) return args;
  const names = parameters.map((parameter) => parameter.name);
  const refuse = (fault: string): cl.ClError => {
    const takes = names.length === 0 ? "none" : names.join(", ");
    return new cl.ClError(
      cl.CL_INVALID_ARG_INDEX,
      `kernel '${kernel}' ${fault}; it takes ${takes}`,
    );
  };
  if (Array.isArray(args)) throw refuse(`was given ${args.length} arguments`);
  if (!isRecord(args)) {
    throw wrongArgument(`the arguments of kernel '${kernel}'`, "an object or an array", args);
  }
  const unknown = Object.keys(args).find((name) => !names.includes(name));
  if (unknown !== undefined) throw refuse(`has no argument '${unknown}'`);
  return names.map((name) => (Object.hasOwn(args, name) ? args[name] : undefined));
}

function bind(context: Context, parameter: Parameter, value: unknown, what: string): Binding {
  switch (parameter.kind) {
    case "value":
      return { kind: "bytes", bytes: encodeArgument(parameter.type, value, what) };
    case "buffer":
      return bindBuffer(context, parameter, value, what);
    case "local": {
      if (!isRecord(value) || !("localBytes" in value)) {
        throw wrongArgument(what, "{ localBytes: SIZE }", value);
      }
      const size = checkInteger(`the size of ${what}`, value.localBytes, 1);
      checkWholeElements(size, parameter.element.size, what);
      return { kind: "local", size };
    }
    case "image":
      if (!(value instanceof DeviceImage) || value.kind !== parameter.image) {
        throw wrongArgument(what, withArticle(parameter.image), value);
      }
      return { kind: "object", handle: value.handleIn(context, what) };
    case "pipe":
      return bindPipe(context, parameter.element.size, value, what);
    case "sampler":
      if (!(value instanceof Sampler)) throw wrongArgument(what, "a sampler", value);
      return { kind: "object", handle: value.handleIn(context, what) };
  }
}

/** A pointer to a struct or to `void` takes elements of any type, and any pointer takes raw bytes. */
function bindBuffer(
  context: Context,
  { element, writable }: Extract<Parameter, { kind: "buffer" }>,
  value: unknown,
  what: string,
): Binding {
  if (value === null) return { kind: "object", handle: 0 };
  if (value instanceof StructBuffer && (element.size === 0 || isComposite(element))) {
    if (element.size > 0 && !sameLayout(value.type, element)) {
      const reason = `${what} was given a buffer of ${value.type.name}, which has another layout`;
      throw new cl.ClError(cl.CL_INVALID_ARG_VALUE, reason);
    }
    return { kind: "object", handle: value.bytes.handleIn(context, what) };
  }
  if (Array.isArray(value) && isComposite(element)) {
    if (writable) throw wrongArgument(`${what} is not const, so it`, "a buffer of structs", value);
    return { kind: "array", array: { bytes: encodeList(element, value, what), writable, what } };
  }
  const choices = scalarsWithin(element).map((scalar) => SCALAR_ARRAYS[scalar]);
  const wanted = choices.at(0);
  const fits = (given: ArrayType | undefined): boolean =>
    !wanted || !given || choices.some((choice) => holdSameElements(given, choice));

  if (value instanceof DeviceBuffer && fits(value.type)) {
    checkWholeElements(value.byteLength, element.size, what);
    return { kind: "object", handle: value.handleIn(context, what) };
  }
  const bytes = rawBytes(value);
  if (bytes && fits(arrayTypeOf(value))) {
    checkWholeElements(bytes.length, element.size, what);
    return { kind: "array", array: { bytes, writable, what } };
  }
  const expected = `${withArticle(wanted?.name ?? "typed array")} or a buffer of one`;
  throw wrongArgument(what, expected, value);
}

/** The size of the kernel's packets is 0 where it is not known. */
function bindPipe(context: Context, packetBytes: number, value: unknown, what: string): Binding {
  if (!(value instanceof Pipe)) throw wrongArgument(what, "a pipe", value);
  if (packetBytes > 0 && value.packetBytes !== packetBytes) {
    const reason = `${what} has packets of ${packetBytes} bytes, not of ${value.packetBytes}`;
    throw new cl.ClError(cl.CL_INVALID_ARG_SIZE, reason);
  }
  return { kind: "object", handle: value.handleIn(context, what) };
}

function checkWholeElements(size: number, elementSize: number, what: string): void {
  if (elementSize === 0 || size % elementSize === 0) return;
  const reason = `${what} has ${size} bytes, which is no multiple of its elements' ${elementSize}`;
  throw new cl.ClError(cl.CL_INVALID_ARG_SIZE, reason);
}

/** An array that is passed twice is one buffer, as a pointer that is passed twice would be. */
function share(array: LentArray, lent: LentArray[]): LentArray {
  const overlapping = lent.filter((other) => overlap(other.bytes, array.bytes));
  const isSame = ({ bytes }: LentArray): boolean =>
    bytes.byteOffset === array.bytes.byteOffset && bytes.length === array.bytes.length;

  const clash = overlapping.find((other) => !isSame(other) && (other.writable || array.writable));
  if (clash) {
    const reason = `${array.what} overlaps ${clash.what} in part, and the kernel may write one`;
    throw new cl.ClError(cl.CL_INVALID_ARG_VALUE, reason);
  }
  const same = overlapping.find(isSame);
  if (same) same.writable ||= array.writable;
  else lent.push(array);
  return same ?? array;
}
