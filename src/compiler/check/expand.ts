/**
 * Gives a kernel as one function in which every access that its author wrote is still there: nothing
 * is folded, merged or removed. Builtins that touch none of the program's memory stay calls, so their
 * insides are never checked.
 *
 * Needs:  no recursion.
 * Leaves: its input unchanged. A `barrier` has its flags as an operand, unless a builtin made it.
 *         Variables whose accesses are plainly right are values, so pointers can be followed.
 *         Control flow is reducible, and blocks are in reverse postorder.
 */
import type { AllocaUses } from "../analysis/private-slices.js";
import { Builder } from "../ir/builder.js";
import type { Alloca, Func } from "../ir/ir.js";
import { divisionOps } from "../ir/ops.js";
import { bitWidth, intType, isPointer } from "../ir/types.js";
import { reachableInsts } from "../kernel-facts.js";
import { pruneBlocks } from "../passes/edit.js";
import { flatten } from "../passes/flatten.js";
import { surveyCalls } from "../passes/inline.js";
import { makeReducible } from "../passes/make-reducible.js";
import { promoteVariables } from "../passes/promote.js";
import { imageCallOf } from "./image-calls.js";
import { readsPacket, withPaddingMarks } from "./packet-reads.js";

/** Each round frees the variables whose addresses were kept in those of the round before. */
const MAX_PROMOTION_ROUNDS = 8;

export function isBuiltin({ name }: { name: string }): boolean {
  return name.endsWith(".builtin");
}

function staysCall(callee: Func): boolean {
  if (!isBuiltin(callee)) return false;
  if (imageCallOf(callee)) return true;
  // A vector is returned through a first, private pointer.
  const takesMemory = callee.params.some(
    ({ type }, index) => isPointer(type) && (index > 0 || type !== "ptr.private"),
  );
  if (takesMemory) return false;
  return ![...reachableInsts(callee)].some(([{ op }]) => op === "barrier" || op === "fence");
}

function withBarrierFlags(builtin: Func): Func {
  const body = flatten(builtin, { bodies: new Map() });
  for (const [inst] of reachableInsts(body)) {
    if (inst.op === "barrier") inst.args = [body.params[0]];
  }
  return body;
}

/** The library's atomic store is a volatile one, which could not be told from the program's own. */
function withExchange(builtin: Func): Func {
  const body = flatten(builtin, { bodies: new Map() });
  for (const block of body.blocks) {
    const builder = new Builder(body, block);
    for (const inst of block.insts.splice(0)) {
      if (inst.op === "store" && inst.volatile) {
        const [address, value] = inst.args;
        const bits = intType(bitWidth(value.type));
        const operand = value.type === bits ? value : builder.cast("bitcast", value, bits);
        builder.atomic("xchg", address, [operand]);
      } else {
        block.insts.push(inst);
      }
    }
  }
  return body;
}

function isPlainlyRight({ size }: Alloca, { fixed, indexed }: AllocaUses): boolean {
  return (
    indexed.length === 0 &&
    fixed.every(({ access, start, end }) => start >= 0 && end <= size && start % access.align === 0)
  );
}

export interface Expansion {
  fn: Func;
  hasSubGroupBarriers: boolean;
}

export function expandKernel(entry: Func): Expansion {
  const callees = [...surveyCalls(entry).sizes.keys()];
  const bodies = new Map<Func, Func>();
  for (const callee of callees.filter(isBuiltin)) {
    if (/^__(scoped_)?barrier\./.test(callee.name)) bodies.set(callee, withBarrierFlags(callee));
    if (callee.name.startsWith("__atomic_store__scoped")) bodies.set(callee, withExchange(callee));
    if (readsPacket(callee)) bodies.set(callee, withPaddingMarks(callee));
  }
  const kept = new Set(callees.filter(staysCall));
  const fn = flatten(entry, {
    bodies,
    keeps: (inst) => (inst.op === "call" ? kept.has(inst.callee) : divisionOps.has(inst.op)),
  });
  makeReducible(fn);
  pruneBlocks(fn);
  for (let round = 0; round < MAX_PROMOTION_ROUNDS; round++) {
    if (!promoteVariables(fn, isPlainlyRight)) break;
  }
  const hasSubGroupBarriers = callees.some(({ name }) =>
    name.endsWith("sub_group_barrier.builtin"),
  );
  return { fn, hasSubGroupBarriers };
}
