/**
 * Replaces each variable or component that is written once by its value, as the front end of
 * OpenCL C does. Unoptimized modules keep even parameters in memory. The inliner would not see
 * through that to an image's format or a sampler, and an id that is only stored would seem used.
 *
 * Needs:  a verified function with no unreachable block.
 * Leaves: the same, and the variables' allocas for dead-code removal.
 */
import { type DominatorTree, dominatorTree } from "../analysis/dominators.js";
import { type AllocaUses, findAllocaUses } from "../analysis/private-slices.js";
import { type Access, type Alloca, type Func, replaceValues, type Value } from "../ir/ir.js";

/** The accesses to each component, in order. There are none unless all are to equal, whole parts. */
function byComponent({ size }: Alloca, { escapes, indexed, fixed }: AllocaUses): Access[][] {
  if (escapes || indexed.length > 0) return [];
  const components = new Map<number, Access[]>();
  for (const { access, start, end } of fixed) {
    const step = fixed[0].end - fixed[0].start;
    const isPart = end - start === step && start % step === 0 && start % access.align === 0;
    if (!isPart || start < 0 || end > size) return [];
    if (!components.has(start)) components.set(start, []);
    components.get(start)?.push(access);
  }
  return [...components.values()];
}

function isWrittenOnce([store, ...others]: Access[], tree: DominatorTree): boolean {
  const readsIt = ({ op, type, block }: Access): boolean =>
    op === "load" && type === store.args[1].type && tree.dominates(store.block, block);
  return store.op === "store" && others.every(readsIt);
}

export function forwardVariables(fn: Func): void {
  const tree = dominatorTree(fn);
  const replacements = new Map<Value, Value>();
  const components = [...findAllocaUses(tree.order)].flatMap((each) => byComponent(...each));
  for (const accesses of components.filter((each) => isWrittenOnce(each, tree))) {
    // Nothing uses the store, so replacing it only removes it.
    for (const access of accesses) replacements.set(access, accesses[0].args[1]);
  }
  replaceValues(fn, replacements);
}
