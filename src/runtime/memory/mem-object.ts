/** What buffers, images and pipes have in common: a stretch of some storage, with flags. */
import type { DeviceMemory, HostMemory, Region } from "../../devices/device.js";
import type { Properties } from "../api-types.js";
import { readProperties } from "../checks.js";
import * as cl from "../constants.js";
import { type Context, ContextObject } from "../context.js";
import type { ClDevice } from "../device.js";
import { bool, handles, type InfoTable, int32, int64 } from "../info.js";
import { type Box, type Place, sliceHost } from "./box.js";
import { Storage } from "./storage.js";

/** Where an object's bytes are. */
export interface Backing {
  storage: Storage;
  /** Of the object's first byte in the storage. */
  offset: number;
  size: number;
  /** The object that it was made from, which owns the storage or holds the owner. */
  parent?: MemObject;
  /** The owner of the storage, for a buffer that was made over shared virtual memory. */
  allocation?: MemObject;
  /** The memory of `CL_MEM_USE_HOST_PTR`, from the object's first byte on. */
  host?: HostMemory;
}

export interface MappedRegion {
  memory: HostMemory;
  place: Place;
  box: Box;
  isWritable: boolean;
}

export abstract class MemObject extends ContextObject {
  static readonly noun: string = "memory object";
  static readonly invalidCode = cl.CL_INVALID_MEM_OBJECT;

  /** Its `cl_mem_object_type`. */
  abstract readonly type: number;
  readonly mappings: MappedRegion[] = [];
  readonly destructorCallbacks: (() => void)[] = [];

  constructor(
    context: Context,
    readonly flags: number,
    readonly backing: Backing,
    readonly properties: readonly number[],
  ) {
    super(context);
    (backing.parent ?? backing.allocation)?.hold();
  }

  get size(): number {
    return this.backing.size;
  }

  addressOn(device: ClDevice): bigint {
    return this.backing.storage.on(device).address + BigInt(this.backing.offset);
  }

  /** A place in this object, as a device's command names it. */
  regionOn(device: ClDevice, { offset, rowPitch, slicePitch }: Place): Region<DeviceMemory> {
    const { backing } = this;
    const memory = backing.storage.on(device);
    return { memory, offset: backing.offset + offset, rowPitch, slicePitch };
  }

  /** For each command that uses its bytes, which it may do only while OpenGL does not have them. */
  noteUse(isWrite: boolean): void {
    this.backing.storage.glObject?.noteUse(isWrite);
  }

  noteKernelUse(): void {
    this.noteUse(!(this.flags & cl.CL_MEM_READ_ONLY));
  }

  /** The backing of an object made from a part of this one. */
  part(offset: number, size: number): Backing {
    const { storage, host } = this.backing;
    return {
      storage,
      offset: this.backing.offset + offset,
      size,
      parent: this,
      host: host && sliceHost(host, offset, size),
    };
  }

  protected dispose(): void {
    const { parent, allocation, storage } = this.backing;
    const source = parent ?? allocation;
    if (!source) storage.release();
    for (const callback of this.destructorCallbacks.reverse()) {
      this.context.platform.scheduler.defer(callback);
    }
    source?.drop();
  }
}

/** OpenCL itself defines no properties of memory objects. */
export function checkMemProperties(properties: Properties): number[] {
  readProperties(properties, [], cl.CL_INVALID_PROPERTY);
  return properties ? [0] : [];
}

export interface StorageRequest {
  flags: number;
  size: number;
  host: HostMemory | undefined;
  /** What host memory must be aligned to for kernels to use it in place. */
  alignment: number;
}

/** Makes an object with storage of its own. */
export function withNewStorage<Created extends MemObject>(
  context: Context,
  request: StorageRequest,
  create: (backing: Backing) => Created,
): Created {
  const storage = openStorage(context, request);
  const host = request.flags & cl.CL_MEM_USE_HOST_PTR ? request.host : undefined;
  try {
    return create({ storage, offset: 0, size: request.size, host });
  } catch (error) {
    storage.release();
    throw error;
  }
}

function openStorage(context: Context, { flags, size, host, alignment }: StorageRequest): Storage {
  if (!host) return Storage.allocate(context, size);
  if (flags & cl.CL_MEM_USE_HOST_PTR) return Storage.using(context, size, host, alignment);
  return Storage.copyOf(context, size, host);
}

/** An array that is only cached has no address that could be told. */
function hostAddress(mem: MemObject): bigint {
  const { host, storage } = mem.backing;
  if (!host) return 0n;
  if (!(host instanceof Uint8Array)) return host.address;
  return storage.cachesHost ? 0n : mem.addressOn(mem.context.home);
}

function subBufferOffset({ type, backing: { parent, offset } }: MemObject): number {
  return parent && type === cl.CL_MEM_OBJECT_BUFFER ? offset - parent.backing.offset : 0;
}

export const memInfo: InfoTable<MemObject> = {
  [cl.CL_MEM_TYPE]: (mem) => int32(mem.type),
  [cl.CL_MEM_FLAGS]: (mem) => int64(mem.flags),
  [cl.CL_MEM_SIZE]: (mem) => int64(mem.size),
  [cl.CL_MEM_HOST_PTR]: (mem) => int64(hostAddress(mem)),
  [cl.CL_MEM_MAP_COUNT]: (mem) => int32(mem.mappings.length),
  [cl.CL_MEM_REFERENCE_COUNT]: (mem) => int32(mem.referenceCount),
  [cl.CL_MEM_CONTEXT]: (mem) => handles(mem.context),
  [cl.CL_MEM_ASSOCIATED_MEMOBJECT]: (mem) => handles(mem.backing.parent),
  [cl.CL_MEM_OFFSET]: (mem) => int64(subBufferOffset(mem)),
  [cl.CL_MEM_USES_SVM_POINTER]: (mem) => bool(mem.backing.storage.isShared),
  [cl.CL_MEM_PROPERTIES]: (mem) => int64(...mem.properties),
};
