/** Contexts, and the base of the objects that belong to one. */

import { SpanSet } from "../devices/spans.js";
import type { Properties } from "./api-types.js";
import type { Checker } from "./check/checker.js";
import { checkedMode } from "./checked-mode.js";
import { readProperties } from "./checks.js";
import * as cl from "./constants.js";
import type { ClDevice } from "./device.js";
import type { DeviceQueue } from "./enqueue/device-queue.js";
import { ClError } from "./error.js";
import type { GlContextName } from "./gl/host.js";
import { GL_PROPERTIES, glContextIn } from "./gl/properties.js";
import type { ShareGroup } from "./gl/share-group.js";
import { handles, type InfoTable, int32, int64 } from "./info.js";
import type { SvmAllocation } from "./memory/svm.js";
import { ClObject } from "./object.js";
import { Platform } from "./platform.js";

export class Context extends ClObject {
  static readonly noun = "context";
  static readonly invalidCode = cl.CL_INVALID_CONTEXT;

  readonly destructorCallbacks: (() => void)[] = [];
  /** The devices that the context's are, or are parts of. Each has a memory of its own. */
  readonly roots: readonly ClDevice[];
  /** The root that gets an object's first contents: one with the host's memory, if there is one. */
  readonly home: ClDevice;
  readonly hasOneMemory: boolean;
  readonly svmAllocations = new SpanSet<SvmAllocation>();
  /** What `get_default_queue` gives. A queue takes itself out when it is released. */
  readonly defaultQueues = new Map<ClDevice, DeviceQueue>();
  /** Takes the output of its kernels' `printf`. */
  print: (text: Uint8Array) => void;
  /** Present in checked mode, which must be chosen before any queue or program is made. */
  checker: Checker | undefined;
  /** Present if it was made from an OpenGL context. */
  shareGroup: ShareGroup | undefined = undefined;

  constructor(
    readonly platform: Platform,
    readonly devices: readonly ClDevice[],
    readonly properties: readonly number[],
    private readonly notify: ((message: string) => void) | undefined,
  ) {
    super(platform.registry);
    for (const device of devices) device.hold();
    this.roots = [...new Set(devices.map((device) => device.root))];
    this.home = this.roots.find((root) => root.description.sharesHostMemory) ?? this.roots[0];
    this.hasOneMemory = this.roots.length === 1;
    this.print = (text): void => platform.environment.print(text);
    if (platform.environment.checkLog) this.startChecking();
  }

  startChecking(): void {
    const { Checker } = checkedMode();
    this.checker ??= new Checker(this);
  }

  checks(device: ClDevice): boolean {
    return this.checker !== undefined && device.description.type === "cpu";
  }

  /** An object need fit only one of the devices. */
  get maxAllocationBytes(): number {
    return Math.max(...this.roots.map(({ description }) => description.maxAllocationBytes));
  }

  checkHasDevice(device: ClDevice): void {
    if (!device.findIn(this.devices)) {
      throw new ClError(cl.CL_INVALID_DEVICE, "the device is not one of the context's");
    }
  }

  checkOwns(object: ContextObject, what: string): void {
    if (object.context !== this) {
      throw new ClError(cl.CL_INVALID_CONTEXT, `the ${what} belongs to another context`);
    }
  }

  /** Tells the application of an error that no call of its own could return. */
  reportFailure(error: ClError): void {
    const { scheduler, environment } = this.platform;
    scheduler.defer(() => environment.onCommandFailure?.(error));
    scheduler.defer(() => this.notify?.(error.message));
  }

  reportFinding(report: string): void {
    const { scheduler, environment } = this.platform;
    environment.checkLog?.finding(report);
    scheduler.defer(() => this.notify?.(report));
  }

  protected dispose(): void {
    this.checker?.close();
    this.shareGroup?.leave();
    for (const device of this.devices) device.drop();
    for (const callback of this.destructorCallbacks.reverse()) {
      this.platform.scheduler.defer(callback);
    }
  }
}

export abstract class ContextObject extends ClObject {
  constructor(readonly context: Context) {
    super(context.registry);
    context.hold();
  }

  protected override destroy(): void {
    super.destroy();
    this.context.drop();
  }
}

/** Gives the OpenGL context that they name, if any. `code` refuses an unknown property. */
export function checkContextProperties(
  platform: Platform,
  properties: Properties,
  code: number = cl.CL_INVALID_PROPERTY,
): GlContextName | undefined {
  const known = [cl.CL_CONTEXT_PLATFORM, cl.CL_CONTEXT_INTEROP_USER_SYNC];
  if (platform.environment.gl) known.push(...GL_PROPERTIES);
  const values = readProperties(properties, known, code);
  platform.registry.resolve(Platform, values.get(cl.CL_CONTEXT_PLATFORM) ?? platform.handle);
  const userSync = values.get(cl.CL_CONTEXT_INTEROP_USER_SYNC) ?? cl.CL_FALSE;
  if (userSync !== cl.CL_FALSE && userSync !== cl.CL_TRUE) {
    throw new ClError(cl.CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a boolean");
  }
  return glContextIn(values);
}

export function createContext(
  devices: readonly ClDevice[],
  properties: Properties,
  notify: ((message: string) => void) | undefined,
  glContext?: GlContextName,
): Context {
  const [{ platform }] = devices;
  const context = new Context(platform, [...new Set(devices)], [...(properties ?? [])], notify);
  try {
    context.shareGroup = glContext && platform.environment.gl?.join(glContext);
  } catch (error) {
    context.release();
    throw error;
  }
  return context;
}

export const contextInfo: InfoTable<Context> = {
  [cl.CL_CONTEXT_REFERENCE_COUNT]: (context) => int32(context.referenceCount),
  [cl.CL_CONTEXT_NUM_DEVICES]: (context) => int32(context.devices.length),
  [cl.CL_CONTEXT_DEVICES]: (context) => handles(...context.devices),
  [cl.CL_CONTEXT_PROPERTIES]: (context) => int64(...context.properties),
};
