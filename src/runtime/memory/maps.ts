/**
 * Mapping and unmapping. A mapping is the storage itself, so nothing is copied, unless the storage
 * only caches the host's memory: then a map brings the host up to date, and an unmap the cache.
 */
import type { HostMemory } from "../../devices/device.js";
import { askDevice, checkFlags, invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { NO_WORK, type Order, type Work } from "../queue/command.js";
import type { Queue } from "../queue/queue.js";
import { sliceHost, span } from "./box.js";
import { checkHostAccess } from "./flags.js";
import type { MappedRegion, MemObject } from "./mem-object.js";
import type { Area } from "./transfers.js";

const WRITES = cl.CL_MAP_WRITE | cl.CL_MAP_WRITE_INVALIDATE_REGION;

function checkMapFlags(mem: MemObject, flags: number): void {
  checkFlags(flags, cl.CL_MAP_READ | WRITES, "map flags");
  if (flags & cl.CL_MAP_WRITE_INVALIDATE_REGION && flags !== cl.CL_MAP_WRITE_INVALIDATE_REGION) {
    throw invalidValue("CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE");
  }
  if (flags & cl.CL_MAP_READ) checkHostAccess(mem.flags, "read");
  if (flags & WRITES) checkHostAccess(mem.flags, "write");
}

function hostMemoryOf({ device, context }: Queue, { mem, place, box }: Area): HostMemory {
  const byteLength = span(place, box);
  if (mem.backing.host) return sliceHost(mem.backing.host, place.offset, byteLength);
  if (!device.description.sharesHostMemory) {
    throw new ClError(cl.CL_MAP_FAILURE, "the host cannot reach this device's memory");
  }
  const { memory, offset } = mem.regionOn(device, place);
  if (!context.platform.environment.mapsToAddresses) {
    return askDevice(() => memory.view(offset, byteLength));
  }
  return { address: memory.address + BigInt(offset), byteLength };
}

/** Gives the mapping, which is valid once the order has been carried out. */
export function map(
  queue: Queue,
  type: number,
  area: Area,
  flags: number,
): { memory: HostMemory; order: Order } {
  const { mem, place, box } = area;
  if (box[0] === 0) throw invalidValue("the region to map has no bytes");
  checkMapFlags(mem, flags);
  const memory = hostMemoryOf(queue, area);
  mem.mappings.push({ memory, place, box, isWritable: flags !== cl.CL_MAP_READ });
  let work: Work = NO_WORK;
  if (mem.backing.storage.cachesHost && flags !== cl.CL_MAP_WRITE_INVALIDATE_REGION) {
    const to = { ...place, memory, offset: 0 };
    work = { kind: "read", from: mem.regionOn(queue.device, place), to, box };
  }
  return { memory, order: { type, work, uses: [mem] } };
}

function isSameStart(a: HostMemory, b: HostMemory): boolean {
  if (a instanceof Uint8Array || b instanceof Uint8Array) return a === b;
  return a.address === b.address;
}

function takeMapping({ mappings }: MemObject, mapped: HostMemory | null): MappedRegion {
  const index = mappings.findIndex(({ memory }) => mapped !== null && isSameStart(memory, mapped));
  if (index < 0) throw invalidValue("this pointer is not a live mapping of this memory object");
  return mappings.splice(index, 1)[0];
}

export function unmap(queue: Queue, mem: MemObject, mapped: HostMemory | null): Order {
  queue.context.checkOwns(mem, "memory object");
  const { memory, place, box, isWritable } = takeMapping(mem, mapped);
  let work: Work = NO_WORK;
  if (mem.backing.storage.cachesHost && isWritable) {
    const from = { ...place, memory, offset: 0 };
    work = { kind: "write", from, to: mem.regionOn(queue.device, place), box };
  }
  return { type: cl.CL_COMMAND_UNMAP_MEM_OBJECT, work, uses: [mem] };
}
