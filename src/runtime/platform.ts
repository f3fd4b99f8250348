/** The platform: the root of all objects, and the runtime's only way to the world around it. */
import { type Device, DeviceError } from "../devices/device.js";
import type { HandleAllocator } from "./api-types.js";
import * as claims from "./capabilities.js";
import * as cl from "./constants.js";
import { ClDevice } from "./device.js";
import { ClError } from "./error.js";
import { hex, type InfoTable, int64, names, nameVersions, text, version } from "./info.js";
import { ClObject, Registry } from "./object.js";
import { Scheduler } from "./queue/scheduler.js";

export interface Environment {
  /** Called when a device is first asked for. Throws a `DeviceError` that says why none opens. */
  openDevices(): Device[];
  /** The text of a file that a program includes, if there is one at this path. */
  readInclude(path: string): string | undefined;
  print(text: Uint8Array): void;
  handles?: HandleAllocator;
  mapsToAddresses?: boolean;
  onCommandFailure?(error: ClError): void;
}

const DEVICE_TYPES =
  cl.CL_DEVICE_TYPE_DEFAULT |
  cl.CL_DEVICE_TYPE_CPU |
  cl.CL_DEVICE_TYPE_GPU |
  cl.CL_DEVICE_TYPE_ACCELERATOR |
  cl.CL_DEVICE_TYPE_CUSTOM;

export class Platform extends ClObject {
  static readonly noun = "platform";
  static readonly invalidCode = cl.CL_INVALID_PLATFORM;

  readonly scheduler = new Scheduler();
  private devices?: ClDevice[];

  constructor(readonly environment: Environment) {
    super(new Registry(environment.handles));
  }

  /** The root devices of these types, of which there is at least one. The first is the default. */
  findDevices(types: number): ClDevice[] {
    if (types !== cl.CL_DEVICE_TYPE_ALL && (types === 0 || types !== (types & DEVICE_TYPES))) {
      throw new ClError(cl.CL_INVALID_DEVICE_TYPE, `${hex(types)} is not a device type`);
    }
    this.devices ??= this.openDevices();
    const found = this.devices.filter(
      (device, index) => types & (device.type | (index === 0 ? cl.CL_DEVICE_TYPE_DEFAULT : 0)),
    );
    if (found.length === 0) {
      throw new ClError(cl.CL_DEVICE_NOT_FOUND, "WeftCL has no device of this type here");
    }
    return found;
  }

  private openDevices(): ClDevice[] {
    try {
      return this.environment.openDevices().map((device) => new ClDevice(this, device));
    } catch (error) {
      if (!(error instanceof DeviceError)) throw error;
      throw new ClError(cl.CL_DEVICE_NOT_FOUND, error.message);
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
  [cl.CL_PLATFORM_EXTENSIONS]: () => names(claims.extensions),
  [cl.CL_PLATFORM_EXTENSIONS_WITH_VERSION]: () => nameVersions(claims.extensions),
  [cl.CL_PLATFORM_HOST_TIMER_RESOLUTION]: () => int64(1),
  [cl.CL_PLATFORM_ICD_SUFFIX_KHR]: () => text("WEFT"),
};
