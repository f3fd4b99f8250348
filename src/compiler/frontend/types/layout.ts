/** Where the fields of a struct or a union lie: C's rules, with GNU's `packed` and `aligned`. */
import { alignUp } from "../../ir/types.js";
import {
  type ArrayType,
  alignmentOf,
  type CType,
  type Field,
  type Qualified,
  type RecordType,
} from "./types.js";

export interface Packing {
  packed?: boolean;
  aligned?: number;
}

export interface Member extends Packing {
  name: string;
  declared: Qualified;
  /** The bytes that it takes, if those are more than its type has. */
  room?: number;
}

/** `packLimit` is the greatest alignment that `#pragma pack` leaves to a member. */
export function completeRecord(
  record: RecordType,
  members: Member[],
  packing: Packing,
  packLimit: number,
): void {
  const fields: Field[] = [];
  let end = 0;
  record.align = packing.aligned ?? 1;
  for (const { name, declared, packed, aligned, room = declared.type.size } of members) {
    const natural = packed || packing.packed ? 1 : alignmentOf(declared);
    const align = Math.min(Math.max(natural, aligned ?? 1), packLimit);
    const offset = record.keyword === "union" ? 0 : alignUp(end, align);
    addPaths(record, name, declared, fields.length);
    fields.push({ name, declared, offset });
    end = Math.max(end, offset + room);
    record.align = Math.max(record.align, align);
    record.depth = Math.max(record.depth, declared.type.depth + 1);
  }
  record.fields = fields;
  record.size = alignUp(end, record.align);
}

function addPaths(record: RecordType, name: string, { type }: Qualified, index: number): void {
  if (name) {
    record.paths.set(name, [index]);
  } else if (type.kind === "record") {
    for (const [inner, path] of type.paths) record.paths.set(inner, [index, ...path]);
  }
}

export function fieldsOf(record: RecordType): Field[] {
  return record.fields ?? [];
}

/** The type and offset of an aggregate's element or field. */
export function partOf(type: ArrayType | RecordType, index: number): [CType, number] {
  if (type.kind === "array") return [type.element, index * type.element.size];
  const { declared, offset } = fieldsOf(type)[index];
  return [declared.type, offset];
}

/** The alignment of an address that is `offset` bytes past a multiple of `align`. */
export function alignmentAt(align: number, offset: number): number {
  const remainder = offset % align;
  return remainder === 0 ? align : remainder & -remainder;
}
