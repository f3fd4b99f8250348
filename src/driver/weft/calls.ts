/** What the groups of entry points share. */
import type { Handle, List } from "../../runtime/api-types.js";
import { nonEmpty } from "../../runtime/checks.js";
import { answerInfo, type InfoTable } from "../../runtime/info.js";
import type { ClObject, ObjectClass, Registry } from "../../runtime/object.js";
import type { Order } from "../../runtime/queue/command.js";
import { Queue } from "../../runtime/queue/queue.js";

export function infoCall<Instance extends ClObject>(
  registry: Registry,
  type: ObjectClass<Instance>,
  table: InfoTable<Instance>,
): (handle: Handle, name: number, capacity?: number) => Uint8Array {
  return (handle, name, capacity) =>
    answerInfo(table, registry.resolve(type, handle), name, capacity);
}

/** Resolves a list that must not be empty. */
export function resolveAll<Instance extends ClObject>(
  registry: Registry,
  type: ObjectClass<Instance>,
  handles: List<Handle>,
): Instance[] {
  return nonEmpty(handles, `${type.noun}s`).map((handle) => registry.resolve(type, handle));
}

/** The part of every enqueue that is the same. `prepare` checks the rest and makes the command. */
export function enqueue(
  registry: Registry,
  queueHandle: Handle,
  waitList: List<Handle>,
  wantEvent: boolean,
  prepare: (queue: Queue) => Order,
): Handle {
  const queue = registry.resolve(Queue, queueHandle);
  const events = queue.resolveWaitList(waitList);
  return queue.enqueue(prepare(queue), events, wantEvent);
}
