/**
 * The engine where memory cannot be shared: one Worker has it, and runs all jobs in the order of
 * their arrival. Terminating that Worker is the only way to stop an endless kernel, and loses all.
 */
import type { DeviceError } from "../device.js";
import {
  deliver,
  type Engine,
  GRACE_MILLISECONDS,
  type Job,
  type Lane,
  type Ticket,
} from "./engine.js";
import { blockingError, lossError } from "./errors.js";
import type { WasmHost, WorkerHandle } from "./host.js";
import type { Reply, Request } from "./messages.js";
import { type Ending, PAGE_BYTES, packBox } from "./work.js";

/** Each launch holds memory from when it is sent. */
const MAX_SENT_JOBS = 1024;
/** A page that was busy finds its timers due and its messages unread. This lets them be read. */
const LAST_CALL_MILLISECONDS = 20;

interface SentJob {
  job: Job;
  lane: { unended: number };
  isCancelled: boolean;
  ending: Ending | undefined;
}

export class LoneWorker implements Engine {
  loss: DeviceError | undefined = undefined;
  readonly maxPages: number;
  readonly bytes = undefined;
  private worker: WorkerHandle | undefined = undefined;
  private isWorkerReady = false;
  private pages = 1;
  private nextId = 0;
  private replies = 0;
  /** Oldest first. */
  private readonly sent: SentJob[] = [];
  private onNews: (() => void) | undefined = undefined;
  private graceTimer: ReturnType<typeof setTimeout> | undefined = undefined;

  constructor(private readonly host: WasmHost) {
    this.maxPages = Math.floor(host.memoryBytes / PAGE_BYTES);
  }

  grow(pages: number): boolean {
    this.pages = pages;
    return true;
  }

  store(address: number, bytes: Uint8Array): void {
    const copy = new Uint8Array(bytes);
    this.post({ kind: "store", pages: this.pages, address, bytes: copy }, [copy.buffer]);
  }

  learn(code: number, module: WebAssembly.Module): void {
    this.post({ kind: "learn", code, module });
  }

  forget(code: number): void {
    this.post({ kind: "forget", code });
  }

  expect(): void {
    if (this.loss) return;
    this.worker ??= this.host.startWorker({
      onReply: (reply) => this.receive(reply),
      onFailure: (reason) => this.lose(`its Worker failed (${reason})`),
    });
  }

  openLane(): Lane {
    const lane = { unended: 0 };
    return {
      start: (job) => {
        // An earlier job may have yet to write the array that this one reads.
        const mustWait = (job.input && lane.unended > 0) || this.sent.length === MAX_SENT_JOBS;
        return mustWait ? undefined : this.send(job, lane);
      },
    };
  }

  news(): number {
    return this.replies;
  }

  awaitNews(): void {
    throw blockingError();
  }

  watch(onNews: () => void): void {
    this.onNews = onNews;
    this.worker?.keepAlive(true);
  }

  stopWatching(): void {
    this.onNews = undefined;
    this.worker?.keepAlive(false);
  }

  private post(request: Request, transfer?: ArrayBuffer[]): void {
    this.expect();
    this.worker?.post(request, transfer);
  }

  private send(job: Job, lane: SentJob["lane"]): Ticket {
    const work = job.prepare();
    const id = this.nextId++;
    const input = job.input && { ...job.input, from: packBox(job.input.from, job.input.box) };
    const request = { id, pages: this.pages, work, input, output: job.output };
    this.post({ kind: "run", ...request }, input && [input.from.memory.buffer]);
    const sent: SentJob = { job, lane, isCancelled: false, ending: undefined };
    this.sent.push(sent);
    lane.unended++;
    return {
      hasStarted: () => sent.ending !== undefined || (this.isWorkerReady && this.sent[0] === sent),
      cancel: (): void => {
        sent.isCancelled = true;
        this.post({ kind: "cancel", id });
        this.startGrace();
      },
      collect: () => sent.ending,
    };
  }

  private receive(reply: Reply): void {
    if (this.loss) return;
    this.isWorkerReady = true;
    clearTimeout(this.graceTimer);
    this.graceTimer = undefined;
    if (reply.kind === "ended") {
      const sent = this.sent.shift() as SentJob;
      if (reply.output) deliver(sent.job, reply.output, reply.ending);
      sent.ending = reply.ending;
      sent.lane.unended--;
    }
    this.startGrace();
    this.replies++;
    this.onNews?.();
  }

  /** Only a cancelled kernel that is running counts: one that waits its turn will be skipped. */
  private startGrace(): void {
    const running = this.isWorkerReady ? this.sent.at(0) : undefined;
    if (!running?.isCancelled || running.job.needsHostThread) return;
    const lose = (): void =>
      this.lose("a kernel had to be stopped by force on a page that is not cross-origin isolated");
    this.graceTimer ??= setTimeout(() => {
      this.graceTimer = setTimeout(lose, LAST_CALL_MILLISECONDS);
    }, GRACE_MILLISECONDS);
  }

  private lose(cause: string): void {
    this.loss ??= lossError(cause);
    this.worker?.terminate();
    this.worker = undefined;
    this.sent.length = 0;
    this.onNews?.();
  }
}
