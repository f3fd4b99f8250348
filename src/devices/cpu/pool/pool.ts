/** JavaScript's side of the thread pool: it starts the threads and hands records to them. */
import { DeviceError } from "../../device.js";
import {
  type Address,
  allocationError,
  callAtTeardown,
  functionAt,
  libc,
  type NativeFunction,
  startThread,
  Words,
} from "../native.js";
import { Bell } from "./bell.js";
import type { poolExports } from "./code.js";
import { MAX_QUEUES, poolLayout, queueLayout, STACK_BYTES, workerLayout } from "./layout.js";
import type { PoolRecord } from "./records.js";

export type PoolRoutines = Record<(typeof poolExports)[number], Address>;

/** Compute units from `first` up to, but not including, `end`. */
export interface Units {
  first: number;
  end: number;
}

const PROT_NONE = 0;
const PROT_READ_WRITE = 3;
const MAP_PRIVATE_ANONYMOUS = process.platform === "darwin" ? 0x1002 : 0x22;
const STACK_GUARD_BYTES = 64 * 1024;

/** The last queue is outside the workers' sight, for what must run on the calling thread. */
const CALLER_QUEUE = MAX_QUEUES - 1;
/** Workers go on looking at this many queues even when none is in use. */
const KEPT_QUEUES = 4;

/** Threads outlive their device, so the collector must never take the memory that they read. */
const startedPools: Pool[] = [];

function mapStack(): Address {
  const stack = libc().mmap(null, STACK_BYTES, PROT_READ_WRITE, MAP_PRIVATE_ANONYMOUS, -1, 0);
  if (stack === -1) throw allocationError(STACK_BYTES);
  libc().mprotect(stack, STACK_GUARD_BYTES, PROT_NONE);
  return stack;
}

function queueOffset(queue: number): number {
  return poolLayout.queues + queue * queueLayout.size;
}

export class Pool {
  private readonly memory: Words;
  private readonly bell = new Bell();
  private readonly native: Record<
    "publish" | "assist" | "runAlone" | "runWhole" | "listen",
    NativeFunction
  >;
  private freeQueues: number[] = [];
  private queueCount = 0;

  constructor(
    readonly routines: PoolRoutines,
    unitCount: number,
  ) {
    const memory = new Words(poolLayout.workers + unitCount * workerLayout.size);
    this.memory = memory;
    this.native = {
      publish: functionAt(routines.publish, 2),
      assist: functionAt(routines.assist, 3),
      runAlone: functionAt(routines.runAlone, 3),
      runWhole: functionAt(routines.runWhole, 2),
      listen: functionAt(routines.listen, 1),
    };
    memory.set(poolLayout.bellReader, this.bell.reader);
    memory.set(poolLayout.bellWriter, this.bell.writer);
    memory.set(poolLayout.callerStack, mapStack());
    memory.set(poolLayout.caller + workerLayout.pool, memory.address);
    this.assignQueue(CALLER_QUEUE, { first: 0, end: 1 });
    startedPools.push(this);
    // Node frees the heap, and with it the pool's memory, when a Worker or the event loop ends.
    callAtTeardown(routines.shutDown, memory.address);
    for (let unit = 0; unit < unitCount; unit++) this.startWorker(unit);
  }

  private startWorker(unit: number): void {
    const { memory } = this;
    const offset = poolLayout.workers + unit * workerLayout.size;
    const worker = memory.address + offset;
    memory.set(offset + workerLayout.pool, memory.address);
    memory.set(offset + workerLayout.unit, unit);
    libc().pthread_mutex_init(worker + workerLayout.mutex, null);
    libc().pthread_cond_init(worker + workerLayout.condition, null);

    const thread = startThread(this.routines.workerMain, worker, STACK_BYTES);
    if (thread === undefined) {
      const reason = `the system refused to start thread ${unit + 1}; WEFTCL_THREADS can ask for fewer`;
      throw new DeviceError("resources", reason);
    }
    memory.set(offset + workerLayout.thread, thread);
    memory.set(poolLayout.unitCount, unit + 1);
  }

  private assignQueue(queue: number, units: Units): void {
    const offset = queueOffset(queue);
    this.memory.set(offset + queueLayout.pool, this.memory.address);
    this.memory.set(offset + queueLayout.firstUnit, units.first);
    this.memory.set(offset + queueLayout.endUnit, units.end);
  }

  get queuesInUse(): number {
    return this.queueCount - this.freeQueues.length;
  }

  hasFreeQueue(): boolean {
    return this.queuesInUse < CALLER_QUEUE;
  }

  takeQueue(units: Units): number {
    const queue = this.freeQueues.pop() ?? this.queueCount;
    this.assignQueue(queue, units);
    if (queue === this.queueCount) this.memory.setShared(poolLayout.queueCount, ++this.queueCount);
    return queue;
  }

  /** All its records must be done. */
  releaseQueue(queue: number): void {
    this.freeQueues.push(queue);
    if (this.queuesInUse === 0 && this.queueCount > KEPT_QUEUES) {
      this.freeQueues = [];
      this.queueCount = 0;
      this.memory.setShared(poolLayout.queueCount, 0);
    }
  }

  publish(queue: number, record: PoolRecord): void {
    this.native.publish(this.memory.address + queueOffset(queue), record.address);
  }

  runOnThisThread(record: PoolRecord): void {
    const { address } = this.memory;
    this.memory.set(poolLayout.caller + workerLayout.takesOnlyBrief, 0);
    this.native.runAlone(address, address + queueOffset(CALLER_QUEUE), record.address);
  }

  /** On this thread too, but in one piece, and with no completion. */
  runWhole(record: PoolRecord): void {
    this.native.runWhole(this.memory.address, record.address);
  }

  /** Changes whenever a record is done. */
  completions(): number {
    return this.memory.getShared(poolLayout.completions);
  }

  /** See the `assist` routine. */
  assist(seen: number, patienceNanoseconds: number, takesOnlyBrief: boolean): boolean {
    this.memory.set(poolLayout.caller + workerLayout.takesOnlyBrief, Number(takesOnlyBrief));
    return this.native.assist(this.memory.address, seen, patienceNanoseconds) !== 0;
  }

  /** Blocks while the completions are `seen`, as far as `Bell.block` does. */
  sleep(seen: number, descriptor: number, timeoutMilliseconds: number): void {
    this.native.listen(this.memory.address);
    if (this.completions() === seen) this.bell.block(descriptor, timeoutMilliseconds);
    this.memory.setShared(poolLayout.listening, 0);
  }

  /** Has the event loop call `onCompletion` after the next completion. */
  watch(onCompletion: () => void): void {
    this.bell.watch(onCompletion);
    this.memory.set(poolLayout.bellReader, -1);
    this.native.listen(this.memory.address);
  }

  stopWatching(): void {
    this.bell.letLoopEnd();
    this.memory.setShared(poolLayout.listening, 0);
  }
}
