/**
 * Mapping and unmapping. Where it can be, a mapping is the storage's copy in the host's memory, and
 * nothing is copied. Otherwise it is the application's own memory or staging memory: then a map
 * brings that up to date, and an unmap the device.
 */
import type { HostMemory } from "../../devices/device.js";
import { askDevice, checkFlags, invalidValue } from "../checks.js";
import * as cl from "../constants.js";
import { NO_WORK, type Order, type Work } from "../queue/command.js";
import type { Queue } from "../queue/queue.js";
import { sliceHost, span } from "./box.js";
import { checkHostAccess } from "./flags.js";
import type { MappedRegion, MemObject } from "./mem-object.js";
import { type AccessMode, areaAccess } from "./migration.js";
import type { Area } from "./transfers.js";

const WRITES = cl.CL_MAP_WRITE | cl.CL_MAP_WRITE_INVALIDATE_REGION;

export function checkMapRequest({ mem, box }: Area, flags: number): void {
  if (box[0] === 0) throw invalidValue("the region to map has no bytes");
  checkFlags(flags, cl.CL_MAP_READ | WRITES, "map flags");
  if (flags & cl.CL_MAP_WRITE_INVALIDATE_REGION && flags !== cl.CL_MAP_WRITE_INVALIDATE_REGION) {
    throw invalidValue("CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE");
  }
  if (flags & cl.CL_MAP_READ) checkHostAccess(mem.flags, "read");
  if (flags & WRITES) checkHostAccess(mem.flags, "write");
}

function mapsInPlace({ context, backing: { storage } }: MemObject): boolean {
  return storage.isShared || (context.home.description.sharesHostMemory && !storage.cachesHost);
}

function hostMemoryOf({ context }: Queue, { mem, place, box }: Area): HostMemory {
  const { host, storage } = mem.backing;
  const byteLength = span(place, box);
  if (host) return sliceHost(host, place.offset, byteLength);
  const memory = mapsInPlace(mem) ? storage.on(context.home) : storage.stagingMemory();
  const offset = mem.backing.offset + place.offset;
  if (!context.platform.environment.mapsToAddresses) {
    return askDevice(() => memory.view(offset, byteLength));
  }
  return { address: memory.address + BigInt(offset), byteLength };
}

/** `mode` is absent where the command has no use for the bytes. */
function mapOrder(queue: Queue, type: number, work: Work, area: Area, mode?: AccessMode): Order {
  const { context } = queue;
  const order: Order = { type, work, uses: [area.mem] };
  if (mode && !context.hasOneMemory) {
    order.accesses = [areaAccess(mapsInPlace(area.mem) ? context.home : queue.device, area, mode)];
  }
  return order;
}

/** Gives the mapping, which is valid once the order has been carried out. */
export function map(
  queue: Queue,
  type: number,
  area: Area,
  flags: number,
): { memory: HostMemory; order: Order } {
  const { mem, place, box } = area;
  checkMapRequest(area, flags);
  mem.noteUse(flags !== cl.CL_MAP_READ);
  const memory = hostMemoryOf(queue, area);
  const discards = flags === cl.CL_MAP_WRITE_INVALIDATE_REGION;
  let order: Order;
  if (mapsInPlace(mem)) {
    order = mapOrder(queue, type, NO_WORK, area, discards ? "overwrite" : "read");
  } else if (discards) {
    order = mapOrder(queue, type, NO_WORK, area);
  } else {
    const from = mem.regionOn(queue.device, place);
    const to = { ...place, memory, offset: 0 };
    order = mapOrder(queue, type, { kind: "read", from, to, box }, area, "read");
  }
  mem.mappings.push({ memory, place, box, isWritable: flags !== cl.CL_MAP_READ });
  return { memory, order };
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
  const type = cl.CL_COMMAND_UNMAP_MEM_OBJECT;
  const area = { mem, place, box };
  if (!isWritable) return mapOrder(queue, type, NO_WORK, area);
  if (mapsInPlace(mem)) return mapOrder(queue, type, NO_WORK, area, "overwrite");
  const from = { ...place, memory, offset: 0 };
  const to = mem.regionOn(queue.device, place);
  return mapOrder(queue, type, { kind: "write", from, to, box }, area, "overwrite");
}
