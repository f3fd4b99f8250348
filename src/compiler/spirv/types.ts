/** Reads the `OpType` instructions into the types of OpenCL C, whose layout rules are the same. */
import { MAX_NESTING, MAX_TYPE_BYTES } from "../frontend/limits.js";
import { DEVICE_ENQUEUE } from "../frontend/types/enqueue-types.js";
import { completeRecord, type Member } from "../frontend/types/layout.js";
import { quoted } from "../frontend/types/names.js";
import {
  arrayOf,
  type CType,
  deviceEventType,
  eventType,
  functionOf,
  imageOf,
  integerOfSize,
  isArithmetic,
  isComplete,
  type Parameter,
  pipeOf,
  pointerTo,
  queueType,
  type RecordType,
  reserveIdType,
  samplerType,
  scalars,
  vectorLengths,
  vectorOf,
  voidType,
} from "../frontend/types/types.js";
import type { AddressSpace } from "../ir/types.js";
import type { ImageType } from "../signature.js";
import { demand, refuse } from "./errors.js";
import type { ModuleScope } from "./scope.js";
import type { Instruction } from "./words.js";

/** The types want a place in some source. */
export const NOWHERE = {
  source: { name: "<SPIR-V>", text: "" },
  start: 0,
  end: 0,
  file: "<SPIR-V>",
  line: 0,
  column: 0,
};

/** By storage class. A function has a copy of its own of each `Input` variable. */
const spaces: Record<number, AddressSpace> = {
  0: "constant",
  1: "private",
  4: "local",
  5: "global",
  7: "private",
  8: "generic",
};

export function spaceFor(storageClass: number): AddressSpace {
  return spaces[storageClass] ?? refuse(`storage class ${storageClass} is not one of OpenCL's`);
}

/** A name that OpenCL C and TypeScript would both take. */
export function identifier(name: string): string {
  return name.replace(/\W/g, "_").replace(/^(?=\d)/, "_");
}

/** The given names, unless some are missing or alike. Then `stem0`, `stem1` and so on. */
export function distinctNames(given: (string | undefined)[], stem: string): string[] {
  const names = given.map((name, index) => (name ? identifier(name) : `${stem}${index}`));
  return new Set(names).size === names.length ? names : names.map((_, index) => `${stem}${index}`);
}

function opaqueRecord(name: string): RecordType {
  return {
    kind: "record",
    keyword: "struct",
    name: `struct ${name}`,
    isDefined: false,
    fields: undefined,
    paths: new Map(),
    size: 0,
    align: 1,
    depth: 0,
  };
}

/** LLVM takes a sampler for a pointer, and its optimizer counts the bytes of a struct accordingly. */
const SAMPLER_ROOM = 8;

export function recordOf(
  name: string,
  types: CType[],
  packed = false,
  names?: string[],
): RecordType {
  const record = opaqueRecord(name);
  const members = types.map((type, i): Member => ({ name: names?.[i] ?? "", declared: { type } }));
  // A member with no name would be taken for an anonymous struct.
  for (const [i, member] of members.entries()) member.name ||= `m${i}`;
  for (const member of members.filter(({ declared }) => declared.type === samplerType)) {
    Object.assign(member, { room: SAMPLER_ROOM, aligned: packed ? 1 : SAMPLER_ROOM });
  }
  completeRecord(record, members, { packed }, Infinity);
  return record;
}

export function expectSized(type: CType): CType {
  if (!isComplete(type)) refuse(`${quoted(type)} has no size`);
  return type;
}

export function parameterOf(type: CType, name = ""): Parameter {
  return { name, span: NOWHERE, declared: { type } };
}

/** LLVM's names look like `struct.Body` and `class.Body.12`. */
function structName(scope: ModuleScope, id: number): string {
  const given = scope.outline.names.get(id)?.replace(/^(struct|class|union)\./, "");
  return given ? identifier(given) : `Struct${id}`;
}

function readStruct(scope: ModuleScope, inst: Instruction, id: number): CType {
  const { outline } = scope;
  const types = inst.each(() => expectSized(scope.type(inst.next())));
  const given = types.map((_, index) => outline.memberNames.get(`${id}.${index}`));
  const { isPacked } = outline.decorations(id);
  return recordOf(structName(scope, id), types, isPacked, distinctNames(given, "m"));
}

function readPointer(scope: ModuleScope, inst: Instruction, id: number): CType {
  const space = spaceFor(inst.next());
  const type = scope.type(inst.next());
  demand(type.kind !== "function", "pointers to functions are not supported");
  const pointer = pointerTo({ type, space });
  const announced = scope.forwardPointers.get(id);
  if (!announced) return pointer;
  // Only a struct may close a cycle: whatever walks a type stops at one.
  demand(type.kind === "record", "a forward pointer must point to a struct");
  demand(announced.pointee.space === space, "its OpTypeForwardPointer has another storage class");
  scope.forwardPointers.delete(id);
  return Object.assign(announced, { pointee: pointer.pointee });
}

export function announcePointer(scope: ModuleScope, inst: Instruction): void {
  const id = inst.next();
  const space = spaceFor(inst.next());
  if (scope.forwardPointers.has(id)) return;
  scope.forwardPointers.set(id, pointerTo({ type: opaqueRecord(`Struct${id}`), space }));
}

/** By `DIM,ARRAYED`. */
const imageNames: Record<string, ImageType> = {
  "0,0": "image1d_t",
  "0,1": "image1d_array_t",
  "1,0": "image2d_t",
  "1,1": "image2d_array_t",
  "2,0": "image3d_t",
  "5,0": "image1d_buffer_t",
};

function readImage(_: ModuleScope, inst: Instruction): CType {
  const [, dim, depth, arrayed, multisampled, , , qualifier = 0] = inst.rest();
  demand(!multisampled, "multisampled images are not supported");
  const name = imageNames[`${dim},${arrayed}`];
  const access = (["read_only", "write_only", "read_write"] as const)[qualifier];
  const isDepth = depth === 1;
  demand(name && access && (!isDepth || name.startsWith("image2d")), "OpenCL has no such image");
  return imageOf(name, access, isDepth);
}

function readWidth(inst: Instruction, widths: number[]): number {
  const width = inst.next();
  if (!widths.includes(width)) refuse(`its width is ${width}, and not ${widths.join(", ")}`);
  return width;
}

type TypeReader = (scope: ModuleScope, inst: Instruction, id: number) => CType;

export function expectEnqueue({ target }: ModuleScope): void {
  demand(target.features.includes(DEVICE_ENQUEUE), "the capability DeviceEnqueue is not supported");
}

function enqueueHandle(type: CType): TypeReader {
  return (scope) => {
    expectEnqueue(scope);
    return type;
  };
}

const typeReaders: Record<string, TypeReader> = {
  TypeVoid: () => voidType,
  TypeBool: () => scalars.bool,
  TypeInt: (_, inst) => integerOfSize(readWidth(inst, [8, 16, 32, 64]) / 8, false),
  TypeFloat(_, inst) {
    const width = readWidth(inst, [16, 32, 64]);
    demand(!inst.hasMore, "only IEEE 754 numbers are supported");
    return width === 16 ? scalars.half : width === 32 ? scalars.float : scalars.double;
  },
  TypeVector(scope, inst) {
    const [element, length] = [scope.type(inst.next()), inst.next()];
    demand(isArithmetic(element), "its components must be numbers or bool");
    demand(vectorLengths.includes(length), `OpenCL has no vector of ${length} components`);
    return vectorOf(element, length);
  },
  TypeArray(scope, inst) {
    const [element, length] = [expectSized(scope.type(inst.next())), scope.integer(inst.next())];
    demand(length <= MAX_TYPE_BYTES, `it has more than ${MAX_TYPE_BYTES} elements`);
    return arrayOf(element, length);
  },
  TypeStruct: readStruct,
  TypeOpaque: (_, inst) => opaqueRecord(identifier(inst.text())),
  TypePointer: readPointer,
  TypeFunction(scope, inst) {
    const result = scope.type(inst.next());
    const params = inst.each(() => parameterOf(expectSized(scope.type(inst.next()))));
    return functionOf(result === voidType ? result : expectSized(result), params, false);
  },
  TypeEvent: () => eventType,
  TypeDeviceEvent: enqueueHandle(deviceEventType),
  TypeQueue: enqueueHandle(queueType),
  TypeSampler: () => samplerType,
  TypeImage: readImage,
  TypeReserveId: () => reserveIdType,
  TypePipe(_, inst) {
    const access = (["read_only", "write_only"] as const)[inst.next()];
    demand(access, "a pipe is either read-only or write-only");
    return pipeOf(voidType, access);
  },
  TypeSampledImage(scope, inst) {
    const image = scope.type(inst.next());
    demand(image.kind === "image", "it needs an image type");
    return recordOf("SampledImage", [image, samplerType]);
  },
};

export function readType(scope: ModuleScope, inst: Instruction): void {
  const reader = typeReaders[inst.name] ?? refuse("this type is not supported");
  const id = inst.next();
  const type = reader(scope, inst, id);
  demand(type.depth <= MAX_NESTING, `types are nested more than ${MAX_NESTING} deep`);
  demand(type.size <= MAX_TYPE_BYTES, `it takes more than ${MAX_TYPE_BYTES} bytes`);
  scope.hasImages ||= type.kind === "image";
  scope.define(id, { kind: "type", type });
}
