/**
 * Gathers a block's loads and stores of neighbouring fields, such as the components of a `float4`.
 * Alone each would be a strided access or a gather; together they are wide accesses and shuffles.
 */
import type { Access, Block, Inst } from "../ir/ir.js";
import { byteSize, isPointer, type Type } from "../ir/types.js";
import { type AddressForm, addressForm, sameButOffset } from "./address-form.js";
import type { Divergence } from "./divergence.js";
import { isUniform } from "./shape.js";

export interface Member {
  access: Access;
  form: AddressForm;
}

export interface AccessGroup {
  /** By ascending address. */
  members: Member[];
  /** The group runs in this member's place: its first load, or its last store. */
  anchor: Member;
}

const MAX_FIELDS = 16;
/** Loads that are further apart than this many groups are not brought together. */
const MAX_OPEN_GROUPS = 8;

export function accessType(access: Access): Type {
  return access.op === "load" ? access.type : access.args[1].type;
}

function canJoin({ members }: AccessGroup, { access, form }: Member, span: number): boolean {
  const [first] = members;
  const size = byteSize(accessType(access));
  if (first.access.op !== access.op) return false;
  if (byteSize(accessType(first.access)) !== size || !sameButOffset(first.form, form)) return false;
  return members.every((member) => {
    const distance = Math.abs(Number(member.form.offset - form.offset));
    return distance > 0 && distance % size === 0 && distance < Math.min(span, MAX_FIELDS * size);
  });
}

/** Fields are grouped only within one lane's record. Beyond it they are another lane's. */
function recordBytes(member: Member, divergence: Divergence): number {
  const shape = divergence.shapeOf(member.access.args[0]);
  if (isUniform(shape) || member.access.volatile || isPointer(accessType(member.access))) return 0;
  return shape.kind === "varying" || shape.stride === 0 ? Infinity : Math.abs(shape.stride);
}

function ordersMemory(inst: Inst): boolean {
  if (inst.op === "subgroup") return inst.operation === "sync";
  return inst.op === "atomic" || inst.op === "barrier" || inst.op === "fence";
}

/** Whether two accesses cannot touch the same memory, by their address spaces alone. */
export function isInOtherSpace(a: Inst, b: Inst): boolean {
  const spaces = [a, b].map(({ args }) => args[0].type);
  return spaces[0] !== spaces[1] && !spaces.includes("ptr.generic");
}

/** Loads move up past loads, and past stores to another space. Stores move down past no access. */
function staysOpen({ anchor: { access } }: AccessGroup, next: Access): boolean {
  if (next.volatile) return false;
  if (access.op === "store") return next.op === "store";
  return next.op === "load" || isInOtherSpace(access, next);
}

/** Gives each load and store of the block its group, which may be of one. */
export function groupAccesses(block: Block, divergence: Divergence): Map<Inst, AccessGroup> {
  const groups = new Map<Inst, AccessGroup>();
  let open: AccessGroup[] = [];
  for (const inst of block.insts) {
    if (ordersMemory(inst)) open = [];
    if (inst.op !== "load" && inst.op !== "store") continue;
    open = open.filter((candidate) => staysOpen(candidate, inst));
    const member: Member = { access: inst, form: addressForm(inst.args[0], divergence) };
    const span = recordBytes(member, divergence);
    let group = open.find((candidate) => canJoin(candidate, member, span));
    if (group) {
      group.members.push(member);
      group.members.sort((a, b) => Number(a.form.offset - b.form.offset));
      if (inst.op === "store") group.anchor = member;
    } else {
      group = { members: [member], anchor: member };
      if (inst.op === "store") open = open.filter(({ anchor }) => anchor.access.op === "load");
      if (span > 0) open = [group, ...open.slice(0, MAX_OPEN_GROUPS - 1)];
    }
    groups.set(inst, group);
  }
  return groups;
}
