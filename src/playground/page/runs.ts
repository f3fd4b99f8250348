/** Run and Stop: takes the workbench's draft to the device, and what comes back to the output pane. */
import type { Checker } from "../check/checker.js";
import { settingsOf } from "../model/draft.js";
import { FieldError } from "../model/field-reader.js";
import { problemsOf } from "../model/findings.js";
import { planRun } from "../model/plan.js";
import type { Job } from "../run/execute.js";
import { Runner } from "../run/runner.js";
import type { Failure } from "../run/worker.js";
import { byId } from "./dom.js";
import { Output } from "./output.js";
import { picturesFor } from "./pictures.js";
import type { Workbench } from "./workbench.js";

export class Runs {
  readonly #workbench: Workbench;
  readonly #checker: Checker;
  readonly #runner = new Runner();
  readonly #output: Output;
  /** Aborted once the run is stopped or another takes its place. */
  #current = new AbortController();

  constructor(workbench: Workbench, checker: Checker) {
    this.#workbench = workbench;
    this.#checker = checker;
    this.#output = new Output((key, text) => workbench.changeSetting(key, text));
  }

  async run(): Promise<void> {
    this.#cancel();
    const { signal } = this.#current;
    this.#output.setState("running", "Running…");
    this.#output.fade();
    try {
      const job = await this.#prepare();
      if (!signal.aborted) await this.#start(job, signal);
    } catch (error) {
      const field = error instanceof FieldError ? error.key : undefined;
      if (!signal.aborted) this.#fail({ message: (error as Error).message, field });
    }
  }

  stop(): void {
    if (this.#output.state !== "running") return;
    this.#cancel();
    this.#output.setState("stopped", "Stopped.");
  }

  clear(): void {
    this.#cancel();
    this.#output.clear();
    this.#output.setState("ready", "Ready to run.");
  }

  #cancel(): void {
    this.#current.abort();
    this.#current = new AbortController();
    this.#runner.stop();
  }

  async #prepare(): Promise<Job> {
    const { kernels } = await this.#workbench.check();
    if (!kernels) throw new Error("The source has errors. They are listed under the editor.");
    const { kernel, draft } = this.#workbench;
    if (!kernel) throw new Error("There is nothing to run: no function starts with 'kernel void'.");
    const { plan, errors } = planRun(kernel, settingsOf(draft));
    if (!plan) throw errors[0];
    return {
      source: draft.source,
      options: draft.options,
      check: draft.check,
      plan,
      pictures: await picturesFor(plan),
    };
  }

  async #start(job: Job, signal: AbortSignal): Promise<void> {
    const output = this.#output;
    this.#runner.start(job, {
      frame: output.prepare(job.plan, settingsOf(this.#workbench.draft)),
      print: (text) => output.print(text),
      findings: (findings) => {
        if (this.#workbench.draft.source !== job.source) return;
        this.#workbench.editor.showProblems(problemsOf(findings, job.source));
      },
      end: (failure) =>
        failure ? this.#fail(failure) : output.setState("done", ...byId("status").childNodes),
    });
    const { source, options, plan } = job;
    const { kernel, global, local } = plan;
    const inspection = await this.#checker.inspect({ source, options, kernel, global, local });
    if (!signal.aborted) output.showInspection(inspection, this.#workbench.editor);
  }

  #fail({ message, field }: Failure): void {
    if (field) this.#workbench.form.setError(field, message);
    this.#output.setState("failed", field ? `${field.split(".")[0]}: ${message}` : message);
  }
}
