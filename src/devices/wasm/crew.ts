/** The pool's Workers: started when there is work for them, and replaced if they must be stopped. */
import type { Control, Units } from "./control.js";
import type { WasmHost, WorkerHandle, WorkerListener } from "./host.js";
import type { CodeMessage } from "./messages.js";

/** A terminated Worker, which may still be writing to the memory. */
interface Casualty {
  thread: number;
  hasEnded(): boolean;
  onEnd(): void;
}

export class Crew {
  /** By thread. A casualty keeps its place, and so its scratch memory, until it has ended. */
  private readonly workers: WorkerHandle[] = [];
  private readonly modules = new Map<number, WebAssembly.Module>();
  private casualties: Casualty[] = [];
  private isKeptAlive = false;

  constructor(
    private readonly host: WasmHost,
    private readonly memory: WebAssembly.Memory,
    private readonly control: Control,
    private readonly listener: WorkerListener,
  ) {}

  /** Sees that this many of the units have a Worker. */
  muster(count: number, units: Units): void {
    const end = Math.min(units.first + count, units.end);
    for (let thread = units.first; thread < end; thread++) {
      this.workers[thread] ??= this.start(thread);
    }
  }

  tell(message: CodeMessage): void {
    if (message.kind === "learn") this.modules.set(message.code, message.module);
    else this.modules.delete(message.code);
    for (const worker of this.workers) worker?.post(message);
  }

  keepAlive(isKept: boolean): void {
    if (isKept === this.isKeptAlive) return;
    this.isKeptAlive = isKept;
    for (const worker of this.workers) worker?.keepAlive(isKept);
  }

  /** Terminates the Workers that are in the record, and finishes their steps once they have ended. */
  evict(queue: number, record: number): void {
    this.workers.forEach((worker, thread) => {
      const steps = this.control.doom(thread, record);
      if (steps === 0) return;
      const onEnd = (): void => this.control.finish(queue, record, steps);
      this.casualties.push({ thread, hasEnded: worker.terminate(), onEnd });
    });
  }

  replaceCasualties(): void {
    const ended = this.casualties.filter((casualty) => casualty.hasEnded());
    this.casualties = this.casualties.filter((casualty) => !ended.includes(casualty));
    for (const { thread, onEnd } of ended) {
      onEnd();
      this.workers[thread] = this.start(thread);
    }
  }

  disband(): void {
    for (const worker of this.workers.splice(0)) worker?.terminate();
    this.casualties = [];
  }

  private start(thread: number): WorkerHandle {
    const worker = this.host.startWorker(this.listener);
    worker.keepAlive(this.isKeptAlive);
    worker.post({ kind: "join", thread, memory: this.memory, control: this.control.buffer });
    for (const [code, module] of this.modules) worker.post({ kind: "learn", code, module });
    return worker;
  }
}
