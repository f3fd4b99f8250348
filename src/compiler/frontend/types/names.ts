/** Types to text and back: the built-in type names, and types as a message spells them. */
import type { AddressSpace } from "../../ir/types.js";
import type { ImageType as ImageName } from "../../signature.js";
import { enqueueTypes } from "./enqueue-types.js";
import {
  type CType,
  eventType,
  type ImageAccess,
  type ImageType,
  imageOf,
  pointerTo,
  type Qualified,
  reserveIdType,
  samplerType,
  scalars,
  vectorOf,
  voidType,
} from "./types.js";

const namedTypes = new Map<string, CType>([
  ...Object.entries(scalars),
  ...enqueueTypes,
  ["void", voidType],
  ["size_t", scalars.ulong],
  ["ptrdiff_t", scalars.long],
  ["intptr_t", scalars.long],
  ["uintptr_t", scalars.ulong],
  ["sampler_t", samplerType],
  ["event_t", eventType],
  ["reserve_id_t", reserveIdType],
  ["cl_mem_fence_flags", scalars.uint],
  ["memory_order", scalars.int],
  ["memory_scope", scalars.int],
  ["atomic_flag", scalars.int],
  ["atomic_int", scalars.int],
  ["atomic_uint", scalars.uint],
  ["atomic_long", scalars.long],
  ["atomic_ulong", scalars.ulong],
  ["atomic_float", scalars.float],
  ["atomic_double", scalars.double],
  ["atomic_size_t", scalars.ulong],
  ["atomic_ptrdiff_t", scalars.long],
  ["atomic_intptr_t", scalars.long],
  ["atomic_uintptr_t", scalars.ulong],
]);

const vectorName = /^(u?(?:char|short|int|long)|half|float|double)(2|3|4|8|16)$/;
const imageName = /^image(?:1d|1d_buffer|1d_array|2d(?:_array)?(?:_depth)?|3d)_t$/;

export function builtinType(name: string): CType | undefined {
  const named = namedTypes.get(name);
  if (named) return named;
  const vector = vectorName.exec(name);
  if (vector) return vectorOf(scalars[vector[1] as keyof typeof scalars], Number(vector[2]));
  if (!imageName.test(name)) return undefined;
  return imageOf(name.replace("_depth", "") as ImageName, "read_only", name.includes("_depth"));
}

/** Without its access qualifier. */
export function imageTypeName({ name, isDepth }: ImageType): string {
  return isDepth ? name.replace(/_t$/, "_depth_t") : name;
}

function withUnderscores<Word extends string>(words: Word[]): ReadonlyMap<string, Word> {
  return new Map(words.flatMap((word) => [word, `__${word}`].map((key) => [key, word] as const)));
}

/** `generic` is a macro, since a program without that space may use it as a name. */
export const spaceKeywords: ReadonlyMap<string, AddressSpace> = new Map([
  ...withUnderscores<AddressSpace>(["global", "local", "constant", "private"]),
  ["__generic", "generic"],
]);

export const accessKeywords = withUnderscores<ImageAccess>([
  "read_only",
  "write_only",
  "read_write",
]);

const overloadTypes = new Map<string, CType>();

/** Reads a type of the builtin library's tables, such as `const __global half *`. */
export function overloadType(text: string): CType {
  let type = overloadTypes.get(text);
  if (!type) {
    type = readOverloadType(text);
    overloadTypes.set(text, type);
  }
  return type;
}

function readOverloadType(text: string): CType {
  const words: string[] = text.match(/\w+/g) ?? [];
  const type = words.map(builtinType).find(Boolean);
  if (!type) throw new Error(`the builtin library names an unknown type: ${text}`);
  if (type.kind === "image")
    return { ...type, access: accessKeywords.get(words[0]) ?? type.access };
  if (!text.includes("*")) return type;
  return pointerTo({
    type,
    isConst: words.includes("const"),
    isVolatile: words.includes("volatile"),
    space: words.map((word) => spaceKeywords.get(word)).find(Boolean),
  });
}

export function typeName(type: CType): string {
  return spell({ type }, "");
}

/** The type's name in quotes, for a message. */
export function quoted(type: CType): string {
  return `'${typeName(type)}'`;
}

/** Wraps the declarator so far in one more level of the type, as C reads from the inside out. */
function spell(qualified: Qualified, declarator: string): string {
  const { type } = qualified;
  if (type.kind === "array") {
    const inner = declarator.startsWith("*") ? `(${declarator})` : declarator;
    return spell({ ...qualified, type: type.element }, `${inner}[${type.length ?? ""}]`);
  }
  if (type.kind === "block") return spell({ type: type.signature }, `(^${declarator})`);
  const words = qualifierWords(qualified);
  if (type.kind === "pointer") {
    return spell(type.pointee, `*${[...words, declarator].join(" ").trim()}`);
  }
  if (type.kind === "function") {
    const params = type.params.map((param) => typeName(param.declared.type));
    return spell({ type: type.result }, `${declarator}(${params.join(", ")})`);
  }
  const name = [...words, baseName(type)].join(" ");
  return declarator === "" || declarator.startsWith("[")
    ? name + declarator
    : `${name} ${declarator}`;
}

function qualifierWords({ isConst, isVolatile, space }: Qualified): string[] {
  const words: string[] = [];
  if (isConst) words.push("const");
  if (isVolatile) words.push("volatile");
  if (space && space !== "private") words.push(`__${space}`);
  return words;
}

function baseName(
  type: Exclude<CType, { kind: "array" | "pointer" | "function" | "block" }>,
): string {
  switch (type.kind) {
    case "integer":
    case "floating":
      return type.name;
    case "vector":
      return type.element.name + type.length;
    case "record":
      return type.name ?? `unnamed ${type.keyword}`;
    case "image":
      return `__${type.access} ${imageTypeName(type)}`;
    case "pipe":
      return `__${type.access} pipe ${typeName(type.packet)}`;
    case "reserveId":
      return "reserve_id_t";
    case "sampler":
    case "event":
    case "queue":
      return `${type.kind}_t`;
    case "deviceEvent":
      return "clk_event_t";
    case "void":
    case "error":
      return type.kind;
  }
}
