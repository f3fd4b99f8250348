/** The clock and the event loop under Node, for the JavaScript thread and its Workers alike. */
import { setImmediate } from "node:timers";

export const nodeTiming = {
  now(): number {
    const [seconds, nanoseconds] = process.hrtime();
    return seconds * 1e3 + nanoseconds / 1e6;
  },
  defer(task: () => void): void {
    setImmediate(task);
  },
};
