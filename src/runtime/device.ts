/** A device or sub-device as the API shows it. */
import type { Claims } from "../compiler/spirv/features.js";
import type { Device, DeviceDescription } from "../devices/device.js";
import { commonExtensions, commonFeatures, extensions, languageFeatures } from "./capabilities.js";
import * as cl from "./constants.js";
import { ClError } from "./error.js";
import type { NameVersion } from "./info.js";
import { ClObject } from "./object.js";
import type { Platform } from "./platform.js";

export interface Partition {
  parent: ClDevice;
  /** Counted among the root device's compute units. */
  firstUnit: number;
  /** The list that asked for it, with its terminator. */
  properties: readonly number[];
}

const SVM_CAPABILITIES = {
  none: 0,
  coarse: cl.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
  fine:
    cl.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
    cl.CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
    cl.CL_DEVICE_SVM_ATOMICS,
};

export class ClDevice extends ClObject {
  static readonly noun = "device";
  static readonly invalidCode = cl.CL_INVALID_DEVICE;

  /** The device that owns the memory and the programs that this one uses. */
  readonly root: ClDevice;
  readonly description: DeviceDescription;

  constructor(
    readonly platform: Platform,
    readonly backend: Device,
    readonly partition?: Partition,
  ) {
    super(platform.registry);
    this.root = partition?.parent.hold().root ?? this;
    this.description = backend.description;
  }

  get type(): number {
    return this.description.type === "cpu" ? cl.CL_DEVICE_TYPE_CPU : cl.CL_DEVICE_TYPE_GPU;
  }

  get extensions(): NameVersion[] {
    return this.description.type === "cpu" ? extensions : commonExtensions;
  }

  /** With those that depend on what is installed. */
  get reportedExtensions(): NameVersion[] {
    return this.platform.withHostExtensions(this.extensions);
  }

  /** The optional features of OpenCL C. */
  get features(): NameVersion[] {
    return this.description.type === "cpu" ? languageFeatures : commonFeatures;
  }

  hasFeature(feature: string): boolean {
    return this.features.some(({ name }) => name === feature);
  }

  /** What its compilers may use. */
  get claims(): Claims {
    const nameOf = ({ name }: NameVersion): string => name;
    return { extensions: this.extensions.map(nameOf), features: this.features.map(nameOf) };
  }

  /** The properties that its queues can have. */
  get queueFlags(): number {
    const common = cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE + cl.CL_QUEUE_PROFILING_ENABLE;
    const isCpu = this.description.type === "cpu";
    return isCpu ? common + cl.CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL : common;
  }

  get svmCapabilities(): number {
    return SVM_CAPABILITIES[this.description.sharedMemoryGrain ?? "none"];
  }

  checkHasSvm(): void {
    if (this.svmCapabilities !== 0) return;
    throw new ClError(cl.CL_INVALID_OPERATION, "the device does not support shared virtual memory");
  }

  get canPartition(): boolean {
    return this.description.type === "cpu" && this.description.computeUnits > 1;
  }

  /** This device if it is in the list, or else the nearest there that it was cut from. */
  findIn(devices: readonly ClDevice[]): ClDevice | undefined {
    return devices.includes(this) ? this : this.partition?.parent.findIn(devices);
  }

  override retain(): void {
    if (this.partition) super.retain();
  }

  override release(): void {
    if (this.partition) super.release();
  }

  protected dispose(): void {
    this.partition?.parent.drop();
  }
}
