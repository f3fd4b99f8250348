/** The compiler's thread, which keeps it from delaying a keystroke. It answers in the order asked. */
import { analyze, type InspectRequest, inspect, type Source } from "./analyze.js";

export type Question = ({ kind: "analyze" } & Source) | ({ kind: "inspect" } & InspectRequest);
export type Answer = { result: unknown } | { failure: string };

function answer(question: Question): Answer {
  try {
    return { result: question.kind === "analyze" ? analyze(question) : inspect(question) };
  } catch (error) {
    return { failure: (error as Error).message };
  }
}

self.onmessage = ({ data }: MessageEvent<Question>): void => self.postMessage(answer(data));
