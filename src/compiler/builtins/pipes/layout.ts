/**
 * Where the parts of a pipe lie in its memory: the `__pipe_state` of `pipe.cl`, which ends in a stamp
 * for each slot, and then the slots. Zeros but for the first four words make an empty pipe.
 */
import { alignUp } from "../../ir/types.js";

/** Packets are moved in pieces of at most this size. */
export const MAX_PACKET_UNIT = 8;

/** The library computes offsets in 32 bits. */
export const MAX_PIPE_BYTES = 2 ** 31;

const LINE_BYTES = 128;
const STAMPS_OFFSET = 3 * LINE_BYTES;
const STAMP_BYTES = 4;

export interface PipeLayout {
  /** The first words of its memory. */
  header: Uint32Array;
  size: number;
}

export function pipeLayout(packetBytes: number, maxPackets: number): PipeLayout {
  // A slot is aligned for every type that fits into a packet.
  const slotAlignment = Math.min(2 ** Math.floor(Math.log2(packetBytes)), MAX_PACKET_UNIT);
  const slotBytes = alignUp(packetBytes, slotAlignment);
  const slotsOffset = alignUp(STAMPS_OFFSET + maxPackets * STAMP_BYTES, LINE_BYTES);
  return {
    header: Uint32Array.of(maxPackets, packetBytes, slotBytes, slotsOffset),
    size: slotsOffset + maxPackets * slotBytes,
  };
}
