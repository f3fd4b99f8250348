/** A kernel's signature, and the entry function that loads its arguments and calls its body. */

import { IMAGE_DESCRIPTOR_BYTES } from "../../image-layout.js";
import type { Func, Kernel, Value } from "../../ir/ir.js";
import { alignUp } from "../../ir/types.js";
import type { DataType, KernelArgument, KernelSignature, ScalarName } from "../../signature.js";
import type { FunctionDecl } from "../ast.js";
import { fieldsOf } from "../types/layout.js";
import { imageTypeName, typeName } from "../types/names.js";
import {
  type CType,
  isComplete,
  type Parameter,
  type Qualified,
  type RecordType,
  scalars,
} from "../types/types.js";
import { privateCopy } from "./aggregates.js";
import { Emitter, type Symbols } from "./emitter.js";
import { type Address, inMemory, load, offsetBy, pointerValue, read } from "./memory.js";

const ARGUMENT_BLOCK_ALIGNMENT = 128;

/** Shared, so that nested unions take time in proportion to their source. */
const recordLayouts = new WeakMap<RecordType, DataType>();

function recordLayout(record: RecordType): DataType {
  let layout = recordLayouts.get(record);
  if (!layout) {
    const fields = fieldsOf(record).map(({ name, offset, declared }) => ({
      name,
      offset,
      type: dataType(declared.type),
    }));
    const name = record.alias ?? record.name?.replace(/^(struct|union) /, "") ?? "";
    layout = { kind: record.keyword, name, fields, size: record.size };
    recordLayouts.set(record, layout);
  }
  return layout;
}

function dataType(type: CType): DataType {
  const { size } = type;
  if (!isComplete(type)) return { kind: "opaque", size: 0 };
  switch (type.kind) {
    case "integer":
    case "floating":
      if (type === scalars.bool) return { kind: "opaque", size };
      return { kind: "scalar", scalar: type.name as ScalarName, size };
    case "vector":
      return { kind: "vector", scalar: type.element.name as ScalarName, length: type.length, size };
    case "array":
      return { kind: "array", element: dataType(type.element), length: type.length ?? 0, size };
    case "record":
      return recordLayout(type);
    default:
      return { kind: "opaque", size };
  }
}

/** The type as it was written, less its qualifiers and with no space before a `*`. */
function writtenName({ type, alias }: Qualified): string {
  if (alias) return alias;
  if (type.kind === "pointer") return `${writtenName(type.pointee)}*`;
  if (type.kind === "pipe") return typeName(type.packet);
  return type.kind === "image" ? imageTypeName(type) : typeName(type);
}

function reportedQualifiers({ type, isRestrict }: Qualified): KernelArgument["qualifiers"] {
  const qualifiers: KernelArgument["qualifiers"] = [];
  if (type.kind !== "pointer") return qualifiers;
  if (type.pointee.isConst || type.pointee.space === "constant") qualifiers.push("const");
  if (isRestrict) qualifiers.push("restrict");
  if (type.pointee.isVolatile) qualifiers.push("volatile");
  return qualifiers;
}

function kernelArgument({ name, declared }: Parameter, after: number): KernelArgument {
  const { type } = declared;
  const common = {
    name,
    typeName: writtenName(declared),
    qualifiers: reportedQualifiers(declared),
    offset: alignUp(after, Math.min(type.align, ARGUMENT_BLOCK_ALIGNMENT)),
    size: type.kind === "image" ? IMAGE_DESCRIPTOR_BYTES : type.size,
  };
  if (type.kind === "image") {
    const { name: image, access, isDepth } = type;
    return { ...common, kind: "image", image, access, ...(isDepth ? { isDepth } : {}) };
  }
  if (type.kind === "pipe") {
    return { ...common, kind: "pipe", packet: dataType(type.packet), access: type.access };
  }
  if (type.kind === "sampler" || type.kind === "queue") return { ...common, kind: type.kind };
  if (type.kind !== "pointer") return { ...common, kind: "value", type: dataType(type) };
  const { space } = type.pointee;
  const pointee = dataType(type.pointee.type);
  if (space === "local") return { ...common, kind: "local", pointee };
  return { ...common, kind: "buffer", space: space === "constant" ? space : "global", pointee };
}

export function kernelSignature({ name, type, attributes }: FunctionDecl): KernelSignature {
  let argumentBytes = 0;
  const args = type.params.map((param) => {
    const argument = kernelArgument(param, argumentBytes);
    argumentBytes = argument.offset + argument.size;
    return argument;
  });
  const { requiredLocalSize, reported = {} } = attributes;
  const signature = { name, args, argumentBytes, attributes: Object.values(reported).join(" ") };
  return requiredLocalSize ? { ...signature, requiredLocalSize } : signature;
}

function loadArgument(e: Emitter, argument: KernelArgument, type: CType, at: Address): Value[] {
  if (argument.kind === "image") return [pointerValue(e, at)];
  if (argument.kind === "local") {
    return [e.builder.ptradd(e.builder.launch("local_arguments"), load(e, "i64", at))];
  }
  return read(e, inMemory(at), type);
}

export function lowerEntry(
  declaration: FunctionDecl,
  signature: KernelSignature,
  symbols: Symbols,
  body: Func,
  copyRecord = privateCopy,
): Func {
  const name = `${body.name}.entry`;
  const entry: Func = { name, linkage: "internal", params: [], result: "void", blocks: [] };
  const e = new Emitter(entry, symbols, true);
  e.at(declaration.span);
  const base = e.builder.launch("arguments");
  const block = { base, offset: 0, align: ARGUMENT_BLOCK_ALIGNMENT, volatile: false };
  const args = signature.args.flatMap((argument, i) => {
    const { type } = declaration.type.params[i].declared;
    const at = offsetBy(block, argument.offset);
    return type.kind === "record"
      ? copyRecord(e, type, at).base
      : loadArgument(e, argument, type, at);
  });
  e.builder.call(body, args);
  e.builder.return();
  e.finish();
  return entry;
}

export function lowerKernel(
  declaration: FunctionDecl,
  symbols: Symbols,
  body = symbols.func(declaration),
  copyRecord = privateCopy,
): Kernel {
  const signature = kernelSignature(declaration);
  return { signature, entry: lowerEntry(declaration, signature, symbols, body, copyRecord) };
}
