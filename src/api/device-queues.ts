/** The default device queues of a context, each made when a kernel that may use it is first launched. */
import type { Handle } from "../driver/index.js";
import * as cl from "../driver/index.js";
import type { Context } from "./context.js";
import type { Device } from "./device.js";
import { ContextResource, type ResourceKind } from "./resource.js";

const DEVICE_QUEUE: ResourceKind = {
  noun: "device queue",
  staleCode: cl.CL_INVALID_COMMAND_QUEUE,
  free: (driver, handle) => driver.releaseCommandQueue(handle),
};

class DeviceQueue extends ContextResource {
  constructor(context: Context, device: Device) {
    const flags =
      cl.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
      cl.CL_QUEUE_ON_DEVICE |
      cl.CL_QUEUE_ON_DEVICE_DEFAULT;
    const properties = [cl.CL_QUEUE_PROPERTIES, flags, 0];
    const { driver, handle: owner } = context;
    const handle = driver.createCommandQueueWithProperties(owner, device.handle, properties);
    super(DEVICE_QUEUE, context, handle);
  }
}

/** @internal */
export class DeviceQueues {
  private readonly byDevice = new Map<Handle, DeviceQueue>();

  constructor(private readonly context: Context) {}

  handleFor(device: Device): Handle {
    const queue = this.byDevice.get(device.handle) ?? new DeviceQueue(this.context, device);
    this.byDevice.set(device.handle, queue);
    return queue.handle;
  }
}
