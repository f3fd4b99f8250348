/**
 * Inlines every call, because the vectorizer and the back ends see one function per kernel.
 *
 * Needs:  no recursion, and a body for every callee.
 * Leaves: its input unchanged, and a new function as `flatten` describes it.
 */
import type { Call, Func } from "../ir/ir.js";
import { CompileLimitError, MAX_INLINED_INSTRUCTIONS } from "../limits.js";
import { type FlattenSettings, flatten } from "./flatten.js";

/** With fewer instructions in its further copies, tidying a function costs more than it saves. */
const MIN_REPEATED_INSTRUCTIONS = 100;

/**
 * `tidy` gets a private copy, without calls, of each function that is worth it by being called
 * from several places. What it removes there need not be removed from every inlined copy.
 */
export function inlineCalls(
  entry: Func,
  tidy: (fn: Func) => void,
  knownLoad?: FlattenSettings["knownLoad"],
  substitute?: (callee: Func) => Func | undefined,
): Func {
  const { sizes, callSites } = surveyCalls(entry);
  const bodies = new Map<Func, Func>();
  for (const [fn, size] of sizes) {
    const other = substitute?.(fn);
    if (other) {
      bodies.set(fn, other);
      continue;
    }
    if (size * ((callSites.get(fn) ?? 0) - 1) < MIN_REPEATED_INSTRUCTIONS) continue;
    // It may be given an image, and then most of it is dead at each call.
    if (knownLoad && fn.params.some(({ type }) => type === "ptr.constant")) continue;
    const body = flatten(fn, { bodies });
    tidy(body);
    bodies.set(fn, body);
  }
  return flatten(entry, { bodies, knownLoad });
}

function callsIn(fn: Func): Call[] {
  return fn.blocks.flatMap((block) => block.insts.filter((inst) => inst.op === "call"));
}

interface Survey {
  /** With calls inlined. Callees come before their callers. */
  sizes: Map<Func, number>;
  callSites: Map<Func, number>;
}

/** Walks the call graph, and refuses a kernel that would be too large before anything is copied. */
export function surveyCalls(entry: Func): Survey {
  const sizes = new Map<Func, number>();
  const callSites = new Map<Func, number>();
  const stack = [{ fn: entry, calls: callsIn(entry), visited: 0 }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.visited < top.calls.length) {
      const { callee } = top.calls[top.visited++];
      if (!callSites.has(callee)) stack.push({ fn: callee, calls: callsIn(callee), visited: 0 });
      callSites.set(callee, (callSites.get(callee) ?? 0) + 1);
      continue;
    }
    let size = 0;
    for (const block of top.fn.blocks) size += block.insts.length;
    for (const { callee } of top.calls) size += sizes.get(callee) as number;
    if (size > MAX_INLINED_INSTRUCTIONS) {
      throw new CompileLimitError(
        `kernel '${entry.name}' is too large: with its calls inlined it has more than ` +
          `${MAX_INLINED_INSTRUCTIONS} instructions`,
      );
    }
    sizes.set(top.fn, size);
    stack.pop();
  }
  return { sizes, callSites };
}
