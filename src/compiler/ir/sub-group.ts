/**
 * Interprets a sub-group, from barrier to barrier.
 *
 * Each work-item runs until it needs the others. Of those that then wait, the ones that have come
 * least far go on together. So work-items meet again as early as they can, as a vector's lanes do.
 */
import { dominatorTree } from "../analysis/dominators.js";
import { findLoops, type LoopForest } from "../analysis/loops.js";
import { intConst } from "./constants.js";
import type { Block, Const, Func, Inst, SubGroup } from "./ir.js";
import type { WorkItem } from "./work-item.js";

/** A work-item that waits for its sub-group. */
export interface Request {
  inst: SubGroup;
  args: Const[];
  /** How far it has come. Places compare as words do. */
  place: number[];
}

/** How many times a work-item has gone round each of a function's loops, by their headers. */
export type Trips = Map<Block, number>;

/** Orders the points that work-items pass in one function. */
export class Route {
  private readonly ranks: Map<Block, number>;
  private readonly loops: LoopForest;

  constructor(fn: Func) {
    const dominators = dominatorTree(fn);
    this.ranks = new Map(dominators.order.map((block, rank) => [block, rank]));
    this.loops = findLoops(fn, dominators);
  }

  noteEdge(trips: Trips, from: Block, to: Block): void {
    const loop = this.loops.loopOf(to);
    if (loop?.header === to) trips.set(to, loop.blocks.has(from) ? (trips.get(to) ?? 0) + 1 : 0);
  }

  placeOf(trips: Trips, block: Block, index: number): number[] {
    const place = [this.ranks.get(block) as number, index];
    for (let loop = this.loops.loopOf(block); loop; loop = loop.parent) {
      place.unshift(this.ranks.get(loop.header) as number, trips.get(loop.header) as number);
    }
    return place;
  }
}

function comparePlaces(a: Request, b: Request): number {
  const first = a.place.findIndex((number, index) => number !== b.place[index]);
  return first < 0 ? 0 : a.place[first] - b.place[first];
}

export interface SubGroupState {
  id: number;
  width: number;
  /** By lane. */
  items: WorkItem[];
}

/** `active` has the operands of the work-items that take part, by lane. */
function answer(
  { operation, type }: SubGroup,
  lane: number,
  active: Map<number, Const[]>,
  { id, width }: SubGroupState,
): Const | undefined {
  switch (operation) {
    case "width":
      return intConst(type, width);
    case "id":
      return intConst(type, id);
    case "lane":
      return intConst(type, lane);
    case "ballot": {
      let bits = 0n;
      for (const [voter, [vote]] of active) bits |= vote.bits << BigInt(voter);
      return intConst(type, bits);
    }
    case "shuffle":
    case "broadcast": {
      const [, index] = active.get(lane) as Const[];
      return active.get(Number(index.bits) % width)?.[0] ?? intConst(type, 0);
    }
    case "sync":
      return undefined;
  }
}

/** Gives where each work-item stopped, as `WorkItem.resume` does. */
export function runSubGroup(state: SubGroupState): Inst[][] {
  const { items } = state;
  const stops = items.map((item) => item.resume());
  for (;;) {
    const [earliest] = items.flatMap(({ request }) => request ?? []).sort(comparePlaces);
    if (!earliest) return stops;
    const active = new Map<number, Const[]>();
    for (const [lane, { request }] of items.entries()) {
      if (request && comparePlaces(request, earliest) === 0) active.set(lane, request.args);
    }
    for (const lane of active.keys()) {
      stops[lane] = items[lane].resume(answer(earliest.inst, lane, active, state));
    }
  }
}
