/** The page's side of the device's thread. One job runs at a time. */
import type { Finding } from "../../index.js";
import type { Frame, Job } from "./execute.js";
import type { Failure, Report } from "./worker.js";

export interface RunListener {
  frame(frame: Frame): void;
  print(text: string): void;
  /** All so far, after each frame of a checked job. */
  findings(findings: Finding[]): void;
  /** Not called for a job that is stopped. */
  end(failure?: Failure): void;
}

export class Runner {
  #worker?: Worker;
  #listener?: RunListener;

  start(job: Job, listener: RunListener): void {
    this.stop();
    this.#listener = listener;
    this.#worker ??= this.#openWorker();
    this.#worker.postMessage(job);
  }

  stop(): void {
    if (this.#listener) this.#discardWorker();
  }

  #openWorker(): Worker {
    const worker = new Worker(new URL("run-worker.js", document.baseURI), { type: "module" });
    const receive = (report: Report): void => {
      if (worker === this.#worker) this.#receive(report);
    };
    worker.onmessage = ({ data }: MessageEvent<Report>): void => receive(data);
    worker.onerror = ({ message = "the device could not be loaded" }): void =>
      receive({ kind: "end", failure: { message } });
    return worker;
  }

  #receive(report: Report): void {
    const listener = this.#listener;
    if (report.kind === "frame") listener?.frame(report.frame);
    if (report.kind === "print") listener?.print(report.text);
    if (report.kind === "findings") listener?.findings(report.findings);
    if (report.kind !== "end") return;
    this.#listener = undefined;
    // A kernel that failed may have written anywhere in the device's memory.
    if (report.failure) this.#discardWorker();
    listener?.end(report.failure);
  }

  #discardWorker(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#listener = undefined;
  }
}
