/** The output pane: a run's state and time, its figures, its `printf` text, and the compiler's work. */
import type { Inspection } from "../check/analyze.js";
import type { Settings } from "../model/draft.js";
import { product } from "../model/numbers.js";
import type { RunPlan } from "../model/plan.js";
import type { Frame } from "../run/execute.js";
import { byId, formatCount, html } from "./dom.js";
import type { Editor } from "./editor.js";
import { Figure } from "./figure.js";
import { setUpTabs } from "./tabs.js";

export type RunState = "ready" | "running" | "done" | "stopped" | "failed";

export class Output {
  readonly #onSetting: (key: string, text: string) => void;
  #figures: Figure[] = [];
  #isDrawPending = false;

  constructor(onSetting: (key: string, text: string) => void) {
    this.#onSetting = onSetting;
    setUpTabs();
    let drawnWidth = 0;
    new ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width !== drawnWidth) this.#drawSoon();
      drawnWidth = contentRect.width;
    }).observe(byId("figures"));
  }

  get state(): RunState {
    return byId("output").dataset.state as RunState;
  }

  setState(state: RunState, ...message: (Node | string)[]): void {
    const stop = byId<HTMLButtonElement>("stop");
    if (state !== "running" && document.activeElement === stop) byId("run").focus();
    stop.disabled = state !== "running";
    byId("output").dataset.state = state;
    byId("status").ariaBusy = `${state === "running"}`;
    byId("status").replaceChildren(...message);
  }

  clear(): void {
    this.#figures = [];
    for (const id of ["figures", "printed", "remarks", "code"]) byId(id).replaceChildren();
  }

  /** The last run's figures stay until this one has a frame, so that the page does not flash. */
  prepare(plan: RunPlan, settings: Settings): (frame: Frame) => void {
    const memories = plan.args.filter((arg) => arg.kind === "memory");
    const figures = memories
      .toSorted((first, second) => Number(second.isResult) - Number(first.isResult))
      .map((memory) => {
        const key = `${memory.parameter.name}.view`;
        const onChoose = (view: string): void => this.#onSetting(key, view);
        return new Figure({
          memory,
          dimensions: plan.global.length,
          view: settings[key],
          onChoose,
        });
      });

    return (frame) => {
      for (const figure of figures) figure.update(frame);
      const isFirst = this.#figures !== figures;
      if (isFirst) this.#replaceFigures(figures);
      if (isFirst || frame.step === plan.steps) this.#draw();
      else this.#drawSoon();
      this.setState("running", ...describeFrame(plan, frame));
    };
  }

  /** Marks the figures as those of an earlier run, and drops its text. */
  fade(): void {
    byId("printed").replaceChildren();
    byId("figures").classList.add("stale");
  }

  print(text: string): void {
    byId("printed").append(text);
  }

  showInspection({ code, remarks }: Inspection, editor: Editor): void {
    byId("code").textContent = code;
    const items = remarks.map(({ message, position }) => {
      const link = position ? [editor.lineLink(position.line, position.column)] : [];
      return html("li", {}, ...link, message);
    });
    byId("remarks").replaceChildren(html("ul", { className: "messages" }, ...items));
  }

  #replaceFigures(figures: Figure[]): void {
    this.#figures = figures;
    byId("figures").replaceChildren(...figures.map(({ element }) => element));
    byId("figures").classList.remove("stale");
  }

  #draw(): void {
    for (const figure of this.#figures) figure.draw();
  }

  /** Frames that come faster than they can be drawn are skipped. */
  #drawSoon(): void {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      this.#draw();
    });
  }
}

function formatTime(milliseconds: number): string {
  // Browsers blur their clocks, and more so without isolation.
  const resolution = crossOriginIsolated ? 0.01 : 0.1;
  if (milliseconds < resolution) return `under ${resolution} ms`;
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(2)} s`;
  return `${milliseconds < 10 ? Number(milliseconds.toPrecision(2)) : Math.round(milliseconds)} ms`;
}

function describeFrame({ steps, global }: RunPlan, frame: Frame): Node[] {
  const items = product(global);
  const details = [`${formatCount(items)} work-item${items === 1 ? "" : "s"}`];
  if (frame.tries > 1) details.push(`best of ${frame.tries}`);
  if (steps > 1) details.push(`step ${frame.step} of ${steps}`);
  else if (frame.compileMilliseconds)
    details.push(`compiled in ${formatTime(frame.compileMilliseconds)}`);
  return [
    html("b", {}, `${formatTime(frame.milliseconds)} per ${steps > 1 ? "step" : "run"}`),
    html("span", { className: "detail" }, details.join(" · ")),
  ];
}
