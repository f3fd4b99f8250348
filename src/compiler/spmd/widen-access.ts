/** Widens loads, stores and atomics. */
import { LINE_BYTES } from "../cpu/target.js";
import type { Access, Atomic, Value } from "../ir/ir.js";
import { bitWidth, byteSize, intType, type Type } from "../ir/types.js";
import type { Remark } from "../remark.js";
import { type AccessGroup, accessType, type Member } from "./access-groups.js";
import { type AddressForm, addressForm, isExclusive } from "./address-form.js";
import type { CacheHints } from "./cache-hints.js";
import { isGradual } from "./gradual.js";
import type { LaneBuilder } from "./lane-builder.js";
import { isLiteral, laneArguments, literal, type Operand, register } from "./lane-ir.js";
import type { Step } from "./schedule.js";
import { isUniform } from "./shape.js";
import type { WideValues } from "./wide-values.js";
import { AddressWidener, type WideAddress } from "./widen-address.js";

/** How a group's members lie in the elements that are moved. */
interface Fields {
  type: Type;
  /** Of the elements, from the group's first byte. */
  offsets: number[];
  /** For each member, its element and its first bit there. */
  places: { element: number; shift: number }[];
}

/** Bytes and shorts move as the 32-bit words that hold them: CPUs gather and mask nothing smaller. */
function canMoveAsWords({ members }: AccessGroup, offsets: number[], size: number): boolean {
  const { access } = members[0];
  if (size >= 4 || access.volatile) return false;
  // An aligned word that holds a valid byte is readable.
  if (access.op === "load" && access.align >= 4 && access.args[0].type !== "ptr.private")
    return true;
  const isDense = offsets.every((offset, index) => offset === index * size);
  return isDense && (offsets.length * size) % 4 === 0;
}

function layOutFields(group: AccessGroup): Fields {
  const [first] = group.members;
  const type = accessType(first.access);
  const offsets = group.members.map(({ form }) => Number(form.offset - first.form.offset));
  if (!canMoveAsWords(group, offsets, byteSize(type))) {
    return { type, offsets, places: offsets.map((_, element) => ({ element, shift: 0 })) };
  }
  const words = [...new Set(offsets.map((offset) => offset & ~3))];
  const places = offsets.map((offset) => ({
    element: words.indexOf(offset & ~3),
    shift: 8 * (offset & 3),
  }));
  return { type: "i32", offsets: words, places };
}

function readsArguments({ root, terms }: AddressForm): boolean {
  return root.op === "launch" && root.value === "arguments" && terms.length === 0;
}

export class AccessWidener {
  private readonly builder: LaneBuilder;
  private readonly addresses: AddressWidener;

  constructor(
    private readonly values: WideValues,
    private readonly remarks: Remark[],
    private readonly hints: CacheHints | undefined,
  ) {
    this.builder = values.builder;
    this.addresses = new AddressWidener(values);
  }

  widenGroup(group: AccessGroup, mask: Operand): void {
    const { builder } = this;
    const { access, form } = group.anchor;
    const [pointer] = access.args;
    if (this.isUniform(pointer)) {
      this.widenUniform(access, form, mask);
      return;
    }
    const shift = group.members[0].form.offset - form.offset;
    const address = this.addresses.widen(pointer, form, shift, mask);
    const fields = layOutFields(group);
    const isLoad = access.op === "load";
    const isNarrow =
      isLoad && address.spacing === "uneven" && isGradual(form, this.values.divergence);
    this.remarkOn(address, access, isNarrow);

    if (isLoad && isLiteral(address.isLinear, 1)) this.prefetch(group.anchor, address);

    const results = isLoad ? fields.offsets.map(() => register(fields.type, true)) : [];
    const stored = isLoad ? [] : this.pack(group, fields);
    if (access.volatile) builder.append({ op: "fence", results: [], args: [], scope: "thread" });
    builder.append({
      op: isLoad ? "loadLanes" : "storeLanes",
      results,
      args: laneArguments(mask, address, stored),
      offsets: fields.offsets,
      stride: address.stride,
      scale: address.scale,
      exclusive: isExclusive(pointer.type),
      isOutput: this.hints?.isOutput(access),
      isGradual: isNarrow,
    });
    if (isLoad) this.unpack(group, fields, results);
  }

  widenAtomic(inst: Atomic, mask: Operand, isUsed: boolean): void {
    const { builder, values } = this;
    const [pointer, ...operands] = inst.args;
    const form = addressForm(pointer, values.divergence);
    const canSum = !isUsed && (inst.operation === "add" || inst.operation === "sub");
    const isOnce = values.divergence.lanes === 1 || (canSum && this.isUniform(pointer));
    const result = register(inst.type, !isOnce);
    const common = {
      op: "atomic",
      operation: inst.operation,
      exclusive: isExclusive(pointer.type),
    } as const;
    const results = isUsed ? [result] : [];
    values.define(inst, result);
    if (isOnce) {
      const base = this.addresses.firstLane(form);
      const address = { isLinear: literal("i1", 1), pointer: base, base, index: literal("i32", 0) };
      const totals = operands.map((operand) => this.total(operand, mask));
      const args = laneArguments(literal("i1", 1), address, totals);
      builder.append({ ...common, results, args, scale: 0 });
      return;
    }
    const address = this.addresses.widen(pointer, form, 0n, mask);
    const indexed = { ...address, isLinear: literal("i1", 0), pointer: literal(pointer.type, 0) };
    const vectors = operands.map((operand) => values.vector(operand));
    const args = laneArguments(mask, indexed, vectors);
    builder.append({ ...common, results, args, scale: address.scale });
  }

  prefetchBefore(header: Step): void {
    for (const form of this.hints?.beforeLoop(header, this.values.divergence) ?? []) {
      this.builder.prefetch(this.addresses.firstLane(form));
    }
  }

  private prefetch({ access, form }: Member, { pointer, stride }: WideAddress): void {
    const { builder, values } = this;
    const ahead = stride > 0 && stride <= LINE_BYTES && this.hints?.lookAhead(access, form);
    if (!ahead) return;
    const count = builder.resize("sext", values.stored(ahead.count), "i64");
    const start = builder.ptradd(pointer, builder.binary("mul", count, ahead.bytes));
    for (let offset = 0; offset < stride * values.divergence.lanes; offset += LINE_BYTES) {
      builder.prefetch(builder.ptradd(start, offset));
    }
  }

  private isUniform(value: Value): boolean {
    return isUniform(this.values.divergence.shapeOf(value));
  }

  /** The sum of a value over the active lanes. */
  private total(value: Value, mask: Operand): Operand {
    const { builder, values } = this;
    if (values.divergence.lanes === 1) return values.stored(value);
    const active = builder.select(mask, values.vector(value), literal(value.type, 0, true));
    return builder.reduce("sum", active);
  }

  /** A block runs only while a lane is on, so one access stands for all of them. */
  private widenUniform(access: Access, form: AddressForm, mask: Operand): void {
    const { builder, values } = this;
    const address = this.addresses.firstLane(form);
    const memory = access.volatile ? "volatile" : "ordinary";
    if (access.op === "load") {
      const kind = readsArguments(form) ? "invariant" : memory;
      values.define(access, builder.load(access.type, false, address, kind));
      return;
    }
    const [, value] = access.args;
    const stored = this.isUniform(value)
      ? values.stored(value)
      : builder.compute("lastActive", value.type, false, [values.vector(value), mask]);
    builder.store(address, stored, memory);
  }

  private pack({ members }: AccessGroup, { type, offsets, places }: Fields): Operand[] {
    const { builder } = this;
    const elements: Operand[] = offsets.map(() => literal(type, 0, true));
    members.forEach(({ access }, index) => {
      const { element, shift } = places[index];
      const value = this.values.vector(access.args[1]);
      if (bitWidth(value.type) === bitWidth(type)) {
        elements[element] = builder.cast("bitcast", value, type);
      } else {
        const placed = builder.binary("shl", builder.cast("zext", value, type), shift);
        elements[element] = builder.binary("or", elements[element], placed);
      }
    });
    return elements;
  }

  private unpack({ members }: AccessGroup, { places }: Fields, elements: Operand[]): void {
    const { builder } = this;
    members.forEach(({ access }, index) => {
      const { element, shift } = places[index];
      let value = elements[element];
      if (bitWidth(value.type) > bitWidth(access.type)) {
        const shifted = builder.binary("lshr", value, shift);
        value = builder.cast("trunc", shifted, intType(bitWidth(access.type)));
      }
      this.values.define(access, builder.cast("bitcast", value, access.type));
    });
  }

  private remarkOn({ spacing }: WideAddress, { op, position }: Access, isNarrow: boolean): void {
    if (spacing === "even") return;
    const kind = op === "load" ? "gather" : "scatter";
    const note = isNarrow ? ", though they may lie close together" : "";
    const message =
      spacing === "uneven"
        ? `this access is a ${kind}: the addresses of neighbouring work-items are not evenly spaced${note}`
        : `this access is a ${kind} only where a test finds its addresses unevenly spaced`;
    this.remarks.push({ message, position });
  }
}
