/** Finding devices: WeftCL's own, and those of the machine's installed OpenCL drivers. */
import { openInstalledDriver, openOwnDriver } from "#host";
import type { Driver, Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import { checkInteger, checkOptions, choose, invalid } from "./checks.js";
import { readInt, readSize, readText } from "./info.js";
import { Resource, type ResourceKind } from "./resource.js";

const DEVICE_TYPES = {
  cpu: cl.CL_DEVICE_TYPE_CPU,
  gpu: cl.CL_DEVICE_TYPE_GPU,
  accelerator: cl.CL_DEVICE_TYPE_ACCELERATOR,
  custom: cl.CL_DEVICE_TYPE_CUSTOM,
};

export type DeviceType = "cpu" | "gpu" | "accelerator" | "custom";

export interface DeviceFilter {
  /** Part of a platform's name, vendor or version, in any case: "weftcl", "pocl", "intel". */
  platform?: string;
  type?: DeviceType;
}

/** @internal */
export interface Platform {
  driver: Driver;
  handle: Handle;
  name: string;
  /** Its name, vendor and version, in lower case. */
  searchText: string;
}

/** @internal */
export const OWN_PLATFORM = "WeftCL";

const ROOT_DEVICE: ResourceKind = { noun: "device", staleCode: cl.CL_INVALID_DEVICE, free() {} };
const SUB_DEVICE: ResourceKind = {
  ...ROOT_DEVICE,
  free: (driver, handle) => driver.releaseDevice(handle),
};

export class Device extends Resource {
  readonly name: string;
  readonly type: DeviceType;
  /** The name of its platform. */
  readonly platform: string;
  readonly vendor: string;
  readonly version: string;
  readonly driverVersion: string;
  readonly computeUnits: number;
  readonly memoryBytes: number;
  readonly maxBufferBytes: number;
  readonly localMemoryBytes: number;
  readonly maxWorkGroupSize: number;
  readonly supportsImages: boolean;
  readonly extensions: readonly string[];
  readonly #platform: Platform;

  /** @internal */
  constructor(platform: Platform, handle: Handle, kind: ResourceKind) {
    super(kind, platform.driver, handle);
    this.#platform = platform;

    const info = (name: number): Uint8Array => platform.driver.getDeviceInfo(handle, name);
    const typeBits = readInt(info(cl.CL_DEVICE_TYPE));
    const types = Object.keys(DEVICE_TYPES) as DeviceType[];
    this.name = readText(info(cl.CL_DEVICE_NAME)).trim();
    this.type = types.find((type) => DEVICE_TYPES[type] & typeBits) ?? "custom";
    this.platform = platform.name;
    this.vendor = readText(info(cl.CL_DEVICE_VENDOR));
    this.version = readText(info(cl.CL_DEVICE_VERSION)).trim();
    this.driverVersion = readText(info(cl.CL_DRIVER_VERSION));
    this.computeUnits = readInt(info(cl.CL_DEVICE_MAX_COMPUTE_UNITS));
    this.memoryBytes = readSize(info(cl.CL_DEVICE_GLOBAL_MEM_SIZE));
    this.maxBufferBytes = readSize(info(cl.CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    this.localMemoryBytes = readSize(info(cl.CL_DEVICE_LOCAL_MEM_SIZE));
    this.maxWorkGroupSize = readSize(info(cl.CL_DEVICE_MAX_WORK_GROUP_SIZE));
    this.supportsImages = readInt(info(cl.CL_DEVICE_IMAGE_SUPPORT)) !== 0;
    this.extensions = readText(info(cl.CL_DEVICE_EXTENSIONS)).match(/\S+/g) ?? [];
  }

  /** @internal */
  get home(): Platform {
    return this.#platform;
  }

  /** Makes sub-devices: as many as fit with that many compute units each, or one for each count. */
  partition(computeUnits: number | readonly number[]): Device[] {
    const check = (count: unknown): number =>
      checkInteger("a count of compute units", count, 1, this.computeUnits);
    const scheme = Array.isArray(computeUnits)
      ? [cl.CL_DEVICE_PARTITION_BY_COUNTS, ...computeUnits.map(check), 0]
      : [cl.CL_DEVICE_PARTITION_EQUALLY, check(computeUnits)];
    const handles = this.driver.createSubDevices(this.handle, [...scheme, 0]);
    return handles.map((handle) => new Device(this.#platform, handle, SUB_DEVICE));
  }
}

function platformsOf(driver: Driver): Platform[] {
  return driver.getPlatformIDs().map((handle) => {
    const texts = [cl.CL_PLATFORM_NAME, cl.CL_PLATFORM_VENDOR, cl.CL_PLATFORM_VERSION].map((name) =>
      readText(driver.getPlatformInfo(handle, name)),
    );
    return { driver, handle, name: texts[0], searchText: texts.join(" ").toLowerCase() };
  });
}

let own: Promise<Platform[]> | undefined;
let installed: Promise<Platform[]> | undefined;

function ownPlatforms(): Promise<Platform[]> {
  own ??= openOwnDriver().then(platformsOf);
  return own;
}

/** WeftCL's own ICD may be among them. It is left out, as a slower way to the same devices. */
function installedPlatforms(): Promise<Platform[]> {
  installed ??= openInstalledDriver().then((driver) =>
    driver ? platformsOf(driver).filter(({ name }) => name !== OWN_PLATFORM) : [],
  );
  return installed;
}

function namesOwn(name: string): boolean {
  return OWN_PLATFORM.toLowerCase().startsWith(name.toLowerCase());
}

/** Loads only the drivers that it must: other vendors' are slow to start. */
async function platformsNamed(name: string | undefined): Promise<Platform[]> {
  if (name === undefined) return [...(await ownPlatforms()), ...(await installedPlatforms())];
  if (typeof name !== "string") throw invalid("the platform", "a string", name);
  if (namesOwn(name)) return ownPlatforms();

  const wanted = name.toLowerCase();
  const others = await installedPlatforms();
  const found = others.filter(({ searchText }) => searchText.includes(wanted));
  if (found.length > 0) return found;
  const names = [OWN_PLATFORM, ...others.map((platform) => platform.name)].join(", ");
  const reason = `no platform matches '${name}'; this machine has: ${names}`;
  throw new cl.ClError(cl.CL_INVALID_PLATFORM, reason);
}

/**
 * The devices that match, and for each platform without one, why.
 * @internal
 */
export async function searchDevices(
  filter: DeviceFilter,
  anyType: number = cl.CL_DEVICE_TYPE_ALL,
): Promise<{ devices: Device[]; reasons: string[] }> {
  const { platform: name, type } = filter;
  const bits = type === undefined ? anyType : choose("the type", type, DEVICE_TYPES);
  const devices: Device[] = [];
  const reasons: string[] = [];
  for (const platform of await platformsNamed(name)) {
    try {
      const handles = platform.driver.getDeviceIDs(platform.handle, bits);
      devices.push(...handles.map((handle) => new Device(platform, handle, ROOT_DEVICE)));
    } catch (error) {
      if (!(error instanceof cl.ClError) || error.code !== cl.CL_DEVICE_NOT_FOUND) throw error;
      reasons.push(`${platform.name} has no ${type ?? "usable"} device: ${error.reason}`);
    }
  }
  return { devices, reasons };
}

/**
 * Of WeftCL, unless the filter names another platform.
 * @internal
 */
export async function firstDevice({ platform, type }: DeviceFilter): Promise<Device> {
  // Asking WeftCL for all its devices would start the GPU's driver.
  const isOwn = platform === undefined || (typeof platform === "string" && namesOwn(platform));
  const anyType = isOwn ? cl.CL_DEVICE_TYPE_DEFAULT : cl.CL_DEVICE_TYPE_ALL;
  const found = await searchDevices({ platform: platform ?? OWN_PLATFORM, type }, anyType);
  if (found.devices.length > 0) return found.devices[0];
  throw new cl.ClError(cl.CL_DEVICE_NOT_FOUND, found.reasons.join("; "));
}

/** Lists WeftCL's own devices, then those of the machine's installed OpenCL drivers. */
export async function listDevices(filter: DeviceFilter = {}): Promise<Device[]> {
  checkOptions(filter, ["platform", "type"]);
  return (await searchDevices(filter)).devices;
}
