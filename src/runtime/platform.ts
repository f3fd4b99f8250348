/** The platform: the root of all objects, and the runtime's only way to the world around it. */
import type { Compilation, Environment as CompilerEnvironment } from "../compiler/compile.js";
import type { CxxCompiler } from "../compiler/cxx.js";
import { type Device, DeviceError } from "../devices/device.js";
import type { HandleAllocator } from "./api-types.js";
import * as claims from "./capabilities.js";
import type { CheckLog } from "./check/checker.js";
import * as cl from "./constants.js";
import { ClDevice } from "./device.js";
import { ClError } from "./error.js";
import type { GlSharing } from "./gl/share-group.js";
import {
  hex,
  type InfoTable,
  int64,
  type NameVersion,
  names,
  nameVersions,
  text,
  version,
} from "./info.js";
import { ClObject, Registry } from "./object.js";
import { Scheduler } from "./queue/scheduler.js";

export interface BuildCache {
  /** Gives what `compile` would. `request` tells all that shapes that, besides the environment. */
  recall(
    request: string[],
    environment: CompilerEnvironment,
    compile: (environment: CompilerEnvironment) => Compilation,
  ): Compilation;
}

export interface Environment {
  /** Called when a device is first asked for. Throws a `DeviceError` that says why none opens. */
  openDevices(): Device[];
  /** Called only when a GPU could be the answer, since their driver is slow to start. */
  openGpus(): Device[];
  /** How many that would give, if it is known without their driver. */
  countGpus?(): number | undefined;
  /** The text of a file that a program includes, if there is one at this path. */
  readInclude(path: string): string | undefined;
  buildCache?(): BuildCache | undefined;
  /** Called when the extensions are first asked for, or C++ is first built. */
  findCxxCompiler?(): CxxCompiler | undefined;
  print(text: Uint8Array): void;
  /** If present, every context is checked. */
  checkLog?: CheckLog;
  handles?: HandleAllocator;
  mapsToAddresses?: boolean;
  /** Present where the host can share with OpenGL. */
  gl?: GlSharing;
  onCommandFailure?(error: ClError): void;
}

const DEVICE_TYPES =
  cl.CL_DEVICE_TYPE_DEFAULT |
  cl.CL_DEVICE_TYPE_CPU |
  cl.CL_DEVICE_TYPE_GPU |
  cl.CL_DEVICE_TYPE_ACCELERATOR |
  cl.CL_DEVICE_TYPE_CUSTOM;

function checkDeviceTypes(types: number): void {
  if (types === cl.CL_DEVICE_TYPE_ALL || (types !== 0 && types === (types & DEVICE_TYPES))) return;
  throw new ClError(cl.CL_INVALID_DEVICE_TYPE, `${hex(types)} is not a device type`);
}

export class Platform extends ClObject {
  static readonly noun = "platform";
  static readonly invalidCode = cl.CL_INVALID_PLATFORM;

  readonly scheduler = new Scheduler();
  private cpus?: ClDevice[];
  /** Why there is no CPU device. */
  private cpuFailure?: string;
  private openedGpus?: ClDevice[];
  private cxx?: { compiler: CxxCompiler | undefined };

  constructor(readonly environment: Environment) {
    super(new Registry(environment.handles));
  }

  /** The root devices of these types, of which there is at least one. The first is the default. */
  findDevices(types: number): ClDevice[] {
    checkDeviceTypes(types);
    const cpus = this.openCpus();
    const wantsDefault = types & cl.CL_DEVICE_TYPE_DEFAULT;
    const needsGpus = types & cl.CL_DEVICE_TYPE_GPU || (wantsDefault && cpus.length === 0);
    const found = [...cpus, ...(needsGpus ? this.gpus : [])].filter(
      (device, index) => types & device.type || (index === 0 && wantsDefault),
    );
    if (found.length > 0) return found;
    const failure = types === cl.CL_DEVICE_TYPE_GPU ? undefined : this.cpuFailure;
    throw new ClError(cl.CL_DEVICE_NOT_FOUND, failure ?? "WeftCL has no device of this type here");
  }

  /** How many `findDevices` would give. It opens the GPUs only if their count is unknown. */
  countDevices(types: number): number {
    checkDeviceTypes(types);
    const gpuCount = types & cl.CL_DEVICE_TYPE_GPU ? this.gpuCount : 0;
    if (gpuCount === 0) return this.findDevices(types).length;
    const wantsCpus = types & (cl.CL_DEVICE_TYPE_CPU | cl.CL_DEVICE_TYPE_DEFAULT);
    return gpuCount + (wantsCpus ? this.openCpus().length : 0);
  }

  /** Those that all its devices have. */
  get extensions(): NameVersion[] {
    return this.withHostExtensions(this.gpuCount > 0 ? claims.commonExtensions : claims.extensions);
  }

  get cxxCompiler(): CxxCompiler | undefined {
    this.cxx ??= { compiler: this.environment.findCxxCompiler?.() };
    return this.cxx.compiler;
  }

  /** Adds those that depend on the host, and on what is installed. */
  withHostExtensions(extensions: NameVersion[]): NameVersion[] {
    const all = [...extensions];
    if (this.environment.gl) all.push(claims.glExtension);
    if (this.cxxCompiler) all.push(claims.cxxExtension);
    return all;
  }

  private get gpuCount(): number {
    return this.openedGpus?.length ?? this.environment.countGpus?.() ?? this.gpus.length;
  }

  private get gpus(): ClDevice[] {
    this.openedGpus ??= this.environment.openGpus().map((device) => new ClDevice(this, device));
    return this.openedGpus;
  }

  private openCpus(): ClDevice[] {
    if (this.cpus?.some(({ backend }) => backend.isLost)) this.cpus = undefined;
    try {
      this.cpus ??= this.environment.openDevices().map((device) => new ClDevice(this, device));
      return this.cpus;
    } catch (error) {
      if (!(error instanceof DeviceError)) throw error;
      this.cpuFailure = error.message;
      return [];
    }
  }

  /** The API has no call that releases a platform. */
  protected dispose(): void {}
}

export const platformInfo: InfoTable<Platform> = {
  [cl.CL_PLATFORM_PROFILE]: () => text(claims.PROFILE),
  [cl.CL_PLATFORM_VERSION]: () => text(claims.API_VERSION_TEXT),
  [cl.CL_PLATFORM_NUMERIC_VERSION]: () => version(claims.API_VERSION),
  [cl.CL_PLATFORM_NAME]: () => text(claims.PLATFORM_NAME),
  [cl.CL_PLATFORM_VENDOR]: () => text(claims.PLATFORM_NAME),
  [cl.CL_PLATFORM_EXTENSIONS]: (platform) => names(platform.extensions),
  [cl.CL_PLATFORM_EXTENSIONS_WITH_VERSION]: (platform) => nameVersions(platform.extensions),
  [cl.CL_PLATFORM_HOST_TIMER_RESOLUTION]: () => int64(1),
  [cl.CL_PLATFORM_ICD_SUFFIX_KHR]: () => text("WEFT"),
};
