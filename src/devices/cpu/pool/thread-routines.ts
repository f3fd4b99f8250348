/**
 * The pool's code for threads: looking for work, resting and being woken.
 *
 * N compute units must keep N threads busy and no more, and JavaScript is a thread too. So unit 0
 * is a seat that the JavaScript thread takes while it waits. That unit's own worker is called only
 * while JavaScript is away, or for a stream that has no other unit.
 *
 * A worker without work spins briefly, dozes while commands keep completing, and then sleeps. A
 * dozing worker is not woken for a brief command, which the thread that waits for it runs sooner.
 */
import type { Routine, Word } from "./emitter.js";
import {
  poolLayout,
  queueLayout,
  recordLayout,
  STACK_BYTES,
  WorkerState,
  workerLayout,
} from "./layout.js";
import { now, whileFitFor } from "./queue-routines.js";

const SPIN_NANOSECONDS = 100_000;
const DOZE_NANOSECONDS = 1_000_000;
const SECOND = 1_000_000_000;
const CLOCK_REALTIME = 0;
/** Each thread that joins a command wakes this many more, so that no one thread wakes them all. */
const RECRUITS = 2;

function workerOf(code: Routine, pool: Word, unit: Word): Word {
  return code.add(code.add(pool, poolLayout.workers), code.mul(unit, workerLayout.size));
}

function forEachQueue(code: Routine, pool: Word, body: (queue: Word) => void): void {
  const queues = code.add(pool, poolLayout.queues);
  code.count(0, code.getShared(pool, poolLayout.queueCount), (index) =>
    body(code.add(queues, code.mul(index, queueLayout.size))),
  );
}

/** The result tells whether the worker was resting. */
function wake(code: Routine, worker: Word): Word {
  const state = code.swap(worker, workerLayout.state, WorkerState.awake);
  code.returnWhen(code.equal(state, WorkerState.awake));
  // The worker holds its mutex from before it sets its state until it waits.
  const mutex = code.add(worker, workerLayout.mutex);
  code.call("pthread_mutex_lock", mutex);
  code.call("pthread_mutex_unlock", mutex);
  code.call("pthread_cond_signal", code.add(worker, workerLayout.condition));
  return 1;
}

/** Wakes workers for a queue that has this many tiles to give. */
function recruit(code: Routine, queue: Word, tiles: Word): void {
  code.returnWhen(code.less(tiles, 1));
  const pool = code.get(queue, queueLayout.pool);
  const end = code.get(queue, queueLayout.endUnit);
  const isAway = code.isSet(code.getShared(pool, poolLayout.listening));
  const lowest = code.select(code.either(isAway, code.equal(end, 1)), 0, 1);
  const isUrgent = code.either(isAway, code.isZero(code.get(queue, queueLayout.isBrief)));
  const depth = code.select(isUrgent, WorkerState.dozing, WorkerState.asleep);
  const wanted = code.variable(code.min(tiles, RECRUITS));
  code.count(code.max(code.get(queue, queueLayout.firstUnit), lowest), end, (unit) => {
    const worker = workerOf(code, pool, unit);
    code.when(code.atLeast(code.getShared(worker, workerLayout.state), depth), () => {
      wanted.set(code.sub(wanted.get(), code.call("wake", worker)));
      code.returnWhen(code.isZero(wanted.get()));
    });
  });
}

function recruitForAll(code: Routine, pool: Word): void {
  forEachQueue(code, pool, (queue) => {
    const limit = code.getShared(queue, queueLayout.limit);
    code.call("recruit", queue, code.sub(limit, code.getShared(queue, queueLayout.nextTicket)));
  });
}

function hasWork(code: Routine, worker: Word): Word {
  const pool = code.get(worker, workerLayout.pool);
  code.when(code.isZero(code.get(worker, workerLayout.unit)), () =>
    code.returnWhen(code.isSet(code.getShared(pool, poolLayout.seatTaken))),
  );
  forEachQueue(code, pool, (queue) => {
    const limit = code.getShared(queue, queueLayout.limit);
    code.returnWhen(code.isSet(code.call("ticketsFor", worker, queue, limit)), 1);
  });
  return 0;
}

/** Gives each queue a turn. The result tells whether there was anything to do. */
function sweep(code: Routine, worker: Word): Word {
  const worked = code.variable(0);
  forEachQueue(code, code.get(worker, workerLayout.pool), (queue) =>
    worked.set(code.or(worked.get(), code.call("serve", worker, queue))),
  );
  return worked.get();
}

function work(code: Routine, worker: Word): Word {
  code.returnWhen(code.isZero(code.call("hasWork", worker)));
  const pool = code.get(worker, workerLayout.pool);
  const needsSeat = code.isZero(code.get(worker, workerLayout.unit));
  code.when(needsSeat, () => code.returnWhen(code.isSet(code.swap(pool, poolLayout.seatTaken, 1))));
  const worked = code.call("sweep", worker);
  code.when(needsSeat, () => code.setShared(pool, poolLayout.seatTaken, 0));
  return worked;
}

function doze(code: Routine, worker: Word, condition: Word, mutex: Word): void {
  const deadline = code.add(worker, workerLayout.deadline);
  code.call("clock_gettime", CLOCK_REALTIME, deadline);
  const nanoseconds = code.add(code.get(deadline, 8), DOZE_NANOSECONDS);
  code.set(deadline, 0, code.add(code.get(deadline, 0), code.div(nanoseconds, SECOND)));
  code.set(deadline, 8, code.rem(nanoseconds, SECOND));
  code.call("pthread_cond_timedwait", condition, mutex, deadline);
}

/** The state is set before the last look for work, and work is offered before states are read. */
function rest(code: Routine, worker: Word, state: Word): void {
  const pool = code.get(worker, workerLayout.pool);
  const mutex = code.add(worker, workerLayout.mutex);
  const condition = code.add(worker, workerLayout.condition);
  code.call("pthread_mutex_lock", mutex);
  code.setShared(worker, workerLayout.state, state);
  const isNeeded = code.or(code.call("hasWork", worker), code.getShared(pool, poolLayout.closing));
  code.when(code.isZero(isNeeded), () => {
    code.when(code.equal(state, WorkerState.dozing), () => doze(code, worker, condition, mutex));
    code.when(code.equal(state, WorkerState.asleep), () =>
      code.call("pthread_cond_wait", condition, mutex),
    );
  });
  code.setShared(worker, workerLayout.state, WorkerState.awake);
  code.call("pthread_mutex_unlock", mutex);
}

function workerMain(code: Routine, worker: Word): void {
  const pool = code.get(worker, workerLayout.pool);
  const hasOwnCore = code.isSet(code.get(worker, workerLayout.unit));
  const spinEnd = code.variable(0);
  const seenCompletions = code.variable(0);
  const idle = (): void => {
    const maySpin = code.either(hasOwnCore, code.isSet(code.get(pool, poolLayout.listening)));
    const spins = code.select(code.both(maySpin, code.less(now(code), spinEnd.get())), 1, 0);
    code.when(code.isSet(spins), () => code.call("sched_yield"));
    code.when(code.isZero(spins), () => {
      const completions = code.get(pool, poolLayout.completions);
      const isQuiet = code.equal(completions, seenCompletions.get());
      seenCompletions.set(completions);
      code.call("rest", worker, code.select(isQuiet, WorkerState.asleep, WorkerState.dozing));
    });
  };
  code.while(
    () => code.isZero(code.getShared(pool, poolLayout.closing)),
    () => {
      const worked = code.call("work", worker);
      code.when(code.isSet(worked), () => spinEnd.set(code.add(now(code), SPIN_NANOSECONDS)));
      code.when(code.isZero(worked), idle);
    },
  );
}

/**
 * Moves the stack pointer to the pool's stack for the JavaScript thread, until the routine
 * returns, by allocating the distance. The stack on which koffi runs calls is too small.
 */
function switchStack(code: Routine, pool: Word): void {
  const here = code.value(`ptrtoint ptr ${code.value("alloca i64")} to i64`);
  const top = code.add(code.get(pool, poolLayout.callerStack), STACK_BYTES - 4096);
  const gap = code.value(`alloca i8, i64 ${code.sub(here, top)}, align 16`);
  code.statement(`store volatile i8 0, ptr ${gap}`);
}

/**
 * Has the JavaScript thread work as unit 0, until the count of completions is no longer `seen` or
 * it has had nothing to do for `patience` nanoseconds. The result tells whether it did any work.
 */
function assist(code: Routine, pool: Word, seen: Word, patience: Word): Word {
  switchStack(code, pool);
  code.returnWhen(code.isSet(code.swap(pool, poolLayout.seatTaken, 1)));
  code.setShared(pool, poolLayout.listening, 0);
  const caller = code.add(pool, poolLayout.caller);
  const [worked, deadline] = [code.variable(0), code.variable(code.add(now(code), patience))];
  const goesOn = code.variable(1);
  code.while(
    () => code.isSet(goesOn.get()),
    () => {
      code.when(code.isSet(code.call("sweep", caller)), () => {
        worked.set(1);
        deadline.set(code.add(now(code), patience));
      });
      const news = code.sub(code.getShared(pool, poolLayout.completions), seen);
      const hasNoNews = code.isZero(code.and(news, 2 ** 32 - 1));
      goesOn.set(code.select(code.both(hasNoNews, code.less(now(code), deadline.get())), 1, 0));
    },
  );
  code.setShared(pool, poolLayout.seatTaken, 0);
  code.call("recruitForAll", pool);
  return worked.get();
}

/** Runs a record on the JavaScript thread, through a queue that no worker looks at. */
function runAlone(code: Routine, pool: Word, queue: Word, record: Word): void {
  switchStack(code, pool);
  const caller = code.add(pool, poolLayout.caller);
  code.call("publish", queue, record);
  code.while(
    () => code.isSet(code.get(queue, queueLayout.pending)),
    () => code.call("serve", caller, queue),
  );
}

/** Runs all of a record's tiles on the JavaScript thread. No other thread hears of it. */
function runWhole(code: Routine, pool: Word, record: Word): void {
  switchStack(code, pool);
  const caller = code.add(pool, poolLayout.caller);
  code.set(record, recordLayout.startTime, now(code));
  whileFitFor(code, caller, record, () =>
    code.call("runTiles", caller, record, 0, code.get(record, recordLayout.tiles)),
  );
  code.set(record, recordLayout.endTime, now(code));
}

/** JavaScript goes away until the next completion, and leaves unit 0 to its worker. */
function listen(code: Routine, pool: Word): void {
  code.setShared(pool, poolLayout.listening, 1);
  code.call("recruitForAll", pool);
}

/** Ends the threads, each after its turn, and frees what JavaScript's heap does not hold. */
function shutDown(code: Routine, pool: Word): void {
  code.setShared(pool, poolLayout.closing, 1);
  code.count(0, code.get(pool, poolLayout.unitCount), (unit) => {
    const worker = workerOf(code, pool, unit);
    code.call("wake", worker);
    code.call("pthread_join", code.get(worker, workerLayout.thread), 0);
    code.call("free", code.get(worker, workerLayout.scratch));
  });
  code.call("free", code.get(pool, poolLayout.caller + workerLayout.scratch));
  code.call("munmap", code.get(pool, poolLayout.callerStack), STACK_BYTES);
  code.call("close", code.get(pool, poolLayout.bellWriter));
  code.call("close", code.get(pool, poolLayout.bellReader));
}

export const threadRoutines = {
  wake,
  recruit,
  recruitForAll,
  hasWork,
  sweep,
  work,
  rest,
  workerMain,
  assist,
  runAlone,
  runWhole,
  listen,
  shutDown,
};
