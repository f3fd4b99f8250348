/**
 * Numbers a function's locals, so that those which are never live together share an index. Engines
 * limit their count, and copy the state of all of them at each branch while compiling.
 *
 * Needs: every local assigned before it is read, on every path that can be taken. One that is live
 *        around a loop is then first mentioned before that loop.
 */
import type { Local, WasmFunction } from "./code.js";
import type { ValueType } from "./opcodes.js";

interface Span {
  start: number;
  end: number;
}

interface Lifetime extends Span {
  /** The last loop that it must outlast. */
  loop: Span | undefined;
}

/** In the order of their starts. */
function findLifetimes(fn: WasmFunction): Map<Local, Lifetime> {
  const lifetimes = new Map<Local, Lifetime>();
  const constructs: (Span | undefined)[] = [];
  const loops: Span[] = [];
  const mention = (local: Local | undefined, position: number): void => {
    if (!local || local.index >= 0) return;
    const lifetime = lifetimes.get(local);
    if (!lifetime) {
      lifetimes.set(local, { start: position, end: position, loop: undefined });
      return;
    }
    lifetime.end = position;
    for (let depth = loops.length - 1; depth >= 0 && loops[depth].start > lifetime.start; depth--) {
      lifetime.loop = loops[depth];
    }
  };
  fn.instructions.forEach(({ op, immediates, tee }, position) => {
    if (op.name === "loop") {
      loops.push({ start: position, end: position });
      constructs.push(loops.at(-1));
    } else if (op.name === "block" || op.name === "if") {
      constructs.push(undefined);
    } else if (op.name === "end" && constructs.pop()) {
      (loops.pop() as Span).end = position;
    }
    mention(immediates.local ?? tee, position);
  });
  for (const lifetime of lifetimes.values()) {
    lifetime.end = Math.max(lifetime.end, lifetime.loop?.end ?? 0);
  }
  return lifetimes;
}

/** Gives the types of the locals after the parameters. */
export function allocateLocals(fn: WasmFunction): ValueType[] {
  for (const [index, param] of fn.params.entries()) param.index = index;
  const lifetimes = [...findLifetimes(fn)];
  const byEnd = lifetimes.toSorted(([, a], [, b]) => a.end - b.end);
  const free: Record<ValueType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  const types: ValueType[] = [];
  let ended = 0;
  for (const [local, { start }] of lifetimes) {
    for (; byEnd[ended][1].end < start; ended++) {
      const [{ type, index }] = byEnd[ended];
      free[type].push(index);
    }
    local.index = free[local.type].pop() ?? fn.params.length + types.push(local.type) - 1;
  }
  return types;
}
