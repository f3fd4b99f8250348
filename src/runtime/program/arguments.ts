/** A kernel object's arguments: checked as they are set, and laid out as a launch needs them. */

import { alignUp } from "../../compiler/ir/types.js";
import type { KernelArgument, KernelSignature } from "../../compiler/signature.js";
import type { Handle } from "../api-types.js";
import { BASE_ALIGNMENT, HANDLE_BYTES } from "../capabilities.js";
import { isSize } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { DeviceQueue } from "../enqueue/device-queue.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";
import { ClBuffer } from "../memory/buffer.js";
import { ClImage } from "../memory/image.js";
import type { MemObject } from "../memory/mem-object.js";
import { type Access, type AccessMode, objectAccess } from "../memory/migration.js";
import { ClPipe } from "../memory/pipe.js";
import { Sampler } from "../memory/sampler.js";
import { checkContextHasSvm, findSvm, SvmAllocation } from "../memory/svm.js";
import type { Shared } from "../object.js";

/**
 * What an argument was set to: a memory object, the size of a local one, or `null` where its bytes
 * in the block are all there is to it. As the specification says, a memory object is not held.
 */
type Binding = MemObject | number | null | undefined;

/** The arguments as they are for one device. */
export interface BoundArguments {
  device: ClDevice;
  mems: MemObject[];
  /** Those, and the kernel's code. */
  uses: Shared[];
  /** Present in a context with several memories. */
  accesses: Access[] | undefined;
  /** The room for local arguments, with the padding between them. */
  localBytes: number;
  /** One of them is shared virtual memory. */
  hasSvm: boolean;
}

export class Arguments {
  private readonly block: Uint8Array;
  private readonly view: DataView;
  private readonly bindings: Binding[];
  /** Kept from launch to launch while no binding changes. */
  private bound: BoundArguments | undefined = undefined;
  private lastSnapshot: Uint8Array | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly signature: KernelSignature,
    from?: Arguments,
  ) {
    this.block = from?.block.slice() ?? new Uint8Array(signature.argumentBytes);
    this.view = new DataView(this.block.buffer);
    this.bindings = signature.args.map((_, index) => from?.bindings[index]);
  }

  /** The sizes given to local arguments so far. */
  get localBytes(): number {
    let total = 0;
    for (const binding of this.bindings) total += typeof binding === "number" ? binding : 0;
    return total;
  }

  /** Whether they are as at the last launch, but for values, and nothing they name can end unasked. */
  get isSteady(): boolean {
    const { bound, context } = this;
    return context.hasOneMemory && !!bound?.mems.every((mem) => mem.referenceCount > 0);
  }

  at(index: number): KernelArgument {
    const { name, args } = this.signature;
    const argument = args[index];
    if (argument) return argument;
    throw new ClError(
      cl.CL_INVALID_ARG_INDEX,
      `kernel '${name}' has ${args.length} arguments, so none has the index ${index}`,
    );
  }

  bindingAt(index: number): Binding {
    return this.bindings[index];
  }

  set(index: number, size: number, value: Uint8Array | null): void {
    const argument = this.at(index);
    // The others change the block only with their bindings.
    const { kind } = argument;
    if (kind === "value" || kind === "sampler" || kind === "queue") this.lastSnapshot = undefined;
    try {
      const binding = this.accept(argument, size, value);
      if (binding !== this.bindings[index]) this.bound = undefined;
      this.bindings[index] = binding;
    } catch (error) {
      if (!(error instanceof ClError)) throw error;
      throw new ClError(error.code, `${this.describe(argument)}: ${error.reason}`);
    }
  }

  setSvmPointer(index: number, address: bigint): void {
    checkContextHasSvm(this.context);
    const argument = this.at(index);
    const refuse = (why: string): ClError =>
      new ClError(cl.CL_INVALID_ARG_VALUE, `${this.describe(argument)}: ${why}`);
    if (argument.kind !== "buffer") throw refuse("it is no pointer to global or constant memory");
    const binding = address === 0n ? null : findSvm(this.context, address, 0);
    if (binding === undefined) {
      throw refuse(`${hex(address)} is not in a shared allocation of this context`);
    }
    this.lastSnapshot = undefined;
    this.view.setBigUint64(argument.offset, address, true);
    if (binding !== this.bindings[index]) this.bound = undefined;
    this.bindings[index] = binding;
  }

  private describe({ name, typeName }: KernelArgument): string {
    return `argument '${name}' (${typeName}) of kernel '${this.signature.name}'`;
  }

  private accept(argument: KernelArgument, size: number, value: Uint8Array | null): Binding {
    switch (argument.kind) {
      case "value":
        if (!value) throw new ClError(cl.CL_INVALID_ARG_VALUE, "its value is a null pointer");
        checkSize(size, value, argument.size);
        this.block.set(value.length === size ? value : value.subarray(0, size), argument.offset);
        return null;
      case "local":
        if (value) throw new ClError(cl.CL_INVALID_ARG_VALUE, "it takes a size, and no value");
        if (isSize(size) && size > 0) return size;
        throw new ClError(cl.CL_INVALID_ARG_SIZE, `it cannot have ${size} bytes`);
      case "buffer":
        return this.acceptBuffer(argument, readHandle(size, value));
      case "image":
        return this.acceptImage(argument, readHandle(size, value));
      case "pipe":
        return this.acceptPipe(argument, readHandle(size, value));
      case "queue":
        return this.acceptQueue(argument, readHandle(size, value));
      case "sampler":
        return this.acceptSampler(argument, readHandle(size, value));
    }
  }

  private acceptBuffer({ offset }: KernelArgument, handle: Handle): Binding {
    if (handle === 0) {
      this.view.setBigUint64(offset, 0n, true);
      return null;
    }
    const buffer = this.context.registry.resolve(ClBuffer, handle);
    this.context.checkOwns(buffer, "buffer");
    return buffer;
  }

  private acceptImage(argument: KernelArgument & { kind: "image" }, handle: Handle): Binding {
    const image = this.context.registry.resolve(ClImage, handle);
    this.context.checkOwns(image, "image");
    if (image.shape.kind.name !== argument.image) {
      throw new ClError(cl.CL_INVALID_MEM_OBJECT, `the image is an ${image.shape.kind.name}`);
    }
    if (argument.isDepth && image.format.channelOrder !== cl.CL_DEPTH) {
      throw new ClError(cl.CL_INVALID_MEM_OBJECT, "the image's channel order is not CL_DEPTH");
    }
    if (argument.access !== "write_only" && image.flags & cl.CL_MEM_WRITE_ONLY) {
      throw new ClError(cl.CL_INVALID_ARG_VALUE, "it is read, but the image is CL_MEM_WRITE_ONLY");
    }
    if (argument.access !== "read_only" && image.flags & cl.CL_MEM_READ_ONLY) {
      throw new ClError(
        cl.CL_INVALID_ARG_VALUE,
        "it is written, but the image is CL_MEM_READ_ONLY",
      );
    }
    return image;
  }

  private acceptPipe({ packet }: KernelArgument & { kind: "pipe" }, handle: Handle): Binding {
    const pipe = this.context.registry.resolve(ClPipe, handle);
    this.context.checkOwns(pipe, "pipe");
    if (packet.size <= pipe.packetBytes) return pipe;
    throw new ClError(
      cl.CL_INVALID_ARG_VALUE,
      `its packets have ${packet.size} bytes, but the pipe's only ${pipe.packetBytes}`,
    );
  }

  private acceptQueue({ offset }: KernelArgument, handle: Handle): Binding {
    const queue = this.context.registry.resolve(DeviceQueue, handle, cl.CL_INVALID_DEVICE_QUEUE);
    if (queue.context !== this.context) {
      throw new ClError(cl.CL_INVALID_DEVICE_QUEUE, "the queue belongs to another context");
    }
    this.view.setBigUint64(offset, BigInt(handle), true);
    return null;
  }

  private acceptSampler({ offset }: KernelArgument, handle: Handle): Binding {
    const sampler = this.context.registry.resolve(Sampler, handle);
    this.context.checkOwns(sampler, "sampler");
    this.view.setUint32(offset, sampler.bits, true);
    return null;
  }

  /** The block as it is after `bind`, which nothing will change. */
  snapshot(): Uint8Array {
    this.lastSnapshot ??= this.block.slice();
    return this.lastSnapshot;
  }

  /** `code` is the kernel's on that device. */
  bind(device: ClDevice, code: Shared): BoundArguments {
    if (this.bound?.device !== device || !this.bound.mems.every((mem) => mem.isAlive)) {
      this.bound = undefined;
      this.lastSnapshot = undefined;
      this.bound = this.layOut(device, code);
    }
    return this.bound;
  }

  private layOut(device: ClDevice, code: Shared): BoundArguments {
    const { view } = this;
    const mems: MemObject[] = [];
    const accesses: Access[] | undefined = this.context.hasOneMemory ? undefined : [];
    let localBytes = 0;
    this.signature.args.forEach((argument, index) => {
      const binding = this.bindings[index];
      if (binding === undefined) throw this.unusable(argument, "has not been set");
      if (typeof binding === "number") {
        localBytes = alignUp(localBytes, BASE_ALIGNMENT);
        view.setBigUint64(argument.offset, BigInt(localBytes), true);
        localBytes += binding;
      } else if (binding) {
        if (!binding.isAlive) throw this.unusable(argument, "is an object that has been released");
        if (binding instanceof ClImage) binding.writeDescriptor(view, argument.offset, device);
        else if (binding instanceof SvmAllocation) device.checkHasSvm();
        else view.setBigUint64(argument.offset, binding.addressOn(device), true);
        mems.push(binding);
        accesses?.push(objectAccess(device, binding, accessMode(argument, binding)));
      }
    });
    const hasSvm = mems.some((mem) => mem.backing.storage.isShared);
    return { device, mems, uses: [code, ...mems], accesses, localBytes, hasSvm };
  }

  private unusable(argument: KernelArgument, why: string): ClError {
    return new ClError(cl.CL_INVALID_KERNEL_ARGS, `${this.describe(argument)} ${why}`);
  }
}

/** A `const` pointer promises nothing, since a cast can take that away. */
function accessMode(argument: KernelArgument, mem: MemObject): AccessMode {
  const onlyReads =
    mem.flags & cl.CL_MEM_READ_ONLY ||
    (argument.kind === "buffer" && argument.space === "constant") ||
    (argument.kind === "image" && argument.access === "read_only");
  return onlyReads ? "read" : "write";
}

function checkSize(size: number, value: Uint8Array | null, expected: number): void {
  const given = size === expected && value ? Math.min(size, value.length) : size;
  if (given !== expected) {
    throw new ClError(cl.CL_INVALID_ARG_SIZE, `it takes ${expected} bytes, not ${given}`);
  }
}

/** A null pointer reads as a null handle. */
function readHandle(size: number, value: Uint8Array | null): Handle {
  checkSize(size, value, HANDLE_BYTES);
  let handle = 0;
  for (let byte = HANDLE_BYTES - 1; value && byte >= 0; byte--) handle = handle * 256 + value[byte];
  return handle;
}
