/**
 * The pool's code for queues: publishing records, claiming their tiles and finishing them.
 *
 * There are no locks. A record is current until all its tickets are finished, so a thread that
 * holds an unfinished ticket may read it, and the thread that finishes the last one starts the next.
 */
import type { Routine, Word } from "./emitter.js";
import {
  poolLayout,
  queueLayout,
  RecordState,
  recordLayout,
  StopReason,
  workerLayout,
} from "./layout.js";

/** A claim aims at this much work: far more than it costs, and little enough to balance well. */
const CLAIM_NANOSECONDS = 50_000;
/** A thread gives other queues a turn after this long. */
const TURN_NANOSECONDS = 2_000_000;
/** A stop is seen at least this often, even when tiles turn slow within a claim. */
const TILES_PER_CALL = 64;
const ALL_TILES = 2 ** 58;

export function now(code: Routine): Word {
  return code.call("uv_hrtime");
}

/** Adds a record, which JavaScript has already linked to the queue's last one. */
function publish(code: Routine, queue: Word, record: Word): void {
  const earlier = code.fetchAdd(queue, queueLayout.pending, 1);
  code.when(code.isZero(earlier), () => code.call("activate", queue, record, 0));
}

/** Offers a record's tiles. `helpers` counts the threads that are sure to come for them. */
function activate(code: Routine, queue: Word, record: Word, helpers: Word): void {
  const tiles = code.get(record, recordLayout.tiles);
  code.set(queue, queueLayout.current, record);
  code.set(queue, queueLayout.isBrief, code.get(record, recordLayout.isBrief));
  code.fetchAdd(queue, queueLayout.limit, tiles);
  code.call("recruit", queue, code.sub(tiles, helpers));
}

function finish(code: Routine, queue: Word, record: Word): void {
  const pool = code.get(queue, queueLayout.pool);
  code.set(record, recordLayout.endTime, now(code));
  const pending = code.fetchAdd(queue, queueLayout.pending, -1);
  const next = code.get(record, recordLayout.next);
  // From here on JavaScript may reuse the record.
  code.setShared(record, recordLayout.state, RecordState.done);
  code.when(code.less(1, pending), () => code.call("activate", queue, next, 1));

  code.fetchAdd(pool, poolLayout.completions, 1);
  code.returnWhen(code.isZero(code.swap(pool, poolLayout.listening, 0)));
  code.call("write", code.get(pool, poolLayout.bellWriter), pool, 1);
}

/** The tickets below `limit` that are unclaimed, or 0 if they are not for this worker. */
function ticketsFor(code: Routine, worker: Word, queue: Word, limit: Word): Word {
  const left = code.sub(limit, code.getShared(queue, queueLayout.nextTicket));
  code.returnWhen(code.less(left, 1));
  const unit = code.get(worker, workerLayout.unit);
  code.returnWhen(code.less(unit, code.get(queue, queueLayout.firstUnit)));
  code.returnWhen(code.atLeast(unit, code.get(queue, queueLayout.endUnit)));
  const isBrief = code.get(queue, queueLayout.isBrief);
  code.returnWhen(code.less(isBrief, code.get(worker, workerLayout.takesOnlyBrief)));
  return left;
}

/**
 * Takes up to `grain` tickets and gives their count. Claims shrink towards the end, so that all
 * threads end together, but not so far that claiming costs more than the tiles.
 */
function claim(code: Routine, worker: Word, queue: Word, limit: Word, grain: Word): Word {
  const units = code.sub(
    code.get(queue, queueLayout.endUnit),
    code.get(queue, queueLayout.firstUnit),
  );
  const shares = code.mul(code.max(units, 1), 4);
  const least = code.add(code.div(grain, 16), 1);
  const ticket = code.variable(code.getShared(queue, queueLayout.nextTicket));
  code.while(
    () => code.less(0, code.sub(limit, ticket.get())),
    () => {
      const first = ticket.get();
      const left = code.sub(limit, first);
      const count = code.min(code.min(grain, left), code.max(code.div(left, shares), least));
      code.set(worker, workerLayout.ticket, first);
      ticket.set(code.compareSwap(queue, queueLayout.nextTicket, first, code.add(first, count)));
      code.returnWhen(code.equal(ticket.get(), first), count);
    },
  );
  return 0;
}

function reserveScratch(code: Routine, worker: Word, record: Word): void {
  const needed = code.get(record, recordLayout.scratchBytes);
  code.returnWhen(code.atLeast(code.get(worker, workerLayout.scratchBytes), needed));
  code.call("free", code.get(worker, workerLayout.scratch));
  const scratch = code.call("aligned_alloc", 128, needed);
  code.set(worker, workerLayout.scratch, scratch);
  code.set(worker, workerLayout.scratchBytes, code.select(code.isSet(scratch), needed, 0));
  code.when(code.isZero(scratch), () =>
    code.setShared(record, recordLayout.stop, StopReason.noScratch),
  );
}

function runTiles(code: Routine, worker: Word, record: Word, first: Word, count: Word): void {
  const end = code.add(first, count);
  const entry = code.get(record, recordLayout.entry);
  const payload = code.add(record, recordLayout.payload);
  const scratch = code.get(worker, workerLayout.scratch);
  const next = code.variable(first);
  code.while(
    () => code.less(next.get(), end),
    () => {
      code.returnWhen(code.isSet(code.getShared(record, recordLayout.stop)));
      const start = next.get();
      next.set(code.min(code.add(start, TILES_PER_CALL), end));
      code.callAddress(entry, payload, start, next.get(), scratch);
    },
  );
}

/**
 * Runs the claim of one ticket that the worker holds, and further claims for one turn, each sized
 * by the speed of the one before. Gives the number of tickets done.
 */
function runTurn(code: Routine, worker: Word, queue: Word, record: Word, limit: Word): Word {
  const firstTicket = code.sub(limit, code.get(record, recordLayout.tiles));
  const began = now(code);
  code.when(code.equal(code.get(worker, workerLayout.ticket), firstTicket), () => {
    code.set(record, recordLayout.startTime, began);
    code.setShared(record, recordLayout.state, RecordState.running);
  });
  const [count, grain, done, clock] = [1, 1, 0, began].map((initial) => code.variable(initial));
  code.while(
    () => code.isSet(count.get()),
    () => {
      const tile = code.sub(code.get(worker, workerLayout.ticket), firstTicket);
      code.call("runTiles", worker, record, tile, count.get());
      done.set(code.add(done.get(), count.get()));
      const time = now(code);
      code.returnWhen(code.less(TURN_NANOSECONDS, code.sub(time, began)), done.get());

      const elapsed = code.add(code.sub(time, clock.get()), 1);
      const fitting = code.div(code.mul(count.get(), CLAIM_NANOSECONDS), elapsed);
      const measured = code.max(code.min(fitting, code.mul(grain.get(), 8)), 1);
      const isStopped = code.isSet(code.get(record, recordLayout.stop));
      grain.set(code.select(isStopped, ALL_TILES, measured));
      clock.set(time);
      count.set(code.call("claim", worker, queue, limit, grain.get()));
    },
  );
  return done.get();
}

/** Writes `body` where the worker has the record's scratch memory and floating-point mode. */
export function whileFitFor(code: Routine, worker: Word, record: Word, body: () => Word): Word {
  code.call("reserveScratch", worker, record);
  const flushes = code.isSet(code.get(record, recordLayout.flushSubnormals));
  const floatMode = code.variable(0);
  code.when(flushes, () => floatMode.set(code.call("flushSubnormals", worker)));
  const result = body();
  code.when(flushes, () => code.call("setFloatMode", worker, floatMode.get()));
  return result;
}

/** Gives the queue a turn. The result tells whether there was anything to do. */
function serve(code: Routine, worker: Word, queue: Word): Word {
  // The limit is read first: all else that is read here is then as new, or the claim fails.
  const limit = code.getShared(queue, queueLayout.limit);
  const left = code.call("ticketsFor", worker, queue, limit);
  code.returnWhen(code.isZero(left));
  code.returnWhen(code.isZero(code.call("claim", worker, queue, limit, 1)));
  const record = code.get(queue, queueLayout.current);
  code.call("recruit", queue, code.sub(left, 1));
  const done = whileFitFor(code, worker, record, () =>
    code.call("runTurn", worker, queue, record, limit),
  );

  const finished = code.add(code.fetchAdd(queue, queueLayout.finishedTickets, done), done);
  code.when(code.equal(finished, limit), () => code.call("finish", queue, record));
  return 1;
}

export const queueRoutines = {
  publish,
  activate,
  finish,
  ticketsFor,
  claim,
  reserveScratch,
  runTiles,
  runTurn,
  serve,
};
