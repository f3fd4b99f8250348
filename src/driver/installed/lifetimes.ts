/**
 * Keeps JavaScript's arrays alive for as long as an installed driver may touch them: the source or
 * target of a transfer until it ends, and the storage of a `CL_MEM_USE_HOST_PTR` object until the
 * object is gone. The destructor callbacks of memory objects run at that same moment.
 *
 * An object counts as gone once the program has released it and the commands enqueued before that
 * have ended. The driver's own destructor callback would be exact, but see `callbacks.ts`.
 */
import type { Handle } from "../../runtime/api-types.js";
import {
  CL_COMPLETE,
  CL_INVALID_MEM_OBJECT,
  CL_INVALID_VALUE,
  CL_MEM_ASSOCIATED_MEMOBJECT,
  CL_MEM_FLAGS,
  CL_MEM_USE_HOST_PTR,
} from "../../runtime/constants.js";
import { ClError } from "../../runtime/error.js";
import type { EntryPoints } from "../driver.js";
import { type EventWatcher, infoNumber } from "./event-watcher.js";

interface MemRecord {
  references: number;
  parent: Handle;
  storage?: Uint8Array;
  destructors: (() => void)[];
}

export class Lifetimes {
  private readonly mems = new Map<Handle, MemRecord>();
  private readonly queueReferences = new Map<Handle, number>();
  /** The last commands of released queues. */
  private readonly draining = new Set<Promise<unknown>>();
  private readonly transfers = new Map<Handle, Uint8Array>();
  private readonly dying = new Set<MemRecord>();
  private sweepTimer?: NodeJS.Timeout;

  constructor(
    private readonly api: EntryPoints,
    private readonly watcher: EventWatcher,
  ) {}

  /** Takes over one reference to the event. */
  keepUntilEnded(event: Handle, array: Uint8Array): void {
    this.dropEndedTransfers();
    this.transfers.set(event, array);
    this.sweepTimer ??= setInterval(() => this.dropEndedTransfers(), 100).unref();
  }

  /** Stops at the first that is pending, so that a long queue of transfers costs linear time. */
  dropEndedTransfers(): void {
    for (const [event, array] of this.transfers) {
      const isPending = this.watcher.statusOf(event) > CL_COMPLETE;
      this.transfers.delete(event);
      if (isPending) {
        // To the back, so that one held by a user event does not keep those behind it.
        this.transfers.set(event, array);
        return;
      }
      this.api.releaseEvent(event);
    }
    clearInterval(this.sweepTimer);
    this.sweepTimer = undefined;
  }

  addMem(mem: Handle, host: unknown): void {
    const info = (name: number): number => infoNumber(this.api.getMemObjectInfo(mem, name));
    const isStorage = host instanceof Uint8Array && info(CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR;
    const parent = info(CL_MEM_ASSOCIATED_MEMOBJECT);
    this.retainMem(parent);
    this.mems.set(mem, {
      references: 1,
      parent,
      storage: isStorage ? host : undefined,
      destructors: [],
    });
  }

  retainMem(mem: Handle): void {
    const record = this.mems.get(mem);
    if (record) record.references++;
  }

  releaseMem(mem: Handle): void {
    const record = this.mems.get(mem);
    if (!record || --record.references > 0) return;
    this.mems.delete(mem);
    if (record.storage || record.destructors.length > 0) {
      this.dying.add(record);
      const lastCommands = [...this.queueReferences.keys()].map((queue) => this.drained(queue));
      Promise.all([...lastCommands, ...this.draining]).then(() => {
        this.dying.delete(record);
        for (const destructor of record.destructors.reverse()) destructor();
      });
    }
    this.releaseMem(record.parent);
  }

  addDestructor(mem: Handle, callback: (() => void) | null): void {
    const record = this.mems.get(mem);
    if (!record) throw new ClError(CL_INVALID_MEM_OBJECT, "not a memory object of this driver");
    if (!callback) throw new ClError(CL_INVALID_VALUE, "the callback is null");
    record.destructors.push(callback);
  }

  retainQueue(queue: Handle): void {
    this.queueReferences.set(queue, (this.queueReferences.get(queue) ?? 0) + 1);
  }

  /** Comes before the driver's own release, while the queue still takes commands. */
  releaseQueue(queue: Handle): void {
    const references = this.queueReferences.get(queue) ?? 0;
    if (references > 1) {
      this.queueReferences.set(queue, references - 1);
    } else if (this.queueReferences.delete(queue) && this.mems.size > 0) {
      const drained: Promise<unknown> = this.drained(queue).then(() =>
        this.draining.delete(drained),
      );
      this.draining.add(drained);
    }
  }

  private drained(queue: Handle): Promise<unknown> {
    const marker = this.api.enqueueMarkerWithWaitList(queue, [], true);
    const ended = this.watcher.ended(marker);
    this.api.releaseEvent(marker);
    return ended;
  }
}
