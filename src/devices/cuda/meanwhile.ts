/**
 * Starting the driver and making a context each take up to 150 ms. They run on another thread,
 * while this one warms up the compiler.
 */
import { availableParallelism } from "node:os";
import { rehearse } from "../../compiler/ptx/rehearse.js";
import { type Address, libc, once, POINTER, processFunction, startThread } from "../cpu/native.js";

const STACK_BYTES = 8 * 2 ** 20;

const rehearsal = once(rehearse);

/**
 * `start` begins a call on another thread, and gives a test of whether it has ended. This may
 * return sooner, or not start it at all, so the caller then makes the same call itself. That one
 * waits on the driver's own lock, and tells of a failure.
 */
export function rehearseDuring(start: () => () => boolean): void {
  if (availableParallelism() < 2) return;
  const hasEnded = start();
  while (!hasEnded() && !rehearsal().next().done);
}

/** The same for a C function that takes a zero, and whose end shows in nothing but its return. */
export function rehearseDuringThread(main: Address): void {
  const tryJoin = processFunction(`int pthread_tryjoin_np(${POINTER}, ${POINTER})`);
  let thread: Address | undefined;
  rehearseDuring(() => {
    thread = startThread(main, 0, STACK_BYTES);
    return () => {
      if (thread !== undefined && tryJoin(thread, null) === 0) thread = undefined;
      return thread === undefined;
    };
  });
  if (thread !== undefined) libc().pthread_join(thread, null);
}
