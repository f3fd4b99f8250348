/** WeftCL's public interface. Whatever is exported here stays supported. */
/// <reference lib="esnext.disposable" preserve="true" />
export type { Argument, Arguments, LocalMemory, Value } from "./api/arguments.js";
export type { ArrayType, TypedArray } from "./api/arrays.js";
export type { DeviceBuffer, Mapping } from "./api/buffer.js";
export { type Context, type ContextOptions, createContext } from "./api/context.js";
export { type Device, type DeviceFilter, listDevices } from "./api/device.js";
export type { ClEvent, Profile, UserEvent } from "./api/event.js";
export type { DeviceImage, ImageOptions } from "./api/image.js";
export type { Kernel, LaunchOptions } from "./api/kernel.js";
export type { StructType } from "./api/layouts.js";
export type { Parameter } from "./api/parameters.js";
export type { Pipe } from "./api/pipe.js";
export {
  type BuildDiagnostic,
  BuildError,
  type BuildOptions,
  type Program,
} from "./api/program.js";
export type { ProgramSource } from "./api/program-source.js";
export type { CommandOptions, Queue, QueueOptions } from "./api/queue.js";
export type { Range } from "./api/range.js";
export type { Sampler, SamplerOptions } from "./api/sampler.js";
export type { StructBuffer } from "./api/struct-buffer.js";
export { ClError, type Finding, type FindingSide } from "./driver/index.js";
