/** Waiting for events and queues. A wait that blocks is one with a callback, and then a loop. */
import { askDevice } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { ClEvent } from "./event.js";
import { type Progress, waitFailure } from "./progress.js";
import type { Queue } from "./queue.js";
import type { Scheduler } from "./scheduler.js";

/** Gets what the blocking call would throw. */
export type Done = (error?: ClError) => void;

function whenAllEnded(all: readonly Progress[], done: () => void): void {
  const unfinished = all.filter((progress) => !progress.hasEnded);
  let left = unfinished.length;
  if (left === 0) done();
  for (const progress of unfinished) {
    progress.watch(cl.CL_COMPLETE, () => {
      if (--left === 0) done();
    });
  }
}

export function whenEnded(events: readonly ClEvent[], done: Done): void {
  for (const event of events) events[0].context.checkOwns(event, "event");
  const all = events.map((event) => event.progress);
  whenAllEnded(all, () => {
    const failure = all.find((progress) => progress.failure)?.failure;
    done(failure && waitFailure(failure));
  });
}

export function whenFinished(queue: Queue, done: Done): void {
  whenAllEnded(queue.ordering.frontier(), () => done(queue.takeUnreportedFailure()));
}

export function block(scheduler: Scheduler, startWait: (done: Done) => void): void {
  let result: { error?: ClError } | undefined;
  startWait((error) => {
    result = { error };
  });
  if (!askDevice(() => scheduler.blockUntil(() => result !== undefined))) {
    throw new ClError(
      cl.CL_INVALID_OPERATION,
      "this wait would never end: it depends on a user event or on a native kernel's promise, " +
        "which the blocked thread cannot settle; await it instead",
    );
  }
  if (result?.error) throw result.error;
}
