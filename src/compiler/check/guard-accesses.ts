/** Writes a run of accesses behind the check of its address, and has the outcome judged. */
import type { Builder } from "../ir/builder.js";
import { boolConst, intConst } from "../ir/constants.js";
import type { Access, Atomic, Value } from "../ir/ir.js";
import { bitWidth, byteSize, intType } from "../ir/types.js";
import { appendCopy } from "../passes/edit.js";
import { accessedType, type Run, runBytes } from "./access-runs.js";
import {
  type CheckPlan,
  type MemoryObject,
  type Site,
  stampBits,
  traitBits,
  type Use,
} from "./layout.js";
import type { Origin, Origins } from "./origins.js";
import { mayReadPadding } from "./packet-reads.js";
import type { Place, Places } from "./places.js";
import { callCheck, type Operand } from "./support.js";

export interface Instrumentation {
  plan: CheckPlan;
  origins: Origins;
  places: Places;
  item: Value;
  /** The work-items of a sub-group run together. */
  isInLockstep: boolean;
  addSite(site: Site): number;
  /** The check that takes an access to shared memory in the block being written. */
  chooseJudge(): string;
}

const actions = { load: "read", store: "write", atomic: "atomic" } as const;

export class GuardedRun {
  private readonly first: Access | Atomic;
  /** Once the checks are written, it may lead to a decoy instead. */
  private pointer: Value;
  private readonly origin: Origin;
  private readonly object: MemoryObject | undefined;
  private readonly bytes: number;
  private readonly align: number;
  private readonly writes: boolean;

  constructor(
    private readonly builder: Builder,
    private readonly run: Run,
    private readonly kernel: Instrumentation,
  ) {
    const [first] = run;
    this.first = first;
    this.pointer = first.args[0];
    this.origin = kernel.origins.of(this.pointer);
    this.object = typeof this.origin === "string" ? undefined : this.origin;
    this.bytes = runBytes(run);
    this.align = first.op === "atomic" ? this.bytes : this.requiredAlignment(first);
    this.writes = first.op !== "load";
  }

  /** Gives each member's result, which is 0 where the access is refused. */
  write(): Value[] {
    const { builder, kernel, first, bytes, align } = this;
    if (this.origin === kernel.origins.trusted) return this.makeAccesses();
    const place = kernel.places.at(builder, this.pointer);
    const isSafe = this.isPlainlySafe(place);
    if (isSafe && !this.mayBeShared()) return this.makeAccesses();
    this.noteUse();
    const { op, position } = first;
    const site = kernel.addSite({ action: actions[op], position, access: { bytes, align } });
    const isMade = isSafe ? boolConst(true) : this.checkAddress(place);
    if (this.mayBeShared()) return this.makeWatchedAccesses(site, place, isMade);
    this.call("check_refusal", this.traits(site), place.object, place.offset, isMade);
    return this.onlyIf(isMade, () => this.makeAccesses());
  }

  private checkAddress({ object, offset }: Place): Value {
    const size = this.object?.size ?? this.call("size_of", object);
    const { bytes, align } = this;
    return this.call("is_allowed", object, offset, size, bytes, align, this.mayBeForbidden());
  }

  /** Gives the values that `write` makes, or zeros where the condition fails. */
  private onlyIf(condition: Value, write: () => Value[]): Value[] {
    if (condition.op === "const") return write();
    const { builder } = this;
    const [before, made, after] = [builder.block, builder.newBlock(), builder.newBlock()];
    builder.branch(condition, made, after);
    builder.block = made;
    const values = write();
    builder.jump(after);
    builder.block = after;
    return values.map((value) =>
      value.type === "void"
        ? value
        : builder.phi(value.type, [value, intConst(value.type, 0)], [made, before]),
    );
  }

  /** An access may be known to be better aligned than it has to be. */
  private requiredAlignment({ align }: Access): number {
    return Math.min(align, 2 ** Math.ceil(Math.log2(this.bytes)));
  }

  private call(check: string, ...args: Operand[]): Value {
    return callCheck(this.builder, check, this.kernel.item, ...args);
  }

  private mayBeForbidden(): boolean {
    const space = this.object?.space;
    return this.writes && space !== "private" && space !== "local";
  }

  private mayBeShared(): boolean {
    const { object, pointer } = this;
    if (!object) return pointer.type !== "ptr.private";
    // A constant argument may be the same buffer as one that is written.
    return object.space === "local" || object.space === "global" || object.argument !== undefined;
  }

  private isPlainlySafe({ offset }: Place): boolean {
    const size = this.object?.size;
    if (size === undefined || offset.op !== "const" || this.mayBeForbidden()) return false;
    return offset.bits + BigInt(this.bytes) <= size && Number(offset.bits) % this.align === 0;
  }

  private possibleUses(): Use[] {
    const { anyGlobal, anyLocal } = this.kernel.plan;
    const { type } = this.pointer;
    if (this.object) return [this.object.use];
    if (type === "ptr.generic") return [anyGlobal, anyLocal];
    if (type === "ptr.private") return [];
    return [type === "ptr.local" ? anyLocal : anyGlobal];
  }

  private noteUse(): void {
    const sizes = this.bytes | this.align;
    for (const use of this.possibleUses()) {
      use.granule = Math.min(use.granule, sizes & -sizes);
      use.isWritten ||= this.writes;
    }
    this.kernel.plan.searches ||= this.origin === "unknown";
  }

  private addressOf(member: number): Value {
    if (member === 0) return this.pointer;
    const step = intConst("i64", member * byteSize(accessedType(this.first)));
    return this.builder.ptradd(this.pointer, step);
  }

  private makeAccesses(): Value[] {
    return this.run.map((access, member) => {
      const operands = [this.addressOf(member), ...access.args.slice(1)];
      return appendCopy(access, this.builder.block, operands);
    });
  }

  private traits(site: number): number {
    const { first, writes } = this;
    // An atomic load is a volatile one, and so is the first guess of most loops around an exchange.
    const isAtomic = first.op === "atomic" || (first.op === "load" && first.volatile);
    const reads = first.op === "atomic" ? first.operation !== "xchg" : !writes;
    return (
      site |
      (writes ? stampBits.WRITES : 0) |
      (isAtomic ? stampBits.ATOMIC : 0) |
      (reads && !mayReadPadding(first) ? traitBits.READS : 0) |
      (Math.log2(this.align) << traitBits.ALIGN_SHIFT) |
      (this.bytes << traitBits.BYTES_SHIFT)
    );
  }

  /** Blocks cost compile time, so a refused access is rather sent where it does no harm. */
  private onlyIfShared(isMade: Value, write: () => Value[]): Value[] {
    const { builder, pointer } = this;
    const needsBranch =
      this.kernel.isInLockstep || this.first.op === "atomic" || pointer.type === "ptr.generic";
    if (needsBranch) return this.onlyIf(isMade, write);
    const decoy = builder.cast("bitcast", this.call("decoy", this.writes), pointer.type);
    this.pointer = builder.select(isMade, pointer, decoy);
    return write();
  }

  private makeWatchedAccesses(site: number, { object, offset }: Place, isMade: Value): Value[] {
    const { first, kernel } = this;
    const judge = (changes: Operand): Value =>
      this.call(kernel.chooseJudge(), this.traits(site), object, offset, isMade, changes);
    if (first.op !== "store") {
      const results = this.onlyIfShared(isMade, () => this.makeAccesses());
      judge(true);
      return results;
    }
    const [changes, isLost, ...results] = this.onlyIfShared(isMade, () => {
      const differed = this.differsFromMemory(false);
      const stores = this.makeAccesses();
      const differs = kernel.isInLockstep ? this.differsFromMemory(true) : boolConst(false);
      return [differed, differs, ...stores];
    });
    judge(changes);
    if (kernel.isInLockstep) this.call("check_overwritten", site, object, offset, isLost);
    return results;
  }

  /** Whether memory holds other bits than the run stores. */
  private differsFromMemory(volatile: boolean): Value {
    const { builder } = this;
    const bits = intType(bitWidth(accessedType(this.first)));
    return (this.run as Access[]).reduce((differs: Value, { args: [, value], align }, member) => {
      const held = builder.load(bits, this.addressOf(member), align, volatile);
      const stored = value.type === bits ? value : builder.cast("bitcast", value, bits);
      return builder.binary("or", differs, builder.compare("ne", held, stored));
    }, boolConst(false));
  }
}
