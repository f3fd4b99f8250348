/**
 * A family's device memory, the host's copy of its header and events, and the commands between the two.
 * They take turns: the host's copy is the true one whenever none of the family's kernels runs.
 */

import {
  CHOSEN_GROUP_SIZE,
  EVENT_BYTES,
  HEADER_BYTES,
  headerFields,
  QUEUE_ROW_BYTES,
  queueFields,
} from "../../compiler/enqueue/layout.js";
import type { Command, Device, DeviceMemory } from "../../devices/device.js";
import type { Handle } from "../api-types.js";
import { linear } from "../memory/box.js";
import { type DeviceQueue, MAX_EVENTS } from "./device-queue.js";
import { EventTable } from "./event-table.js";
import { type ChildCommand, damagedQueue, readRecords } from "./records.js";

/** What the library's functions are to know. */
export interface FamilyRules {
  queues: readonly DeviceQueue[];
  /** One of those, or 0. */
  defaultQueue: Handle;
  maxGroupSize: number;
  preferredMultiple: number;
  needsUniformGroups: boolean;
  tellsErrors: boolean;
}

const ZEROS = new Uint8Array(8);
const TABLE_BYTES = MAX_EVENTS * EVENT_BYTES;

function eventsOffsetFor({ queues }: FamilyRules): number {
  return HEADER_BYTES + queues.length * QUEUE_ROW_BYTES;
}

export function familyBytes(rules: FamilyRules): number {
  return rules.queues.reduce((sum, { size }) => sum + size, eventsOffsetFor(rules) + TABLE_BYTES);
}

export class FamilyMemory {
  readonly events: EventTable;
  private readonly memory: DeviceMemory;
  private readonly copy: Uint8Array;
  private readonly view: DataView;
  private readonly eventsOffset: number;
  /** Kernels take the lowest free rows, so the others are still zeros. */
  private usedEvents = MAX_EVENTS;

  /** Takes what the last family has left with the first queue, if that fits. Throws a `DeviceError`. */
  static open(device: Device, rules: FamilyRules): FamilyMemory {
    const keeper: DeviceQueue | undefined = rules.queues[0];
    const spare = keeper?.takeSpare();
    const fits = spare?.fits(rules);
    if (!fits) spare?.release();
    const memory = spare && fits ? spare : new FamilyMemory(device, rules);
    memory.writeRules(device, rules);
    return memory;
  }

  private constructor(device: Device, rules: FamilyRules) {
    this.eventsOffset = eventsOffsetFor(rules);
    this.copy = new Uint8Array(this.eventsOffset + TABLE_BYTES);
    this.view = new DataView(this.copy.buffer);
    this.events = new EventTable(new DataView(this.copy.buffer, this.eventsOffset));
    this.memory = device.allocate(familyBytes(rules));
  }

  get address(): bigint {
    return this.memory.address;
  }

  *clearEvents(): Generator<Command[], void, unknown> {
    const { eventsOffset } = this;
    const bytes = this.usedEvents * EVENT_BYTES;
    this.copy.fill(0, eventsOffset, eventsOffset + bytes);
    this.usedEvents = 0;
    this.events.liveCount = 0;
    const to = linear(this.memory, eventsOffset);
    if (bytes > 0) yield [{ kind: "fill", pattern: ZEROS, to, box: [bytes, 1, 1] }];
  }

  /** Hands the memory to kernels, with an empty log and so many free bytes in each queue. */
  publish(rooms: readonly number[]): Command {
    const { view } = this;
    this.set("logBytes", 0);
    this.set("liveEvents", this.events.liveCount);
    view.setBigUint64(headerFields.eventCursor, 0n, true);
    for (const [index, room] of rooms.entries()) {
      const at = HEADER_BYTES + index * QUEUE_ROW_BYTES + queueFields.room;
      view.setBigInt64(at, BigInt(room), true);
    }
    const bytes = this.copy.subarray(0, this.eventsOffset + this.usedEvents * EVENT_BYTES);
    return {
      kind: "write",
      from: linear(bytes, 0),
      to: linear(this.memory, 0),
      box: [bytes.length, 1, 1],
    };
  }

  /** Takes the memory back in two steps, of which the first tells how much there is to read. */
  *collect(): Generator<Command[], ChildCommand[], unknown> {
    const { view, copy, eventsOffset } = this;
    yield [this.read(0, copy.subarray(0, HEADER_BYTES))];
    const logBytes = view.getUint32(headerFields.logBytes, true);
    if (copy.length + logBytes > this.memory.byteLength) throw damagedQueue();
    const cursor = Number(view.getBigUint64(headerFields.eventCursor, true));
    this.usedEvents = Math.max(this.usedEvents, Math.min(cursor, MAX_EVENTS));
    this.events.liveCount = view.getUint32(headerFields.liveEvents, true);

    const table = copy.subarray(eventsOffset, eventsOffset + this.usedEvents * EVENT_BYTES);
    const log = new Uint8Array(logBytes);
    const reads: Command[] = [];
    if (table.length > 0) reads.push(this.read(eventsOffset, table));
    if (log.length > 0) reads.push(this.read(copy.length, log));
    if (reads.length > 0) yield reads;
    return readRecords(log.buffer);
  }

  release(): void {
    this.memory.release();
  }

  private fits(rules: FamilyRules): boolean {
    const isLargeEnough = this.memory.byteLength >= familyBytes(rules);
    return isLargeEnough && this.eventsOffset === eventsOffsetFor(rules);
  }

  private read(offset: number, into: Uint8Array): Command {
    const from = linear(this.memory, offset);
    return { kind: "read", from, to: linear(into, 0), box: [into.length, 1, 1] };
  }

  private set(field: keyof typeof headerFields, value: number | boolean): void {
    this.view.setUint32(headerFields[field], Number(value), true);
  }

  private writeRules({ description }: Device, rules: FamilyRules): void {
    const { view } = this;
    view.setBigUint64(headerFields.defaultQueue, BigInt(rules.defaultQueue), true);
    this.set("queueCount", rules.queues.length);
    this.set("eventsOffset", this.eventsOffset);
    this.set("eventCapacity", MAX_EVENTS);
    this.set("logOffset", this.copy.length);
    this.set("maxGroupSize", rules.maxGroupSize);
    this.set("chosenGroupSize", CHOSEN_GROUP_SIZE);
    this.set("preferredMultiple", rules.preferredMultiple);
    this.set("subGroupSize", description.subGroupSize);
    this.set("localMemoryBytes", description.localMemoryBytes);
    this.set("needsUniformGroups", rules.needsUniformGroups);
    this.set("tellsErrors", rules.tellsErrors);
    for (const [index, { handle }] of rules.queues.entries()) {
      const at = HEADER_BYTES + index * QUEUE_ROW_BYTES + queueFields.handle;
      view.setBigUint64(at, BigInt(handle), true);
    }
  }
}
