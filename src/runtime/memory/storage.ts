/**
 * The bytes behind a buffer or an image, and behind the objects made from it.
 *
 * Each root device that uses them has a copy. In most contexts there is one such device, and that
 * is all. In the others, `migration.ts` keeps the copies right. Shared virtual memory is one copy
 * for all devices.
 */
import type { DeviceMemory, HostMemory } from "../../devices/device.js";
import { askDevice, rethrow } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import type { SharedObject } from "../gl/shared-object.js";
import { Channel } from "../queue/channel.js";
import { type Box, linear } from "./box.js";
import type { Move } from "./migration.js";
import { Residency } from "./residency.js";

export class Storage {
  readonly residency: Residency<ClDevice>;
  /** Those that are under way. */
  readonly moves: Move[] = [];
  /** The OpenGL object that has the same bytes. */
  glObject: SharedObject | undefined = undefined;
  /** By the place of their devices among the context's roots. */
  private readonly copies: (DeviceMemory | undefined)[] = [];
  private staging: DeviceMemory | undefined = undefined;
  private sharedCopy: DeviceMemory | undefined = undefined;

  private constructor(
    private readonly context: Context,
    private readonly size: number,
    /** The first contents, on the context's home device. */
    filled: DeviceMemory | undefined,
    /** It is a copy of the host memory of `CL_MEM_USE_HOST_PTR`, which maps must keep right. */
    readonly cachesHost: boolean,
  ) {
    this.copies[context.roots.indexOf(context.home)] = filled;
    this.residency = new Residency(size, filled ? [context.home] : []);
  }

  /** Among several devices, only those that come to use it spend memory on it. */
  static allocate(context: Context, size: number): Storage {
    const storage = new Storage(context, size, undefined, false);
    if (context.hasOneMemory) storage.on(context.home);
    return storage;
  }

  /** Starts with the host's bytes, which the host may reuse at once. */
  static copyOf(context: Context, size: number, host: HostMemory): Storage {
    return new Storage(context, size, upload(context.home, size, host), false);
  }

  /** Is the host's memory where the device can work on it in place, and otherwise caches it. */
  static using(context: Context, size: number, host: HostMemory, alignment: number): Storage {
    const adopted = askDevice(() => context.home.backend.adopt(host));
    if (adopted && adopted.address % BigInt(alignment) === 0n) {
      return new Storage(context, size, adopted, false);
    }
    adopted?.release();
    return new Storage(context, size, upload(context.home, size, host), true);
  }

  /** Some device of the context must have shared virtual memory. */
  static shared(context: Context, size: number): { storage: Storage; address: bigint } {
    const able = context.roots.filter((root) => root.svmCapabilities !== 0);
    // A GPU reaches only memory that was pinned for it.
    const { backend } = able.find(({ description }) => !description.sharesHostMemory) ?? able[0];
    const memory = askDevice(() => backend.allocateShared?.(size)) as DeviceMemory;
    const storage = new Storage(context, size, undefined, false);
    storage.sharedCopy = memory;
    return { storage, address: memory.address };
  }

  get isShared(): boolean {
    return this.sharedCopy !== undefined;
  }

  /** The device's copy, whether it is current or not. */
  on({ root }: ClDevice): DeviceMemory {
    if (this.sharedCopy) {
      root.checkHasSvm();
      return this.sharedCopy;
    }
    const index = this.context.roots.indexOf(root);
    this.copies[index] ??= askDevice(() => root.backend.allocate(this.size));
    return this.copies[index];
  }

  /** Host memory of its size, for maps where the host can reach no copy. */
  stagingMemory(): DeviceMemory {
    this.staging ??= allocateHost(this.context.home, this.size);
    return this.staging;
  }

  release(): void {
    for (const copy of this.copies) copy?.release();
    this.staging?.release();
    this.sharedCopy?.release();
  }
}

export function allocateHost({ backend }: ClDevice, size: number): DeviceMemory {
  const memory = askDevice(() => backend.allocateHost?.(size));
  if (memory) return memory;
  throw new ClError(cl.CL_MAP_FAILURE, "the host cannot reach this device's memory");
}

function upload(device: ClDevice, size: number, host: HostMemory): DeviceMemory {
  const copy = host.byteLength === size && askDevice(() => device.backend.allocateCopy?.(host));
  if (copy) return copy;
  const memory = askDevice(() => device.backend.allocate(size));
  try {
    writeNow(device, host, memory);
  } catch (error) {
    memory.release();
    rethrow(error);
  }
  return memory;
}

function writeNow(device: ClDevice, host: HostMemory, memory: DeviceMemory): void {
  const box: Box = [host.byteLength, 1, 1];
  const channel = new Channel(device);
  let failure: Error | undefined;
  channel.submit(
    { kind: "write", from: linear(host, 0), to: linear(memory, 0), box },
    {
      endOnDevice: (outcome) => {
        failure = outcome.error;
      },
    },
  );
  while (channel.length > 0) device.backend.wait();
  channel.release();
  if (failure) throw failure;
}
