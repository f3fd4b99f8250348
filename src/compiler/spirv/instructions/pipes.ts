/** The pipe instructions. A pipe's type says nothing of its packets, so each gives their layout. */
import {
  commitSymbol,
  type Holder,
  type PipeEnd,
  reserveSymbol,
  transferSymbol,
} from "../../builtins/pipes/symbols.js";
import { reserveIdType, scalars } from "../../frontend/types/types.js";
import type { Value } from "../../ir/ir.js";
import type { Body, Effect, Producer } from "../body.js";
import { demand } from "../errors.js";
import { callSymbol, nextUint } from "../library.js";
import { expectType, integerOperand, knownInteger } from "../operand.js";
import { nextGroup } from "./groups.js";

const ends = { Read: "read", Write: "write" } as const;

/** Either end will do if none is given. */
function nextPipe(b: Body, end?: PipeEnd): Value[] {
  const { type, values } = b.operand();
  demand(type.kind === "pipe", "it needs a pipe");
  demand(!end || type.access === `${end}_only`, `it needs a ${end}-only pipe`);
  return values;
}

function nextPacketLayout(b: Body): { size: number; align: number } {
  const [size, align] = [knownInteger(nextUint(b)), knownInteger(nextUint(b))];
  demand(size && align, "its packet size and alignment must be constants above 0");
  return { size, align };
}

function transfer(end: PipeEnd, isReserved: boolean): Producer {
  return (b) => {
    const pipe = nextPipe(b, end);
    const place = isReserved ? [...b.typed(reserveIdType), ...nextUint(b).values] : [];
    const pointer = b.pointer();
    const { space } = pointer.type.pointee;
    demand(end === "write" || space !== "constant", "it cannot store to constant memory");
    const packet = { ...nextPacketLayout(b), space };
    const bytes = integerOperand(scalars.uint, packet.size);
    const args = [...pipe, ...place, ...pointer.values, ...bytes.values];
    return callSymbol(b, transferSymbol(end, isReserved, packet), args);
  };
}

function reserve(end: PipeEnd, readHolder: (b: Body) => Holder): Producer {
  return (b, type) => {
    expectType(type, reserveIdType);
    const symbol = reserveSymbol(readHolder(b), end);
    return callSymbol(b, symbol, [...nextPipe(b, end), ...nextUint(b).values]);
  };
}

function commit(end: PipeEnd, readHolder: (b: Body) => Holder): Effect {
  return (b) => {
    const symbol = commitSymbol(readHolder(b));
    callSymbol(b, symbol, [...nextPipe(b, end), ...b.typed(reserveIdType)]);
  };
}

export function pipeProducers(): Record<string, Producer> {
  const producers: Record<string, Producer> = {
    IsValidReserveId: (b) => callSymbol(b, "__is_valid_reserve_id", b.typed(reserveIdType)),
    GetNumPipePackets: (b) => callSymbol(b, "__get_pipe_num_packets", nextPipe(b)),
    GetMaxPipePackets: (b) => callSymbol(b, "__get_pipe_max_packets", nextPipe(b)),
  };
  for (const [name, end] of Object.entries(ends)) {
    producers[`${name}Pipe`] = transfer(end, false);
    producers[`Reserved${name}Pipe`] = transfer(end, true);
    producers[`Reserve${name}PipePackets`] = reserve(end, () => "item");
    producers[`GroupReserve${name}PipePackets`] = reserve(end, nextGroup);
  }
  return producers;
}

export function pipeEffects(): Record<string, Effect> {
  const effects: Record<string, Effect> = {};
  for (const [name, end] of Object.entries(ends)) {
    effects[`Commit${name}Pipe`] = commit(end, () => "item");
    effects[`GroupCommit${name}Pipe`] = commit(end, nextGroup);
  }
  return effects;
}
