/**
 * Finds the object that each pointer was derived from, through offsets, casts, selects and phis.
 * An access must stay inside that object, whatever else lies at its address.
 *
 * Needs: a function as `expandKernel` leaves it.
 */
import { splitAddress } from "../analysis/memory.js";
import type { Func, Global, Inst, Value } from "../ir/ir.js";
import { isPointer, spaceOf } from "../ir/types.js";
import type { KernelSignature } from "../signature.js";
import { isBuiltin } from "./expand.js";
import type { MemoryObject, Use } from "./layout.js";

/** `several`: one of some objects, as the path decides. `unknown`: out of memory or an integer. */
export type Origin = MemoryObject | "several" | "unknown";

const LARGEST_GRANULE = 128;
/** Larger than any memory. */
const BOUNDLESS = 2 ** 52;

export function unused(): Use {
  return { granule: LARGEST_GRANULE, isWritten: false };
}

/** The pointers that this one is computed from. */
export function sourcesOf(value: Value): Value[] {
  if (value.op === "phi") return value.args;
  if (value.op === "select") return value.args.slice(1);
  if (value.op === "ptradd" || value.op === "spacecast") return [value.args[0]];
  if (value.op !== "bitcast") return [];
  const [operand] = value.args;
  const source = operand.op === "bitcast" && !isPointer(operand.type) ? operand.args[0] : operand;
  return isPointer(source.type) ? [source] : [];
}

export class Origins {
  readonly objects: MemoryObject[] = [];
  /** What null and unset pointers point to. */
  readonly nothing = this.add({});
  /** The memory of the compiler and its library, which is never checked. */
  readonly trusted = this.add({ size: BOUNDLESS });
  /** The values that point to an object's start, or for a buffer are its argument. */
  readonly roots = new Map<Value, MemoryObject>();
  private readonly arguments = new Map<number, MemoryObject>();
  private readonly derived = new Map<Value, Origin>();

  constructor(
    fn: Func,
    private readonly signature: KernelSignature,
    programOffsets: ReadonlyMap<Global, number>,
  ) {
    for (const [argument, parameter] of signature.args.entries()) {
      const { kind, name, offset } = parameter;
      if (kind === "value" || kind === "sampler" || kind === "queue") continue;
      if (kind === "pipe") {
        this.arguments.set(offset, this.trusted);
        continue;
      }
      const space = kind === "buffer" ? parameter.space : kind === "local" ? kind : "global";
      this.arguments.set(offset, this.add({ name, space, argument }));
    }
    for (const [global, programOffset] of programOffsets) this.addVariable(global, programOffset);
    const insts = fn.blocks.flatMap((block) => block.insts);
    for (const inst of insts) this.findRoots(inst);
    const pointers = insts.filter(({ op, type }) => isPointer(type) && op !== "launch");
    this.propagate(pointers.filter((pointer) => !this.roots.has(pointer)));
  }

  of(pointer: Value): Origin {
    if (pointer.op === "const") return pointer.bits === 0n ? this.nothing : "unknown";
    if (pointer.op === "launch") return this.trusted;
    return this.roots.get(pointer) ?? this.derived.get(pointer) ?? this.nothing;
  }

  /** The argument whose bytes in the block start at this address. */
  argumentAt(address: Value): MemoryObject | undefined {
    const { base, offset } = splitAddress(address);
    const isInBlock = base.op === "launch" && base.value === "arguments";
    return isInBlock ? this.arguments.get(offset) : undefined;
  }

  private add(facts: Omit<MemoryObject, "index" | "use">): MemoryObject {
    const object = { ...facts, index: this.objects.length, use: unused() };
    this.objects.push(object);
    return object;
  }

  private addVariable(global: Global, programOffset?: number): void {
    const { name, size, type } = global;
    const facts = { name, size, space: spaceOf(type), programOffset };
    this.roots.set(global, isBuiltin(global) ? this.trusted : this.add(facts));
  }

  private findRoots(inst: Inst): void {
    for (const arg of inst.args) {
      if (arg.op === "global" && !this.roots.has(arg)) this.addVariable(arg);
    }
    if (inst.op === "alloca") {
      this.roots.set(inst, this.add({ name: inst.name, space: "private", size: inst.size }));
      return;
    }
    // A builtin that is still a call was given none of the program's memory.
    if (inst.op === "call" && isPointer(inst.type)) this.roots.set(inst, this.trusted);
    const [first, second] = inst.args;
    const isLocalArgument =
      inst.op === "ptradd" && first.op === "launch" && first.value === "local_arguments";
    const load = isLocalArgument ? second : inst;
    if (load.op !== "load" || !isPointer(inst.type)) return;
    const object = this.argumentAt(load.args[0]);
    const kind =
      object?.argument === undefined ? undefined : this.signature.args[object.argument].kind;
    if (object && kind !== "image") this.roots.set(inst, object);
  }

  private propagate(pointers: Inst[]): void {
    for (let changed = true; changed; ) {
      changed = false;
      for (const pointer of pointers) {
        const origins = sourcesOf(pointer).map((source) => this.of(source));
        const origin = origins.length > 0 ? origins.reduce((a, b) => this.join(a, b)) : "unknown";
        changed ||= origin !== this.of(pointer);
        this.derived.set(pointer, origin);
      }
    }
  }

  private join(a: Origin, b: Origin): Origin {
    if (a === b || b === this.nothing) return a;
    if (a === this.nothing) return b;
    return a === "unknown" || b === "unknown" ? "unknown" : "several";
  }
}
