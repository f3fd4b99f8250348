/** The memory that one checked launch can reach, and the room for its shadow. */
import {
  CELL_BYTES,
  type CheckPlan,
  type MemoryObject,
  OBJECT_BYTES,
  objectFields,
  objectFlags,
  type Use,
} from "../../compiler/check/layout.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ClImage } from "../memory/image.js";
import type { MemObject } from "../memory/mem-object.js";
import type { Arguments } from "../program/arguments.js";
import type { ClKernel } from "../program/kernel.js";

/** A kernel object, or what stands for one in the launch of a child kernel. */
export interface CheckedSubject extends Pick<ClKernel, "signature" | "program" | "context"> {
  arguments: Pick<Arguments, "bindingAt">;
  /** The buffers of the host's launch, to which a child's captured pointers may lead. */
  inherited?: readonly { name: string; mem: MemObject }[];
}

export interface Row {
  name?: string;
  space?: string;
  base: number;
  size: number;
  flags: number;
  use: Use;
  /** From the start of all shadow memory. */
  shadow?: { offset: number; granule: number };
}

function combine(a: Use, b: Use): Use {
  return { granule: Math.min(a.granule, b.granule), isWritten: a.isWritten || b.isWritten };
}

function allocatedRow(mem: MemObject, device: ClDevice): Pick<Row, "base" | "size" | "flags"> {
  const flags =
    objectFlags.ALLOCATED | (mem.flags & cl.CL_MEM_READ_ONLY ? objectFlags.READ_ONLY : 0);
  return { base: Number(mem.addressOn(device)), size: mem.size, flags };
}

function rowOf(
  object: MemoryObject,
  plan: CheckPlan,
  kernel: CheckedSubject,
  device: ClDevice,
): Row {
  const { name, space, argument, programOffset, size = 0 } = object;
  const binding = argument === undefined ? undefined : kernel.arguments.bindingAt(argument);
  const use = combine(object.use, space === "local" ? plan.anyLocal : plan.anyGlobal);
  const row = { name, space, base: 0, size, flags: 0, use };
  if (space === "local") {
    const flags = objectFlags.LOCAL | (use.granule === 1 ? objectFlags.PACKED : 0);
    return { ...row, size: typeof binding === "number" ? binding : size, flags };
  }
  if (programOffset !== undefined) {
    const flags = objectFlags.IN_PROGRAM | (space === "constant" ? objectFlags.READ_ONLY : 0);
    return { ...row, base: programOffset, flags };
  }
  if (!binding || typeof binding === "number" || binding instanceof ClImage) return row;
  const allocated = allocatedRow(binding, device);
  if (space === "constant") allocated.flags |= objectFlags.READ_ONLY;
  return { ...row, ...allocated };
}

/** Arguments may be one buffer, or overlapping parts of one. Those must share their shadow. */
function groupOverlapping(rows: Row[]): Row[][] {
  const groups: Row[][] = [];
  let end = 0;
  for (const row of rows.toSorted((a, b) => a.base - b.base)) {
    if (row.base >= end) groups.push([]);
    groups[groups.length - 1].push(row);
    end = Math.max(end, row.base + row.size);
  }
  return groups;
}

export class ObjectTable {
  readonly rows: Row[];
  shadowBytes = 0;
  /** The shadow starts with so many cells of packed objects. */
  readonly packedCells: number;

  constructor(plan: CheckPlan, kernel: CheckedSubject, device: ClDevice) {
    this.rows = plan.objects.map((object) => rowOf(object, plan, kernel, device));
    for (const { name, mem } of kernel.inherited ?? []) {
      this.rows.push({ name, space: "global", use: plan.anyGlobal, ...allocatedRow(mem, device) });
    }
    for (const mem of plan.searches ? kernel.context.svmAllocations.all : []) {
      this.rows.push({ space: "global", use: plan.anyGlobal, ...allocatedRow(mem, device) });
    }
    const having = (flags: number): Row[] => this.rows.filter((row) => row.flags & flags);
    for (const row of having(objectFlags.PACKED)) this.addShadow([row]);
    this.packedCells = this.shadowBytes / CELL_BYTES;
    for (const group of groupOverlapping(having(objectFlags.ALLOCATED))) this.addShadow(group);
    for (const row of having(objectFlags.LOCAL | objectFlags.IN_PROGRAM)) {
      if (!row.shadow) this.addShadow([row]);
    }
  }

  encode(shadowAddress: bigint): Uint8Array {
    const view = new DataView(new ArrayBuffer(this.rows.length * OBJECT_BYTES));
    for (const [index, { base, size, flags, shadow }] of this.rows.entries()) {
      const at = index * OBJECT_BYTES;
      view.setBigUint64(at + objectFields.base, BigInt(base), true);
      view.setBigUint64(at + objectFields.size, BigInt(size), true);
      view.setUint32(at + objectFields.flags, flags, true);
      if (!shadow) continue;
      view.setBigUint64(at + objectFields.shadow, shadowAddress + BigInt(shadow.offset), true);
      view.setUint32(at + objectFields.granuleShift, Math.log2(shadow.granule), true);
    }
    return new Uint8Array(view.buffer);
  }

  /** The rows are in the order of their bases. Global memory that is only read needs none. */
  private addShadow(group: Row[]): void {
    const [{ base, flags }] = group;
    const isLocal = (flags & objectFlags.LOCAL) !== 0;
    const isWritten = (row: Row): boolean =>
      row.use.isWritten && !(row.flags & objectFlags.READ_ONLY);
    if (!isLocal && !group.some(isWritten)) return;
    let { granule } = group.map(({ use }) => use).reduce(combine);
    while (group.some((row) => (row.base - base) % granule !== 0)) granule /= 2;
    const granuleBytes = (granule > 1 ? 2 : 1) * CELL_BYTES;
    const shadowOf = (bytes: number): number => Math.floor(bytes / granule) * granuleBytes;
    for (const row of group) {
      row.shadow = { offset: this.shadowBytes + shadowOf(row.base - base), granule };
    }
    this.shadowBytes += shadowOf(Math.max(...group.map((row) => row.base + row.size)) - base);
  }
}
