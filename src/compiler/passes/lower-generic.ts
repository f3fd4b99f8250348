/**
 * Ends the generic address space, so that no back end has to know of it. An access whose space is
 * known only at run time tests the pointer's tag, and branches to an access of each possible space.
 *
 * Local and private memory last no longer than the launch. So a pointer that is read from memory
 * can point there only if this kernel lets such a pointer out, and most often it is plain global.
 *
 * Needs:  the whole kernel, inlined and simplified.
 * Leaves: no `spacecast`, and no access through a generic pointer. Loops need `canonicalizeLoops`.
 */
import {
  hasGenericPointers,
  isDerived,
  isGeneric,
  membersOf,
  PointerSpaces,
  type Spaces,
  spaceSet,
} from "../analysis/address-spaces.js";
import { rootObject } from "../analysis/memory.js";
import { Builder } from "../ir/builder.js";
import { intConst } from "../ir/constants.js";
import { genericTags, TAG_SHIFT } from "../ir/generic.js";
import {
  type Block,
  type Func,
  type Inst,
  replaceValues,
  successors,
  type Value,
} from "../ir/ir.js";
import type { PointerType, Type } from "../ir/types.js";
import { appendCopy, renameSource } from "./edit.js";
import { inferSpaces, isMemoryAccess } from "./infer-spaces.js";
import { removeDeadCode } from "./remove-dead-code.js";

const GLOBAL = spaceSet("ptr.global");

export function lowerGenericPointers(fn: Func): boolean {
  if (!hasGenericPointers(fn)) return false;
  const unknown = GLOBAL | escapingSpaces(fn);
  if (inferSpaces(fn, unknown)) removeDeadCode(fn);
  const spaces = new PointerSpaces(fn, unknown);
  const replacements = new Map<Value, Value>();
  for (const block of [...fn.blocks]) {
    const builder = new Builder(fn, block);
    for (const inst of block.insts.splice(0)) {
      builder.position = inst.position;
      const lowered = lower(builder, inst, spaces);
      if (lowered) replacements.set(inst, lowered);
      else builder.block.insts.push(Object.assign(inst, { block: builder.block }));
    }
    for (const target of successors(builder.block)) renameSource(target, block, builder.block);
  }
  replaceValues(fn, replacements);
  return true;
}

/** The spaces of the generic pointers that are stored, or turned into integers. */
function escapingSpaces(fn: Func): Spaces {
  const spaces = new PointerSpaces(fn, GLOBAL);
  let escaping = 0;
  for (const inst of fn.blocks.flatMap(({ insts }) => insts)) {
    if (isDerived(inst) || inst.op === "spacecast" || inst.type === "i1") continue;
    const values = isMemoryAccess(inst) ? inst.args.slice(1) : inst.args;
    for (const pointer of values.filter(isGeneric)) escaping |= spaces.of(pointer);
  }
  return escaping;
}

function lower(builder: Builder, inst: Inst, spaces: PointerSpaces): Value | undefined {
  const [pointer] = inst.args;
  if (inst.op === "spacecast") {
    if (isGeneric(inst)) return tagged(builder, pointer);
    const isInside = pointsInto(builder, pointer, inst.type);
    return builder.select(isInside, flipTag(builder, pointer, inst.type), intConst(inst.type, 0));
  }
  if (!isMemoryAccess(inst) || !isGeneric(pointer)) return undefined;
  // The language has no atomics in private memory, and nor has a GPU.
  const ruledOut = inst.op === "atomic" ? spaceSet("ptr.private") : 0;
  return dispatch(builder, inst, membersOf(spaces.of(pointer) & ~ruledOut || GLOBAL));
}

/** Converts to `type`, putting the named space's tag on or taking it off. */
function flipTag(builder: Builder, pointer: Value, type: Type): Value {
  const tag = genericTags[type] ?? genericTags[pointer.type];
  if (tag === undefined) return builder.cast("bitcast", pointer, type);
  const bits = builder.cast("bitcast", pointer, "i64");
  const flipped = builder.binary("xor", bits, intConst("i64", tag << TAG_SHIFT));
  return builder.cast("bitcast", flipped, type);
}

function tagged(builder: Builder, pointer: Value): Value {
  const generic = flipTag(builder, pointer, "ptr.generic");
  const isVariable = ["alloca", "global"].includes(rootObject(pointer).op);
  if (isVariable || pointer.type === "ptr.global") return generic;
  const isNull = builder.compare("eq", pointer, intConst(pointer.type, 0));
  return builder.select(isNull, intConst("ptr.generic", 0), generic);
}

function pointsInto(builder: Builder, pointer: Value, type: Type): Value {
  const bits = builder.cast("bitcast", pointer, "i64");
  const top = builder.binary("lshr", bits, intConst("i64", TAG_SHIFT));
  const tag = genericTags[type];
  if (tag !== undefined) return builder.compare("eq", top, intConst("i64", tag));
  const [first, second] = Object.values(genericTags).map((other) =>
    builder.compare("ne", top, intConst("i64", other)),
  );
  return builder.binary("and", first, second);
}

/** Leaves the builder in the block where the ways meet. */
function dispatch(builder: Builder, access: Inst, candidates: PointerType[]): Value {
  const join = builder.newBlock();
  const results: Value[] = [];
  const sources: Block[] = [];
  const addWay = (type: PointerType): void => {
    results.push(accessIn(builder, access, type));
    sources.push(builder.block);
    builder.jump(join);
  };
  const [fallback, ...tested] = candidates;
  for (const type of tested) {
    const [inside, elsewhere] = [builder.newBlock(), builder.newBlock()];
    builder.branch(pointsInto(builder, access.args[0], type), inside, elsewhere);
    builder.block = inside;
    addWay(type);
    builder.block = elsewhere;
  }
  addWay(fallback);
  builder.block = join;
  return access.type === "void" ? results[0] : builder.phi(access.type, results, sources);
}

function accessIn(builder: Builder, access: Inst, type: PointerType): Value {
  const [pointer, ...operands] = access.args;
  return appendCopy(access, builder.block, [flipTag(builder, pointer, type), ...operands]);
}
