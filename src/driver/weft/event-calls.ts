/** The entry points for command-queues and events. */

import type { Handle } from "../../runtime/api-types.js";
import { notNull } from "../../runtime/checks.js";
import { Context } from "../../runtime/context.js";
import { ClDevice } from "../../runtime/device.js";
import { DeviceQueue, setDefaultQueue } from "../../runtime/enqueue/device-queue.js";
import { answerInfo } from "../../runtime/info.js";
import type { Platform } from "../../runtime/platform.js";
import { ClEvent, createUserEvent, eventInfo, profilingInfo } from "../../runtime/queue/event.js";
import {
  createQueue,
  createQueueWithProperties,
  Queue,
  queueInfo,
} from "../../runtime/queue/queue.js";
import { block, whenEnded, whenFinished } from "../../runtime/queue/waits.js";
import type { EventCalls, QueueCalls } from "../driver.js";
import type { Present } from "./absent-calls.js";
import { infoCall, resolveAll } from "./calls.js";

export function queueCalls({ registry, scheduler }: Platform): Present<QueueCalls> {
  const queue = (handle: Handle): Queue => registry.resolve(Queue, handle);
  const anyQueue = (handle: Handle): Queue | DeviceQueue => {
    const found = registry.find(handle);
    return found instanceof DeviceQueue ? found : queue(handle);
  };
  const context = (handle: Handle): Context => registry.resolve(Context, handle);
  const device = (handle: Handle): ClDevice => registry.resolve(ClDevice, handle);
  return {
    createCommandQueue: (owner, target, flags) =>
      createQueue(context(owner), device(target), flags).handle,
    createCommandQueueWithProperties: (owner, target, properties) =>
      createQueueWithProperties(context(owner), device(target), properties).handle,
    setDefaultDeviceCommandQueue: (owner, target, handle) =>
      setDefaultQueue(context(owner), device(target), handle),
    retainCommandQueue: (handle) => anyQueue(handle).retain(),
    releaseCommandQueue: (handle) => anyQueue(handle).release(),
    getCommandQueueInfo: (handle, name, capacity) =>
      answerInfo(queueInfo, anyQueue(handle), name, capacity),
    setCommandQueueProperty: (handle, flags, enable) => queue(handle).changeFlags(flags, enable),
    flush: (handle) => void queue(handle),
    finish: (handle) => block(scheduler, (done) => whenFinished(queue(handle), done)),
  };
}

export function eventCalls({ registry, scheduler }: Platform): EventCalls {
  const event = (handle: Handle): ClEvent => registry.resolve(ClEvent, handle);
  return {
    waitForEvents: (events) =>
      block(scheduler, (done) => whenEnded(resolveAll(registry, ClEvent, events), done)),
    getEventInfo: infoCall(registry, ClEvent, eventInfo),
    getEventProfilingInfo: infoCall(registry, ClEvent, profilingInfo),
    createUserEvent: (context) => createUserEvent(registry.resolve(Context, context)).handle,
    setUserEventStatus: (handle, status) => event(handle).setUserStatus(status),
    setEventCallback: (handle, status, callback) =>
      event(handle).addCallback(status, notNull(callback, "the callback")),
    retainEvent: (handle) => event(handle).retain(),
    releaseEvent: (handle) => event(handle).release(),
  };
}
