/** The functions of `pipe.cl`, for both front ends. No table could list every packet type. */
import type { AddressSpace } from "../../ir/types.js";
import { MAX_PACKET_UNIT } from "./layout.js";

export const PIPES = "__opencl_c_pipes";

export type PipeEnd = "read" | "write";

/** Who holds a reservation. */
export type Holder = "item" | "sub_group" | "work_group";

/** `ulong (pipe, uint count)` */
export function reserveSymbol(holder: Holder, end: PipeEnd): string {
  return `__reserve_pipe__${holder}__${end}`;
}

/** `void (pipe, ulong id)` */
export function commitSymbol(holder: Holder): string {
  return `__commit_pipe__${holder}`;
}

/** `int (pipe, packet *, uint bytes)`. For a reserved packet, its id and index follow the pipe. */
export function transferSymbol(
  end: PipeEnd,
  isReserved: boolean,
  packet: { size: number; align: number; space: AddressSpace },
): string {
  const bits = packet.size | packet.align | MAX_PACKET_UNIT;
  const unit = ["uchar", "ushort", "uint", "ulong"][Math.log2(bits & -bits)];
  return `__use_${isReserved ? "reserved" : "pipe"}__${end}__${unit}__${packet.space}`;
}
