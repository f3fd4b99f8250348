/** Buffers and sub-buffers. */
import type { HostMemory } from "../../devices/device.js";
import type { Properties, Sizes } from "../api-types.js";
import { BASE_ALIGNMENT } from "../capabilities.js";
import { askDevice, invalidValue, isSize, notNull } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import { ClError } from "../error.js";
import { type Box, checkInside, packed } from "./box.js";
import { checkHostPointer, checkMemFlags, inheritFlags } from "./flags.js";
import { type Backing, checkMemProperties, MemObject, withNewStorage } from "./mem-object.js";
import { findSvm } from "./svm.js";

export class ClBuffer extends MemObject {
  static override readonly noun = "buffer";

  readonly type = cl.CL_MEM_OBJECT_BUFFER;

  /** Its own bytes, where the context's only memory is the host's. */
  view(): Uint8Array | undefined {
    const { home, hasOneMemory } = this.context;
    if (!hasOneMemory || !home.description.sharesHostMemory) return undefined;
    const { storage, offset, size } = this.backing;
    return askDevice(() => storage.on(home).view(offset, size));
  }
}

/** Nothing unless the host's bytes are shared virtual memory. */
function sharedBacking(context: Context, host: HostMemory): Backing | undefined {
  if (host instanceof Uint8Array) return undefined;
  const { address, byteLength } = host;
  const allocation = findSvm(context, address, 1);
  if (!allocation) return undefined;
  const room = allocation.size - allocation.offsetOf(address);
  if (byteLength <= room) return allocation.backingAt(address, byteLength);
  throw new ClError(
    cl.CL_INVALID_BUFFER_SIZE,
    `the buffer has ${byteLength} bytes, but the shared allocation only ${room} from this pointer on`,
  );
}

export function createBuffer(
  context: Context,
  properties: Properties,
  flags: number,
  size: number,
  hostPointer: HostMemory | null,
): ClBuffer {
  const kept = checkMemProperties(properties);
  checkMemFlags(flags);
  const limit = context.maxAllocationBytes;
  if (!isSize(size) || size === 0 || size > limit) {
    throw new ClError(
      cl.CL_INVALID_BUFFER_SIZE,
      `a buffer on this device has from 1 to ${limit} bytes, not ${size}`,
    );
  }
  const host = checkHostPointer(flags, hostPointer, size);
  const shared = host && sharedBacking(context, host);
  if (shared && flags & cl.CL_MEM_USE_HOST_PTR) return new ClBuffer(context, flags, shared, kept);
  return withNewStorage(
    context,
    { flags, size, host, alignment: 1 },
    (backing) => new ClBuffer(context, flags, backing, kept),
  );
}

export function createSubBuffer(
  parent: ClBuffer,
  flags: number,
  createType: number,
  region: Sizes,
): ClBuffer {
  if (parent.backing.parent) {
    throw new ClError(cl.CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers of its own");
  }
  checkMemFlags(flags);
  const inherited = inheritFlags(flags, parent.flags);
  if (createType !== cl.CL_BUFFER_CREATE_TYPE_REGION) {
    throw invalidValue("the only kind of sub-buffer is CL_BUFFER_CREATE_TYPE_REGION");
  }
  const [origin, size] = notNull(region, "the sub-buffer's region");
  if (size === 0) throw new ClError(cl.CL_INVALID_BUFFER_SIZE, "the sub-buffer has no bytes");
  const box: Box = [size, 1, 1];
  checkInside(packed(origin, box), box, parent.size, "the buffer");
  if (origin % BASE_ALIGNMENT !== 0) {
    throw new ClError(
      cl.CL_MISALIGNED_SUB_BUFFER_OFFSET,
      `a sub-buffer starts at a multiple of ${BASE_ALIGNMENT} bytes, not at ${origin}`,
    );
  }
  return new ClBuffer(parent.context, inherited, parent.part(origin, size), []);
}
