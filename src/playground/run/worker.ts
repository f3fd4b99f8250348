/** The thread that owns the device. Ending it ends any kernel, whether or not the page is isolated. */
import { ClError, createContext, type Finding } from "../../browser.js";
import { FieldError } from "../model/field-reader.js";
import { execute, type Frame, type Job } from "./execute.js";

export interface Failure {
  message: string;
  /** The key of the field that is at fault. */
  field?: string;
}

export type Report =
  | { kind: "frame"; frame: Frame }
  | { kind: "print"; text: string }
  | { kind: "findings"; findings: Finding[] }
  | { kind: "end"; failure?: Failure };

/** More would make the page slow. */
const MAX_PRINTED = 100_000;

function report(message: Report, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

function limitedPrinter(): (text: string) => void {
  let room = MAX_PRINTED;
  return (text) => {
    if (room < 0) return;
    const rest = text.length > room ? "\n[The rest is not shown.]\n" : "";
    report({ kind: "print", text: text.slice(0, room) + rest });
    room -= text.length;
  };
}

async function run(job: Job): Promise<void> {
  const { check } = job;
  const context = await createContext({ check, profiling: true, onPrint: limitedPrinter() });
  try {
    await execute(context, job, (frame) => {
      const buffers = [...frame.contents.values()].map(({ buffer }) => buffer as ArrayBuffer);
      report({ kind: "frame", frame }, buffers);
      if (check) report({ kind: "findings", findings: context.findings });
    });
  } finally {
    context.release();
  }
}

function failureOf(error: Error): Failure {
  const message = error instanceof ClError ? error.reason : error.message;
  return { message, field: error instanceof FieldError ? error.key : undefined };
}

self.onmessage = async ({ data }: MessageEvent<Job>): Promise<void> => {
  const failure = await run(data).then(() => undefined, failureOf);
  report({ kind: "end", failure });
};
