/**
 * Computes, beside each pointer, its object and its offset there. An offset is a sum of indices and
 * no difference of addresses, so private arrays can still end in registers, and checks can fold.
 *
 * A pointer of unknown origin may rest outside its object between uses. So it is placed only at an
 * access, in whichever object holds that address.
 *
 * Needs: blocks in reverse postorder.
 */
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { type Func, type Global, type Inst, type Phi, phis, type Value } from "../ir/ir.js";
import { isPointer } from "../ir/types.js";
import { addInput } from "../passes/edit.js";
import { type MemoryObject, NULL_OFFSET } from "./layout.js";
import { type Origins, sourcesOf } from "./origins.js";
import { callCheck } from "./support.js";

export interface Place {
  /** An `i32`: the row in the table of objects. */
  object: Value;
  offset: Value;
}

const ZERO = intConst("i64", 0);

function rowOf({ index }: MemoryObject): Value {
  return intConst("i32", index);
}

function sum(builder: Builder, a: Value, b: Value): Value {
  const isKnown = a.op === "const" && b.op === "const";
  return isKnown ? intConst("i64", a.bits + b.bits) : builder.binary("add", a, b);
}

export class Places {
  private readonly known = new Map<Value, Place>();
  /** The objects whose addresses may be in memory or in an integer. */
  private readonly exposed = new Set<MemoryObject | "several" | "unknown">();

  constructor(
    fn: Func,
    private readonly origins: Origins,
    private readonly item: Value,
    private readonly firstVariable: Global | undefined,
  ) {
    const joins: Phi[] = [];
    for (const block of fn.blocks) {
      const builder = new Builder(fn, block);
      joins.push(...phis(block).filter((phi) => this.isFollowed(phi)));
      for (const inst of block.insts.splice(0)) {
        block.insts.push(inst);
        this.noteExposure(inst);
        if (this.isFollowed(inst)) this.known.set(inst, this.follow(builder, inst));
      }
    }
    for (const phi of joins) this.completePhi(phi);
  }

  at(builder: Builder, pointer: Value): Place {
    return this.origins.of(pointer) === "unknown"
      ? this.search(builder, pointer)
      : this.of(pointer);
  }

  private isFollowed(inst: Inst): boolean {
    return isPointer(inst.type) && this.origins.of(inst) !== "unknown";
  }

  private noteExposure({ op, type, args }: Inst): void {
    const value = op === "store" ? args[1] : op === "bitcast" && type === "i64" && args[0];
    if (value && isPointer(value.type)) this.exposed.add(this.origins.of(value));
    // A pointer that meets one of unknown origin is itself searched for.
    if ((op === "phi" || op === "select") && isPointer(type)) {
      const origins = args.filter((arg) => arg.type === type).map((arg) => this.origins.of(arg));
      if (origins.includes("unknown")) for (const origin of origins) this.exposed.add(origin);
    }
  }

  private of(pointer: Value): Place {
    const known = this.known.get(pointer);
    if (known) return known;
    const object = this.origins.of(pointer) as MemoryObject;
    const isNull = object === this.origins.nothing;
    return { object: rowOf(object), offset: isNull ? intConst("i64", NULL_OFFSET) : ZERO };
  }

  private follow(builder: Builder, inst: Inst): Place {
    const origin = this.origins.of(inst) as MemoryObject | "several";
    const choose = (make: (part: keyof Place) => Value): Place => ({
      object: origin === "several" ? make("object") : rowOf(origin),
      offset: make("offset"),
    });
    if (inst.op === "phi") {
      return choose((part) => builder.phi(part === "object" ? "i32" : "i64", [], []));
    }
    if (inst.op === "load") {
      // A shared pointer may be given that points into the middle of its allocation.
      const address = builder.cast("bitcast", inst, "i64");
      const object = rowOf(origin as MemoryObject);
      return { object, offset: callCheck(builder, "offset_in", this.item, object, address, 0) };
    }
    if (inst.op === "launch" || this.origins.roots.has(inst)) return this.of(inst);
    const [first, second] = sourcesOf(inst).map((source) => this.of(source));
    if (inst.op === "select") {
      return choose((part) => builder.select(inst.args[0], first[part], second[part]));
    }
    if (inst.op === "ptradd") return { ...first, offset: sum(builder, first.offset, inst.args[1]) };
    if (inst.op !== "spacecast" || inst.type === "ptr.generic") return first;
    const isNull = builder.compare("eq", inst, intConst(inst.type, 0));
    return { ...first, offset: builder.select(isNull, intConst("i64", NULL_OFFSET), first.offset) };
  }

  private completePhi(phi: Phi): void {
    const { object, offset } = this.of(phi);
    phi.from.forEach((from, index) => {
      const input = this.of(phi.args[index]);
      if (object.op === "phi") addInput(object, input.object, from);
      addInput(offset as Phi, input.offset, from);
    });
  }

  private search(builder: Builder, pointer: Value): Place {
    const address = builder.cast("bitcast", pointer, "i64");
    let place: Place = { object: rowOf(this.origins.nothing), offset: address };
    if (pointer.type !== "ptr.local" && pointer.type !== "ptr.private") {
      const data = this.firstVariable ? builder.cast("bitcast", this.firstVariable, "i64") : 0;
      const object = callCheck(builder, "find_object", this.item, address, data);
      place = { object, offset: callCheck(builder, "offset_in", this.item, object, address, data) };
    }
    // The host does not know where local and private objects are, so each is tried in turn.
    for (const [root, object] of this.origins.roots) {
      if (!this.mayBeFound(object) || ![root.type, "ptr.generic"].includes(pointer.type)) continue;
      const start =
        root.type === pointer.type ? root : builder.cast("spacecast", root, pointer.type);
      const offset = builder.binary("sub", address, builder.cast("bitcast", start, "i64"));
      const size = callCheck(builder, "size_of", this.item, object.index);
      const isInside = builder.compare("ult", offset, size);
      place = {
        object: builder.select(isInside, rowOf(object), place.object),
        offset: builder.select(isInside, offset, place.offset),
      };
    }
    return place;
  }

  private mayBeFound(object: MemoryObject): boolean {
    const isUnlisted = object.space === "local" || object.space === "private";
    return isUnlisted && (this.exposed.has(object) || this.exposed.has("several"));
  }
}
