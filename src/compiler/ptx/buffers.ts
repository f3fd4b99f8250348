/** Which of a kernel's buffers each pointer comes from, and what follows for its accesses. */
import { splitAddress } from "../analysis/memory.js";
import { imageDescriptor } from "../image-layout.js";
import type { Func, Inst, Value } from "../ir/ir.js";
import { isPointer } from "../ir/types.js";
import type { KernelSignature } from "../signature.js";

/** The place in the argument block that a value is loaded from, if it is a known one. */
export function argumentOffset(value: Value): number | undefined {
  if (value.op !== "load") return undefined;
  const { base, offset } = splitAddress(value.args[0]);
  return base.op === "launch" && base.value === "arguments" ? offset : undefined;
}

/** A set of memories, as bits. The arguments' bits come after the one for all other memory. */
type Origins = bigint;
const OTHER_MEMORY = 1n;
const ANY_MEMORY = -1n;

function argumentOrigins({ args }: KernelSignature): Map<number | undefined, Origins> {
  const origins = new Map<number | undefined, Origins>();
  for (const [index, { kind, offset }] of args.entries()) {
    if (kind === "buffer") origins.set(offset, 2n << BigInt(index));
    if (kind === "image") origins.set(offset + imageDescriptor.data, 2n << BigInt(index));
  }
  return origins;
}

function pointerInputs(inst: Inst): Value[] | undefined {
  if (inst.op === "ptradd" || inst.op === "bitcast") return [inst.args[0]];
  if (inst.op === "select") return inst.args.slice(1);
  return inst.op === "phi" ? inst.args : undefined;
}

function traceOrigins(insts: Inst[], signature: KernelSignature): (pointer: Value) => Origins {
  const fromArguments = argumentOrigins(signature);
  const derived = insts.filter((inst) => isPointer(inst.type) && pointerInputs(inst));
  const known = new Map<Value, Origins>(derived.map((inst) => [inst, 0n]));
  const originsOf = (value: Value): Origins => {
    if (value.op === "global" || value.op === "launch") return OTHER_MEMORY;
    if (value.op === "undef" || (value.op === "const" && value.bits === 0n)) return 0n;
    return known.get(value) ?? fromArguments.get(argumentOffset(value)) ?? ANY_MEMORY;
  };
  for (let changed = true; changed; ) {
    changed = false;
    for (const inst of derived) {
      const inputs = pointerInputs(inst) as Value[];
      const origins = inputs.reduce((all, input) => all | originsOf(input), 0n);
      changed ||= origins !== known.get(inst);
      known.set(inst, origins);
    }
  }
  // An address that is counted from null could lie anywhere.
  return (pointer) => originsOf(pointer) || ANY_MEMORY;
}

/**
 * The loads of global memory that nothing writes during the launch. They may use the cache that is
 * not coherent, and the assembler may move them past stores.
 */
export function readOnlyLoads(
  fn: Func,
  signature: KernelSignature,
  distinctBuffers: boolean,
): Set<Inst> {
  if (!distinctBuffers) return new Set();
  const insts = fn.blocks.flatMap((block) => block.insts);
  const originsOf = traceOrigins(insts, signature);
  const accesses = insts.filter((inst) => inst.args[0]?.type === "ptr.global");
  const written = accesses
    .filter(({ op }) => op === "store" || op === "atomic")
    .reduce((all, { args }) => all | originsOf(args[0]), 0n);
  return new Set(
    accesses.filter(
      (inst) => inst.op === "load" && !inst.volatile && (originsOf(inst.args[0]) & written) === 0n,
    ),
  );
}
