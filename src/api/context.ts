/** Contexts: where programs, memory and queues are made. */

import * as cl from "../driver/index.js";
import type { Arguments } from "./arguments.js";
import { ArrayWrites } from "./array-writes.js";
import type { ArrayType, TypedArray } from "./arrays.js";
import { DeviceBuffer } from "./buffer.js";
import { checkOptions, invalid } from "./checks.js";
import type { Command } from "./command.js";
import { Device, type DeviceType, firstDevice } from "./device.js";
import { DeviceQueues } from "./device-queues.js";
import { type ClEvent, UserEvent } from "./event.js";
import { DeviceImage, type ImageOptions } from "./image.js";
import { isImageData } from "./image-data.js";
import type { ChannelArrays, ChannelType } from "./image-formats.js";
import { readInt } from "./info.js";
import { isComposite, type StructType } from "./layouts.js";
import { Pipe } from "./pipe.js";
import { type BuildOptions, Program } from "./program.js";
import type { ProgramSource } from "./program-source.js";
import { type CommandOptions, Queue, type QueueOptions } from "./queue.js";
import { Resource, type ResourceKind } from "./resource.js";
import { Sampler, type SamplerOptions } from "./sampler.js";
import { StructBuffer } from "./struct-buffer.js";

export interface ContextOptions {
  /** Part of an installed platform's name, such as "pocl" or "intel". The default is WeftCL. */
  platform?: string;
  /** One or several, each by its type or from `listDevices` or `partition`. The default is the first. */
  device?: DeviceType | Device | readonly (DeviceType | Device)[];
  /** Events of the context's own queue keep their times for `profile()`. */
  profiling?: boolean;
  /** Takes all that a launch wrote with `printf`, in place of standard output or the console. */
  onPrint?: (text: string) => void;
  /** Kernels look for their own faults as they run, and `context.findings` lists those. */
  check?: boolean;
}

/** The array type without its buffer's, so that any `Float32Array` suits a buffer made from one. */
type Plain<Data extends TypedArray> = Extract<
  TypedArray,
  { [Symbol.toStringTag]: Data[typeof Symbol.toStringTag] }
>;

const CONTEXT: ResourceKind = {
  noun: "context",
  staleCode: cl.CL_INVALID_CONTEXT,
  free: (driver, handle) => driver.releaseContext(handle),
};

/** Releasing it releases everything that was made in it. */
export class Context extends Resource {
  readonly devices: readonly Device[];
  /** The in-order queue that commands go to unless they name another. */
  readonly queue: Queue;
  /** @internal */
  readonly arrayWrites = new ArrayWrites();
  /** @internal */
  readonly deviceQueues = new DeviceQueues(this);

  /** @internal */
  constructor(devices: readonly Device[], { profiling, check }: ContextOptions) {
    const { driver, handle: platform } = devices[0].home;
    const handles = devices.map((device) => device.handle);
    super(CONTEXT, driver, driver.createContext([cl.CL_CONTEXT_PLATFORM, platform, 0], handles));
    this.devices = devices;
    if (check) driver.extras?.checkContext(this.handle);
    this.queue = this.createQueue({ profiling });
  }

  /** The first of its devices. */
  get device(): Device {
    return this.devices[0];
  }

  /** One of its devices has lost all its memory. Only a new context can go on. */
  get lost(): boolean {
    const isLost = ({ handle }: Device): boolean =>
      readInt(this.driver.getDeviceInfo(handle, cl.CL_DEVICE_AVAILABLE)) === 0;
    return this.devices.some(isLost);
  }

  /** What checked mode has found in the launches that have ended, in the order it was found. */
  get findings(): cl.Finding[] {
    return this.driver.extras?.findings(this.handle) ?? [];
  }

  /** Compiles source text, or SPIR-V from its bytes. A fault in it rejects with a `BuildError`. */
  build<Kernels = Record<string, Arguments>>(
    source: string | Uint8Array | ProgramSource<Kernels>,
    options: BuildOptions = {},
  ): Promise<Program<Kernels>> {
    return Program.fromSource(this, source, options);
  }

  /** Loads what `program.binary()` gave on the same platform. */
  loadBinary<Kernels = Record<string, Arguments>>(binary: Uint8Array): Promise<Program<Kernels>> {
    return Program.fromBinary(this, binary);
  }

  /** A buffer with a copy of `data`. */
  createBuffer<Data extends TypedArray>(data: Data): DeviceBuffer<Plain<Data>>;
  /** A buffer of `length` elements, whose contents are undefined until they are written. */
  createBuffer<Data extends TypedArray>(type: ArrayType<Data>, length: number): DeviceBuffer<Data>;
  /** A buffer of structs: copies of these objects, or so many whose contents are undefined. */
  createBuffer<Fields, Input>(
    type: StructType<Fields, Input>,
    contents: readonly NoInfer<Input>[] | number,
  ): StructBuffer<Fields, Input>;
  createBuffer(source: unknown, contents?: unknown): DeviceBuffer | StructBuffer {
    if (isComposite(source)) return new StructBuffer(this, source, contents);
    return DeviceBuffer.create(this, source, contents);
  }

  /** The options may be a canvas's `ImageData`. */
  createImage<Type extends ChannelType = "unorm8">(
    options: ImageOptions<Type>,
  ): DeviceImage<ChannelArrays[Type]> {
    if (!isImageData(options)) return new DeviceImage(this, options);
    const { width, height, data } = options;
    return new DeviceImage(this, { width, height, data });
  }

  /** An empty pipe. `packetBytes` is the size of the type that its kernels declare it with. */
  createPipe(sizes: { packetBytes: number; maxPackets: number }): Pipe {
    return Pipe.create(this, sizes);
  }

  createSampler(options: SamplerOptions = {}): Sampler {
    return Sampler.create(this, options);
  }

  createQueue(options: QueueOptions = {}): Queue {
    return Queue.create(this, options);
  }

  createUserEvent(): UserEvent {
    return new UserEvent(this.driver, this.driver.createUserEvent(this.handle));
  }

  /**
   * `Queue.submit` on the queue that the options name. `known` has the command's own options.
   * @internal
   */
  submit<Result>(
    options: CommandOptions,
    known: readonly string[],
    enqueue: (command: Command) => Result,
  ): ClEvent<Result> {
    const queue = options?.queue ?? this.queue;
    if (queue instanceof Queue && queue.context === this) {
      return queue.submit(options, [...known, "queue", "after", "signal"], enqueue);
    }
    return this.queue.submit<Result>({}, [], () => {
      throw new cl.ClError(cl.CL_INVALID_COMMAND_QUEUE, "'queue' is not a queue of this context");
    });
  }
}

/** Opens a device: WeftCL's own, unless the options name another. */
export async function createContext(options: ContextOptions = {}): Promise<Context> {
  checkOptions(options, ["platform", "device", "profiling", "onPrint", "check"]);
  const { onPrint, check = false } = options;
  if (typeof check !== "boolean") throw invalid("'check'", "true or false", check);
  if (onPrint !== undefined && typeof onPrint !== "function") {
    throw invalid("'onPrint'", "a function", onPrint);
  }
  const devices = await chooseDevices(options);
  const { extras } = devices[0].driver;
  if (onPrint && !extras) {
    throw new cl.ClError(cl.CL_INVALID_OPERATION, "'onPrint' needs one of WeftCL's own devices");
  }
  if (check && (!extras || devices.some(({ type }) => type !== "cpu"))) {
    throw new cl.ClError(cl.CL_INVALID_OPERATION, "'check' needs WeftCL's own CPU device");
  }
  if (check) await cl.loadCheckedMode();
  const context = new Context(devices, options);
  if (onPrint) {
    extras?.redirectPrintf(context.handle, (text) => {
      if (text.length > 0) onPrint(new TextDecoder().decode(text));
    });
  }
  return context;
}

async function chooseDevices({ platform, device }: ContextOptions): Promise<Device[]> {
  if (device === undefined) return [await firstDevice({ platform })];
  const wanted = [device].flat();
  const isChoice = (item: unknown): boolean => item instanceof Device || typeof item === "string";
  if (wanted.length === 0 || !wanted.every(isChoice)) {
    throw invalid("'device'", "a type of device, a device or a list of devices", device);
  }
  const devices: Device[] = [];
  for (const item of wanted) {
    devices.push(item instanceof Device ? item : await firstDevice({ platform, type: item }));
  }
  if (devices.some((item) => item.home !== devices[0].home)) {
    throw new cl.ClError(cl.CL_INVALID_DEVICE, "a context's devices must be of one platform");
  }
  return devices;
}
