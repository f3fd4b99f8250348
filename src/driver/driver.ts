/**
 * The OpenCL 3.0 C API as one interface. A method is the C function without its `cl`, with the
 * same parameters in the same order, in the forms of `runtime/api-types.ts`, except that:
 *
 * - A failure throws a `ClError`, and what C gives through a pointer is the result.
 * - An info query gives the bytes of the answer, which the caller must not change. One longer than
 *   `capacity` is `CL_INVALID_VALUE`.
 * - No command has a `blocking` flag: enqueue it, then wait for its event.
 * - A callback may run within any call of the driver, or from the event loop.
 */

import type { NdRange } from "../compiler/cpu/launch.js";
import type { Diagnostic } from "../compiler/diagnostics.js";
import type { KernelSignature } from "../compiler/signature.js";
import type { Device, HostMemory } from "../devices/device.js";
import type {
  Handle,
  HandleAllocator,
  ImageDescription,
  ImageFormat,
  List,
  Notify,
  Properties,
  Room,
  Sizes,
} from "../runtime/api-types.js";
import type { Finding } from "../runtime/check/finding.js";
import type { ClError } from "../runtime/error.js";
import type { GlSharing } from "../runtime/gl/share-group.js";
import type { CommandCalls } from "./commands.js";
import type { GlCalls } from "./gl.js";

export interface PlatformCalls {
  getPlatformIDs(room?: Room): Handle[];
  getPlatformInfo(platform: Handle, name: number, capacity?: number): Uint8Array;
  /** For a caller that has no room for them, the handles may be zeros. */
  getDeviceIDs(platform: Handle, type: number, room?: Room): Handle[];
  getDeviceInfo(device: Handle, name: number, capacity?: number): Uint8Array;
  createSubDevices(device: Handle, properties: Properties, room?: Room): Handle[];
  retainDevice(device: Handle): void;
  releaseDevice(device: Handle): void;
  createSubDevicesEXT(device: Handle, properties: Properties, room?: Room): Handle[];
  retainDeviceEXT(device: Handle): void;
  releaseDeviceEXT(device: Handle): void;
  /** C's null outputs arrive as `hasOutputs` false. */
  getDeviceAndHostTimer(device: Handle, hasOutputs: boolean): [device: bigint, host: bigint];
  getHostTimer(device: Handle, hasOutputs: boolean): [host: bigint];
  unloadPlatformCompiler(platform: Handle): void;
  unloadCompiler(): void;
}

export interface ContextCalls {
  createContext(
    properties: Properties,
    devices: List<Handle>,
    notify?: Notify<(message: string) => void>,
  ): Handle;
  createContextFromType(
    properties: Properties,
    type: number,
    notify?: Notify<(message: string) => void>,
  ): Handle;
  retainContext(context: Handle): void;
  releaseContext(context: Handle): void;
  getContextInfo(context: Handle, name: number, capacity?: number): Uint8Array;
  setContextDestructorCallback(context: Handle, callback: (() => void) | null): void;
}

export interface QueueCalls {
  createCommandQueue(context: Handle, device: Handle, flags: number): Handle;
  createCommandQueueWithProperties(context: Handle, device: Handle, properties: Properties): Handle;
  retainCommandQueue(queue: Handle): void;
  releaseCommandQueue(queue: Handle): void;
  getCommandQueueInfo(queue: Handle, name: number, capacity?: number): Uint8Array;
  /** Gives the flags as they were. */
  setCommandQueueProperty(queue: Handle, flags: number, enable: boolean): number;
  setDefaultDeviceCommandQueue(context: Handle, device: Handle, queue: Handle): void;
  flush(queue: Handle): void;
  /**
   * Blocks as a wait for a marker would. A command that failed is no error here, unless it had no
   * event and no later event has told of it.
   */
  finish(queue: Handle): void;
}

export interface MemoryCalls {
  createBuffer(context: Handle, flags: number, size: number, host: HostMemory | null): Handle;
  createBufferWithProperties(
    context: Handle,
    properties: Properties,
    flags: number,
    size: number,
    host: HostMemory | null,
  ): Handle;
  /** The region is an origin and a size. */
  createSubBuffer(buffer: Handle, flags: number, createType: number, region: Sizes): Handle;
  createImage(
    context: Handle,
    flags: number,
    format: ImageFormat | null,
    description: ImageDescription | null,
    host: HostMemory | null,
  ): Handle;
  createImageWithProperties(
    context: Handle,
    properties: Properties,
    flags: number,
    format: ImageFormat | null,
    description: ImageDescription | null,
    host: HostMemory | null,
  ): Handle;
  createImage2D(
    context: Handle,
    flags: number,
    format: ImageFormat | null,
    width: number,
    height: number,
    rowPitch: number,
    host: HostMemory | null,
  ): Handle;
  createImage3D(
    context: Handle,
    flags: number,
    format: ImageFormat | null,
    width: number,
    height: number,
    depth: number,
    rowPitch: number,
    slicePitch: number,
    host: HostMemory | null,
  ): Handle;
  createPipe(
    context: Handle,
    flags: number,
    packetSize: number,
    maxPackets: number,
    properties: Properties,
  ): Handle;
  retainMemObject(mem: Handle): void;
  releaseMemObject(mem: Handle): void;
  getSupportedImageFormats(
    context: Handle,
    flags: number,
    imageType: number,
    room?: Room,
  ): ImageFormat[];
  getMemObjectInfo(mem: Handle, name: number, capacity?: number): Uint8Array;
  getImageInfo(image: Handle, name: number, capacity?: number): Uint8Array;
  getPipeInfo(pipe: Handle, name: number, capacity?: number): Uint8Array;
  setMemObjectDestructorCallback(mem: Handle, callback: (() => void) | null): void;
  /** Throws the reason where C gives only a null pointer. */
  svmAlloc(context: Handle, flags: number, size: number, alignment: number): bigint;
  svmFree(context: Handle, address: bigint): void;
  createSampler(context: Handle, normalized: boolean, addressing: number, filter: number): Handle;
  createSamplerWithProperties(context: Handle, properties: Properties): Handle;
  retainSampler(sampler: Handle): void;
  releaseSampler(sampler: Handle): void;
  getSamplerInfo(sampler: Handle, name: number, capacity?: number): Uint8Array;
}

/** Building, compiling and linking are done when the call returns, with or without `notify`. */
export interface ProgramCalls {
  createProgramWithSource(context: Handle, sources: List<Uint8Array | null>): Handle;
  /** `binaries` is null where C's lengths or binaries are. `statuses` is filled even on failure. */
  createProgramWithBinary(
    context: Handle,
    devices: List<Handle>,
    binaries: List<Uint8Array | null>,
    statuses: Int32Array | null,
  ): Handle;
  createProgramWithBuiltInKernels(
    context: Handle,
    devices: List<Handle>,
    names: string | null,
  ): Handle;
  createProgramWithIL(context: Handle, il: Uint8Array | null): Handle;
  retainProgram(program: Handle): void;
  releaseProgram(program: Handle): void;
  buildProgram(
    program: Handle,
    devices: List<Handle>,
    options: string | null,
    notify?: Notify<(program: Handle) => void>,
  ): void;
  compileProgram(
    program: Handle,
    devices: List<Handle>,
    options: string | null,
    headers: List<Handle>,
    headerNames: List<string | null>,
    notify?: Notify<(program: Handle) => void>,
  ): void;
  /** Throws a `LinkError` where the failure has a log. */
  linkProgram(
    context: Handle,
    devices: List<Handle>,
    options: string | null,
    programs: List<Handle>,
    notify?: Notify<(program: Handle) => void>,
  ): Handle;
  setProgramReleaseCallback(program: Handle, callback: (() => void) | null): void;
  setProgramSpecializationConstant(
    program: Handle,
    id: number,
    size: number,
    value: Uint8Array | null,
  ): void;
  /**
   * `CL_PROGRAM_BINARIES` gives the binaries end to end, to be cut by `CL_PROGRAM_BINARY_SIZES`.
   * Its `capacity` is still that of C's array of pointers, 8 bytes for each device.
   */
  getProgramInfo(program: Handle, name: number, capacity?: number): Uint8Array;
  getProgramBuildInfo(program: Handle, device: Handle, name: number, capacity?: number): Uint8Array;
}

export interface KernelCalls {
  createKernel(program: Handle, name: string | null): Handle;
  createKernelsInProgram(program: Handle, room?: Room): Handle[];
  cloneKernel(kernel: Handle): Handle;
  retainKernel(kernel: Handle): void;
  releaseKernel(kernel: Handle): void;
  /** `value` has `size` bytes, unless `size` is more than any argument can have. */
  setKernelArg(kernel: Handle, index: number, size: number, value: Uint8Array | null): void;
  setKernelArgSVMPointer(kernel: Handle, index: number, address: bigint): void;
  setKernelExecInfo(kernel: Handle, name: number, size: number, value: Uint8Array | null): void;
  getKernelInfo(kernel: Handle, name: number, capacity?: number): Uint8Array;
  getKernelArgInfo(kernel: Handle, index: number, name: number, capacity?: number): Uint8Array;
  getKernelWorkGroupInfo(
    kernel: Handle,
    device: Handle,
    name: number,
    capacity?: number,
  ): Uint8Array;
  /** One size for each dimension. C's null output arrives as `hasOutput` false. */
  getKernelSuggestedLocalWorkSizeKHR(
    queue: Handle,
    kernel: Handle,
    dimensions: number,
    globalOffset: Sizes,
    globalSize: Sizes,
    hasOutput: boolean,
  ): number[];
  getKernelSubGroupInfo(
    kernel: Handle,
    device: Handle,
    name: number,
    input: Uint8Array | null,
    capacity?: number,
  ): Uint8Array;
}

export interface EventCalls {
  /** Flushes the events' queues, and blocks until all have ended. */
  waitForEvents(events: List<Handle>): void;
  getEventInfo(event: Handle, name: number, capacity?: number): Uint8Array;
  getEventProfilingInfo(event: Handle, name: number, capacity?: number): Uint8Array;
  createUserEvent(context: Handle): Handle;
  setUserEventStatus(event: Handle, status: number): void;
  setEventCallback(
    event: Handle,
    status: number,
    callback: ((status: number) => void) | null,
  ): void;
  retainEvent(event: Handle): void;
  releaseEvent(event: Handle): void;
}

/** Every entry point of the C API. */
export interface EntryPoints
  extends PlatformCalls,
    ContextCalls,
    QueueCalls,
    MemoryCalls,
    ProgramCalls,
    KernelCalls,
    EventCalls,
    CommandCalls,
    GlCalls {}

export interface Driver extends EntryPoints {
  /** The twin of `waitForEvents` that leaves the event loop free, and holds it open. */
  waitForEventsAsync(events: List<Handle>): Promise<void>;
  /** Only WeftCL's own driver has them. */
  readonly extras?: DriverExtras;
}

export interface DriverExtras {
  /** Skips the event's command, or stops its launch between work-groups. The event then fails. */
  cancel(event: Handle): void;
  /** Makes code ahead of a launch: for this range, or code that serves any. */
  precompile(kernel: Handle, device: Handle, range?: NdRange): Promise<void>;
  /** A buffer's own bytes, where its device shares the host's memory. Invalid after its release. */
  viewBuffer(buffer: Handle): Uint8Array | undefined;
  /** Sends what the context's kernels write with `printf` there, and not to the host's output. */
  redirectPrintf(context: Handle, print: (text: Uint8Array) => void): void;
  /** Turns checked mode on for a context in which nothing has been made yet. */
  checkContext(context: Handle): void;
  findings(context: Handle): Finding[];
  kernelSignature(kernel: Handle): KernelSignature;
  buildDiagnostics(program: Handle, device: Handle): readonly Diagnostic[];
  /** Whether the event is known to have succeeded. It asks no device. */
  hasCompleted(event: Handle): boolean;
  /** Why the event's status is negative, if it is. */
  eventFailure(event: Handle): ClError | undefined;
  /**
   * Whether a queue or a kernel stays usable as it is, until the application releases or changes
   * something. A kernel is so from a launch on, while only the values of its arguments change.
   */
  isSteady(queueOrKernel: Handle): boolean;
  /** Takes in what the devices have finished, and runs the callbacks that are due. Never blocks. */
  poll(): void;
  /**
   * `waitForEvents` for a caller that can neither block nor wait for a promise's turn. Bad arguments
   * throw. `done` gets what the wait would have thrown, at once if the events have ended.
   */
  whenEnded(events: List<Handle>, done: (error?: ClError) => void): void;
  /** The same for `finish`. */
  whenFinished(queue: Handle, done: (error?: ClError) => void): void;
}

/** What a host other than this process's own JavaScript passes to `openWeftDriver`. */
export interface DriverHooks {
  /**
   * Opens the platform's devices, in place of the default ones. This is how a host brings its own
   * allocator and its own meaning of a host address. The runtime must therefore reach host memory
   * only through `Device.adopt` and the `read` and `write` commands.
   */
  openDevices?: () => Device[];
  /** The same for the GPUs, which come after those and are opened only when they are asked for. */
  openGpus?: () => Device[];
  /** How many GPUs that would give, if it is known without opening them. */
  countGpus?: () => number | undefined;
  handles?: HandleAllocator;
  /** Mappings are addresses and not arrays. Host memory may then come with a `byteLength` of 2^53 - 1. */
  mapsToAddresses?: boolean;
  /** With this the devices have `cl_khr_gl_sharing`. */
  gl?: GlSharing;
  /** The folder that relative `-I` paths start from, asked at each build. */
  currentFolder?: () => string;
  /** Takes a kernel's `printf` output, before its event completes. */
  print?: (text: Uint8Array) => void;
  /** Told of each command that fails by itself, and not because one that it waited for did. */
  onCommandFailure?: (error: ClError) => void;
}
