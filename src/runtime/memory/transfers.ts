/**
 * Reads, writes, copies, fills and migrations. Each call of the API names its bytes in its own way,
 * and all of them come down to a box at a place in a memory object.
 */
import type { HostMemory, Region } from "../../devices/device.js";
import type { Sizes } from "../api-types.js";
import { BASE_ALIGNMENT } from "../capabilities.js";
import { checkFlags, invalidValue, notNull } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { Order } from "../queue/command.js";
import { emptyOrder, type Queue } from "../queue/queue.js";
import { type Box, checkInside, overlaps, type Place, packed } from "./box.js";
import type { ClBuffer } from "./buffer.js";
import { checkHostAccess } from "./flags.js";
import type { ClImage } from "./image.js";
import type { MemObject } from "./mem-object.js";
import { type Access, areaAccess, objectAccess } from "./migration.js";
import { colorBytes, packColor, sameFormat } from "./pixel.js";

/** Some bytes that are known to be inside a memory object of the queue's context. */
export interface Area {
  mem: MemObject;
  place: Place;
  box: Box;
}

export function bufferArea(queue: Queue, buffer: MemObject, place: Place, box: Box): Area {
  queue.context.checkOwns(buffer, "buffer");
  checkInside(place, box, buffer.size, "the buffer");
  return { mem: buffer, place, box };
}

export function bufferRange(queue: Queue, buffer: MemObject, offset: number, size: number): Area {
  const box: Box = [size, 1, 1];
  return bufferArea(queue, buffer, packed(offset, box), box);
}

export function imageArea(queue: Queue, image: ClImage, origin: Sizes, region: Sizes): Area {
  queue.context.checkOwns(image, "image");
  return { mem: image, place: image.placeOf(origin, region), box: image.boxOf(region) };
}

/** The part of a buffer that holds an image's area without padding. */
export function pixelsInBuffer(queue: Queue, buffer: ClBuffer, offset: number, image: Area): Area {
  if (image.mem.type === cl.CL_MEM_OBJECT_IMAGE1D_BUFFER && image.mem.backing.parent === buffer) {
    throw new ClError(cl.CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
  }
  return bufferArea(queue, buffer, packed(offset, image.box), image.box);
}

function hostRegion(host: HostMemory | null, place: Place, box: Box): Region<HostMemory> {
  const memory = notNull(host, "the host pointer");
  checkInside(place, box, memory.byteLength, "the host memory");
  return { memory, offset: place.offset, rowPitch: place.rowPitch, slicePitch: place.slicePitch };
}

/** Transfers of no bytes are allowed, and devices need not know of them. */
function transfer(
  { context, device }: Queue,
  type: number,
  work: Order["work"] & { box: Box },
  { source, target }: { source?: Area; target?: Area },
): Order {
  source?.mem.noteUse(false);
  target?.mem.noteUse(true);
  const uses: MemObject[] = [];
  if (source) uses.push(source.mem);
  if (target) uses.push(target.mem);
  if (work.box[0] === 0) return emptyOrder(type, uses);
  if (context.hasOneMemory) return { type, work, uses };
  const accesses: Access[] = [];
  if (source) accesses.push(areaAccess(device, source, "read"));
  if (target) accesses.push(areaAccess(device, target, "overwrite"));
  return { type, work, uses, accesses };
}

export function read(
  queue: Queue,
  type: number,
  source: Area,
  host: HostMemory | null,
  hostPlace: Place = packed(0, source.box),
): Order {
  const { mem, place, box } = source;
  const to = hostRegion(host, hostPlace, box);
  checkHostAccess(mem.flags, "read");
  const from = mem.regionOn(queue.device, place);
  return transfer(queue, type, { kind: "read", from, to, box }, { source });
}

export function write(
  queue: Queue,
  type: number,
  target: Area,
  host: HostMemory | null,
  hostPlace: Place = packed(0, target.box),
): Order {
  const { mem, place, box } = target;
  const from = hostRegion(host, hostPlace, box);
  checkHostAccess(mem.flags, "write");
  const to = mem.regionOn(queue.device, place);
  return transfer(queue, type, { kind: "write", from, to, box }, { target });
}

export function copy(queue: Queue, type: number, source: Area, target: Area): Order {
  const { device } = queue;
  const { box } = source;
  const from = source.mem.regionOn(device, source.place);
  const to = target.mem.regionOn(device, target.place);
  if (from.memory === to.memory && overlaps(from, to, box)) {
    throw new ClError(cl.CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  }
  return transfer(queue, type, { kind: "copy", from, to, box }, { source, target });
}

export function copyRectangle(queue: Queue, source: Area, target: Area): Order {
  const [a, b] = [source.place, target.place];
  if (source.mem === target.mem && (a.rowPitch !== b.rowPitch || a.slicePitch !== b.slicePitch)) {
    throw invalidValue("a copy within one buffer needs the same pitches on both sides");
  }
  return copy(queue, cl.CL_COMMAND_COPY_BUFFER_RECT, source, target);
}

export function checkSameFormat(source: ClImage, target: ClImage): void {
  if (!sameFormat(source.format, target.format)) {
    throw new ClError(cl.CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
  }
}

function fill(queue: Queue, type: number, target: Area, pattern: Uint8Array): Order {
  const { mem, place, box } = target;
  const to = mem.regionOn(queue.device, place);
  return transfer(queue, type, { kind: "fill", pattern, to, box }, { target });
}

export function fillBuffer(
  queue: Queue,
  area: Area,
  pattern: Uint8Array | null,
  patternSize: number,
): Order {
  const bytes = notNull(pattern, "the pattern");
  if (!(patternSize >= 1 && BASE_ALIGNMENT % patternSize === 0) || bytes.length < patternSize) {
    throw invalidValue(`a pattern has 1, 2, 4, ... or ${BASE_ALIGNMENT} bytes, not ${patternSize}`);
  }
  if (area.place.offset % patternSize !== 0 || area.box[0] % patternSize !== 0) {
    throw invalidValue(`the offset and size must be multiples of the pattern's ${patternSize}`);
  }
  const kept = new Uint8Array(bytes.subarray(0, patternSize));
  return fill(queue, cl.CL_COMMAND_FILL_BUFFER, area, kept);
}

export function fillImage(
  queue: Queue,
  image: ClImage,
  color: Uint8Array | null,
  origin: Sizes,
  region: Sizes,
): Order {
  const area = imageArea(queue, image, origin, region);
  const bytes = notNull(color, "the colour");
  if (bytes.length < colorBytes(image.format)) {
    throw invalidValue("a colour is four components of 32 bits, and a depth is one");
  }
  return fill(queue, cl.CL_COMMAND_FILL_IMAGE, area, packColor(image.format, bytes));
}

export function checkMigrationFlags(flags: number): void {
  const known = cl.CL_MIGRATE_MEM_OBJECT_HOST | cl.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  checkFlags(flags, known, "migration flags");
}

/** The objects are wanted where the command takes them. Copies elsewhere stay good for reading. */
export function migrate(queue: Queue, mems: readonly MemObject[], flags: number): Order {
  for (const mem of mems) queue.context.checkOwns(mem, "memory object");
  checkMigrationFlags(flags);
  const order = emptyOrder(cl.CL_COMMAND_MIGRATE_MEM_OBJECTS, mems);
  if (queue.context.hasOneMemory) return order;
  const device = flags & cl.CL_MIGRATE_MEM_OBJECT_HOST ? queue.context.home : queue.device;
  const mode = flags & cl.CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED ? "overwrite" : "read";
  // A pipe would be useless without its counters.
  const accessOf = (mem: MemObject): Access =>
    objectAccess(device, mem, mem.type === cl.CL_MEM_OBJECT_PIPE ? "read" : mode);
  for (const mem of mems) mem.backing.storage.on(device);
  return { ...order, accesses: mems.map(accessOf) };
}
