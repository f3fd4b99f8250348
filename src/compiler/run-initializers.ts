/**
 * Runs the constructors of a program's variables as it is linked, in the interpreter, and makes what
 * they leave the variables' first contents. No device then has to run anything before a first kernel.
 *
 * They run twice, with the variables at different addresses. What moves along is a pointer.
 */
import type { Log } from "./diagnostics.js";
import type { Global, Kernel, Module } from "./ir/ir.js";
import { BLOCK_SHIFT, KernelFault, Memory } from "./ir/memory.js";
import { workItemQueries } from "./ir/ops.js";
import { type Coordinates, type GroupState, WorkItem } from "./ir/work-item.js";

const MAX_STEPS = 5_000_000;
const POINTER_BYTES = 8;
const BLOCK_BYTES = 1n << BLOCK_SHIFT;
/** The lowest byte of a pointer that changes when it moves by one block. */
const MOVING_BYTE = Number(BLOCK_SHIFT / 8n);

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function loneWorkItem(): Coordinates {
  const answer = (query: string): number[] => Array(3).fill(/size|num/.test(query) ? 1 : 0);
  return Object.fromEntries(workItemQueries.map((query) => [query, answer(query)])) as Coordinates;
}

/** Gives the bytes of each variable. That of index `i` lies in block `i + 1 + skipped`. */
function run(module: Module, initializers: Kernel[], skipped: number): Uint8Array[] {
  const memory = new Memory();
  for (let i = 0; i < skipped; i++) memory.map("nothing", new Uint8Array());
  const contents = module.globals.map(({ data, size }) =>
    data ? new Uint8Array(data) : new Uint8Array(size),
  );
  const addresses = new Map(
    module.globals.map((global, i) => [global, memory.map(global.name, contents[i])]),
  );
  for (const [i, { relocations }] of module.globals.entries()) {
    for (const { offset, target, addend } of relocations) {
      const address = (addresses.get(target) as bigint) + BigInt(addend);
      viewOf(contents[i]).setBigUint64(offset, address, true);
    }
  }
  let steps = 0;
  const group: GroupState = {
    memory,
    addresses,
    launchValues: { arguments: 0n, local_arguments: 0n, printf_buffer: 0n, work_dim: 1n },
    fusesMad: false,
    flushSubnormals: module.flushSubnormals,
    routes: new Map(),
    beforeStep(inst): void {
      if (++steps > MAX_STEPS) throw new KernelFault(`it takes more than ${MAX_STEPS} steps`);
      if (inst.op === "subgroup") throw new KernelFault("it has no sub-group");
      if (inst.op === "launch" && inst.value === "printf_buffer")
        throw new KernelFault("it cannot print");
    },
  };
  for (const { entry } of initializers) {
    const item = new WorkItem(entry, group, loneWorkItem());
    while (item.resume().length > 0);
  }
  return contents;
}

function findPointers(
  global: Global,
  globals: Global[],
  first: Uint8Array,
  second: Uint8Array,
): Global["relocations"] {
  const relocations: Global["relocations"] = [];
  for (let at = 0; at < first.length; at++) {
    if (first[at] === second[at]) continue;
    const offset = at - MOVING_BYTE;
    const fits = offset >= 0 && offset + POINTER_BYTES <= first.length;
    const [address, moved] = [first, second].map((bytes) =>
      fits ? viewOf(bytes).getBigUint64(offset, true) : 0n,
    );
    if (moved - address !== BLOCK_BYTES) {
      throw new KernelFault(`it computes a part of '${global.name}' from an address`);
    }
    const block = (address + BLOCK_BYTES / 2n) >> BLOCK_SHIFT;
    const target: Global | undefined = globals[Number(block) - 1];
    // A pointer to the constructor's own variables dangles, and is left as bits.
    if (target && target.type !== "ptr.local") {
      relocations.push({ offset, target, addend: Number(address - (block << BLOCK_SHIFT)) });
    }
    at = offset + POINTER_BYTES - 1;
  }
  return relocations;
}

/** Changes the module's variables. Gives false after logging an error. */
export function runInitializers(module: Module, initializers: Kernel[], log: Log): boolean {
  try {
    const [first, second] = [0, 1].map((skipped) => run(module, initializers, skipped));
    for (const [i, global] of module.globals.entries()) {
      if (global.type !== "ptr.global") continue;
      global.relocations = findPointers(global, module.globals, first[i], second[i]);
      global.data = first[i];
    }
    return true;
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
    const reason = error.message.replace(/^work-item \([\d,]+\)/, "");
    log.error(
      undefined,
      `a program-scope constructor fails${reason === error.message ? ": " : ""}${reason}`,
    );
    return false;
  }
}
