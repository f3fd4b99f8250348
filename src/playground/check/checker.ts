/** The page's side of the compiler's thread. */
import type { Analysis, Inspection, InspectRequest, Source } from "./analyze.js";
import type { Answer, Question } from "./worker.js";

export class Checker {
  readonly #worker = new Worker(new URL("check-worker.js", document.baseURI), { type: "module" });
  readonly #waiting: ((answer: Answer) => void)[] = [];
  #breakdown?: Answer;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>): void =>
      this.#waiting.shift()?.(data);
    this.#worker.onerror = (): void => {
      this.#breakdown = { failure: "the compiler could not be loaded; reload the page" };
      for (const reply of this.#waiting.splice(0)) reply(this.#breakdown);
    };
  }

  /** Never rejects: a failure of the compiler is one more problem. */
  async analyze({ source, options }: Source): Promise<Analysis> {
    const answer = await this.#ask({ kind: "analyze", source, options });
    if ("result" in answer) return answer.result as Analysis;
    return { problems: [{ severity: "error", message: answer.failure }] };
  }

  /** Never rejects: a failure is the only remark. */
  async inspect(request: InspectRequest): Promise<Inspection> {
    const answer = await this.#ask({ kind: "inspect", ...request });
    if ("result" in answer) return answer.result as Inspection;
    return { code: "", remarks: [{ message: answer.failure }] };
  }

  async #ask(question: Question): Promise<Answer> {
    if (this.#breakdown) return this.#breakdown;
    this.#worker.postMessage(question);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
