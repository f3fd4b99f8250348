/** The entry points for the platform, devices and contexts. */
import type { Handle, Room } from "../../runtime/api-types.js";
import { checkNotify, checkRoom, invalidValue, notNull } from "../../runtime/checks.js";
import {
  Context,
  checkContextProperties,
  contextInfo,
  createContext,
} from "../../runtime/context.js";
import { ClDevice } from "../../runtime/device.js";
import { deviceInfo } from "../../runtime/device-info.js";
import { answerInfo } from "../../runtime/info.js";
import { corePartitions, createSubDevices, fissionPartitions } from "../../runtime/partition.js";
import { Platform, platformInfo } from "../../runtime/platform.js";
import type { ContextCalls, PlatformCalls } from "../driver.js";
import { infoCall, resolveAll } from "./calls.js";

function checkListRoom(room: Room | undefined): void {
  checkRoom(room);
  if (room?.capacity === null && !room.wantsCount) {
    throw invalidValue("there is room for neither the list nor its length");
  }
}

export function platformCalls(platform: Platform): PlatformCalls {
  const { registry } = platform;
  const device = (handle: Handle): ClDevice => registry.resolve(ClDevice, handle);
  const givenOrOnly = (handle: Handle): Platform =>
    registry.resolve(Platform, handle || platform.handle);
  /** The device's clock is the host's too. */
  const now = (handle: Handle, hasOutputs: boolean): bigint => {
    const { backend } = device(handle);
    if (!hasOutputs) throw invalidValue("there is no room for the time");
    return backend.now();
  };
  return {
    getPlatformIDs(room) {
      checkListRoom(room);
      return [platform.handle];
    },
    getPlatformInfo: (handle, name, capacity) =>
      answerInfo(platformInfo, givenOrOnly(handle), name, capacity),
    getDeviceIDs(handle, type, room) {
      const owner = givenOrOnly(handle);
      checkListRoom(room);
      if (room?.capacity === null) return new Array(owner.countDevices(type)).fill(0);
      return owner.findDevices(type).map((found) => found.handle);
    },
    getDeviceInfo: infoCall(registry, ClDevice, deviceInfo),
    createSubDevices: (handle, properties, room) =>
      createSubDevices(device(handle), corePartitions, properties, room),
    retainDevice: (handle) => device(handle).retain(),
    releaseDevice: (handle) => device(handle).release(),
    createSubDevicesEXT: (handle, properties, room) =>
      createSubDevices(device(handle), fissionPartitions, properties, room),
    retainDeviceEXT: (handle) => device(handle).retain(),
    releaseDeviceEXT: (handle) => device(handle).release(),
    getDeviceAndHostTimer(handle, hasOutputs) {
      const time = now(handle, hasOutputs);
      return [time, time];
    },
    getHostTimer: (handle, hasOutputs) => [now(handle, hasOutputs)],
    // Both are hints, and the compiler keeps nothing worth freeing.
    unloadPlatformCompiler: (handle) => void registry.resolve(Platform, handle),
    unloadCompiler: () => {},
  };
}

export function contextCalls(platform: Platform): ContextCalls {
  const { registry } = platform;
  return {
    createContext(properties, devices, notify) {
      const gl = checkContextProperties(platform, properties);
      const callback = checkNotify(notify);
      return createContext(resolveAll(registry, ClDevice, devices), properties, callback, gl)
        .handle;
    },
    createContextFromType(properties, type, notify) {
      const gl = checkContextProperties(platform, properties);
      const callback = checkNotify(notify);
      return createContext(platform.findDevices(type), properties, callback, gl).handle;
    },
    retainContext: (handle) => registry.resolve(Context, handle).retain(),
    releaseContext: (handle) => registry.resolve(Context, handle).release(),
    getContextInfo: infoCall(registry, Context, contextInfo),
    setContextDestructorCallback(handle, callback) {
      registry.resolve(Context, handle).destructorCallbacks.push(notNull(callback, "the callback"));
    },
  };
}
