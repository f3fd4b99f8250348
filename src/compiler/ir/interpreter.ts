/**
 * The reference interpreter, against which optimized and vectorized code is tested.
 *
 * Work-groups run one after another, and a group's sub-groups take turns from barrier to barrier,
 * with dimension 0 fastest. Memory starts as zeros. An access that is out of bounds or misaligned,
 * and a barrier that only part of a group reaches, throw a `KernelFault`.
 *
 * Needs: a linked module.
 */
import type { NdRange } from "../cpu/launch.js";
import { SUB_GROUP_WIDTH } from "../cpu/target.js";
import { kernelFacts } from "../kernel-facts.js";
import { layoutProgramData } from "../program-data.js";
import type { Global, Kernel, Module } from "./ir.js";
import type { Memory } from "./memory.js";
import { Route, runSubGroup } from "./sub-group.js";
import { type Coordinates, type GroupState, WorkItem } from "./work-item.js";

export interface InterpretedLaunch {
  /** Without a local size, groups have the kernel's required size, or else one work-item. */
  range: NdRange;
  /** Holds the buffers that the arguments point to. */
  memory: Memory;
  /** The argument block of `KernelSignature`. */
  arguments: Uint8Array;
  localArgumentBytes: number;
  /** Needed if the kernel calls `printf`. */
  printfBuffer?: Uint8Array;
  /** Whether `mad` rounds once, as on a target with FMA. */
  fusesMad: boolean;
  /** A CPU's by default. */
  subGroupWidth?: number;
}

function* pointsOf([width, height, depth]: number[]): Generator<number[]> {
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) yield [x, y, z];
    }
  }
}

function mapProgramData(module: Module, memory: Memory): Map<Global, bigint> {
  const { size, offsets, bytesAt } = layoutProgramData(module);
  const bytes = new Uint8Array(size);
  const base = memory.map("the program's variables", bytes);
  bytes.set(bytesAt(base));
  return new Map([...offsets].map(([global, offset]) => [global, base + BigInt(offset)]));
}

/** The coordinates of each group's work-items. The last group in a dimension may be smaller. */
function* groupsOf(range: NdRange, fullSize: number[]): Generator<Coordinates[]> {
  const { globalSize, globalOffset } = range;
  const groupCount = globalSize.map((size, d) => Math.ceil(size / fullSize[d]));
  for (const groupId of pointsOf(groupCount)) {
    const origin = groupId.map((id, d) => id * fullSize[d]);
    const localSize = origin.map((start, d) => Math.min(fullSize[d], globalSize[d] - start));
    yield Array.from(pointsOf(localSize), (localId) => ({
      global_id: localId.map((id, d) => globalOffset[d] + origin[d] + id),
      local_id: localId,
      group_id: groupId,
      global_size: globalSize,
      local_size: localSize,
      enqueued_local_size: fullSize,
      num_groups: groupCount,
      global_offset: globalOffset,
    }));
  }
}

function runGroup(items: WorkItem[], width: number): void {
  const subGroups = Array.from({ length: Math.ceil(items.length / width) }, (_, id) => ({
    id,
    width,
    items: items.slice(id * width, (id + 1) * width),
  }));
  for (;;) {
    const stops = subGroups.flatMap(runSubGroup);
    const waiting = stops.findIndex((stop) => stop.length > 0);
    if (waiting < 0) return;
    const barrier = stops[waiting];
    if (!stops.every((stop) => barrier.every((inst, depth) => stop[depth] === inst))) {
      throw items[waiting].fault("divergent barrier: part of the work-group does not reach it");
    }
  }
}

export function interpretKernel(module: Module, kernel: Kernel, launch: InterpretedLaunch): void {
  const { range, memory, printfBuffer, fusesMad } = launch;
  const addresses = mapProgramData(module, memory);
  const localBlocks: Uint8Array[] = [];
  const mapLocal = (name: string, size: number): bigint => {
    const bytes = new Uint8Array(size);
    localBlocks.push(bytes);
    return memory.map(name, bytes);
  };
  for (const global of module.globals) {
    if (global.type === "ptr.local") addresses.set(global, mapLocal(global.name, global.size));
  }
  const routed = kernelFacts(kernel).usesSubGroups ? [kernel.entry, ...module.funcs] : [];
  const group: GroupState = {
    memory,
    addresses,
    launchValues: {
      arguments: memory.map("the argument block", launch.arguments),
      local_arguments: mapLocal("the local arguments", launch.localArgumentBytes),
      printf_buffer: printfBuffer ? memory.map("the printf buffer", printfBuffer) : 0n,
      work_dim: BigInt(range.workDim),
    },
    fusesMad,
    flushSubnormals: module.flushSubnormals,
    routes: new Map(routed.map((fn) => [fn, new Route(fn)])),
  };
  const localSize = range.localSize ?? kernel.signature.requiredLocalSize ?? [1, 1, 1];
  for (const members of groupsOf(range, localSize)) {
    for (const bytes of localBlocks) bytes.fill(0);
    const items = members.map((coordinates) => new WorkItem(kernel.entry, group, coordinates));
    runGroup(items, launch.subGroupWidth ?? SUB_GROUP_WIDTH);
  }
}
