/**
 * The bytes behind a buffer or an image, and behind the objects made from it.
 *
 * All devices of a context share one memory, so there is one copy. Commands ask for it by device,
 * and nothing else knows where it lies.
 */
import type { DeviceMemory, HostMemory } from "../../devices/device.js";
import { askDevice, rethrow } from "../checks.js";
import type { ClDevice } from "../device.js";
import { Channel } from "../queue/channel.js";
import { type Box, linear } from "./box.js";

export class Storage {
  private constructor(
    private readonly memory: DeviceMemory,
    /** It is a copy of the host memory of `CL_MEM_USE_HOST_PTR`, which maps must keep right. */
    readonly cachesHost: boolean,
  ) {}

  static allocate(device: ClDevice, size: number): Storage {
    return new Storage(
      askDevice(() => device.backend.allocate(size)),
      false,
    );
  }

  /** Starts with the host's bytes, which the host may reuse at once. */
  static copyOf(device: ClDevice, size: number, host: HostMemory): Storage {
    return new Storage(upload(device, size, host), false);
  }

  /** Is the host's memory where the device can work on it in place, and otherwise caches it. */
  static using(device: ClDevice, size: number, host: HostMemory, alignment: number): Storage {
    const adopted = askDevice(() => device.backend.adopt(host));
    if (adopted && adopted.address % BigInt(alignment) === 0n) return new Storage(adopted, false);
    adopted?.release();
    return new Storage(upload(device, size, host), true);
  }

  on(_device: ClDevice): DeviceMemory {
    return this.memory;
  }

  release(): void {
    this.memory.release();
  }
}

function upload(device: ClDevice, size: number, host: HostMemory): DeviceMemory {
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
