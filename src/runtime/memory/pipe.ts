/** Pipes. The host makes one empty, and from then on only kernels touch its bytes. */
import { MAX_PIPE_BYTES, pipeLayout } from "../../compiler/builtins/pipes/layout.js";
import { PIPES } from "../../compiler/builtins/pipes/symbols.js";
import type { Properties } from "../api-types.js";
import { checkFlags, invalidValue, isSize } from "../checks.js";
import * as cl from "../constants.js";
import type { Context } from "../context.js";
import type { ClDevice } from "../device.js";
import { ClError } from "../error.js";
import { bool, type InfoTable, int32, int64 } from "../info.js";
import { type Backing, MemObject, withNewStorage } from "./mem-object.js";

const MAX_PACKET_BYTES = 2 ** 20;

export class ClPipe extends MemObject {
  static override readonly noun = "pipe";

  readonly type = cl.CL_MEM_OBJECT_PIPE;

  constructor(
    context: Context,
    flags: number,
    backing: Backing,
    readonly packetBytes: number,
    readonly maxPackets: number,
  ) {
    super(context, flags, backing, []);
  }
}

function checkSizes(packetBytes: number, maxPackets: number): void {
  if (!isSize(packetBytes) || packetBytes === 0 || packetBytes > MAX_PACKET_BYTES) {
    throw new ClError(
      cl.CL_INVALID_PIPE_SIZE,
      `a packet has from 1 to ${MAX_PACKET_BYTES} bytes, not ${packetBytes}`,
    );
  }
  if (!isSize(maxPackets) || maxPackets === 0) {
    throw new ClError(cl.CL_INVALID_PIPE_SIZE, `a pipe cannot hold ${maxPackets} packets`);
  }
}

export function createPipe(
  context: Context,
  flags: number,
  packetBytes: number,
  maxPackets: number,
  properties: Properties,
): ClPipe {
  if (!context.devices.some((device) => device.hasFeature(PIPES))) {
    throw new ClError(cl.CL_INVALID_OPERATION, "only the CPU device supports pipes");
  }
  checkFlags(flags, cl.CL_MEM_READ_WRITE | cl.CL_MEM_HOST_NO_ACCESS, "pipe's flags");
  if (properties) throw invalidValue("a pipe has no properties, so their list must be null");
  checkSizes(packetBytes, maxPackets);
  const { header, size } = pipeLayout(packetBytes, maxPackets);
  const limit = Math.min(context.maxAllocationBytes, MAX_PIPE_BYTES);
  if (size > limit) {
    throw new ClError(
      cl.CL_MEM_OBJECT_ALLOCATION_FAILURE,
      `the pipe would take ${size} bytes, and the limit is ${limit}`,
    );
  }
  const empty = new Uint8Array(size);
  empty.set(new Uint8Array(header.buffer));
  return withNewStorage(
    context,
    { flags, size, host: empty, alignment: 1 },
    (backing) => new ClPipe(context, flags, backing, packetBytes, maxPackets),
  );
}

export const pipeInfo: InfoTable<ClPipe> = {
  [cl.CL_PIPE_PACKET_SIZE]: (pipe) => int32(pipe.packetBytes),
  [cl.CL_PIPE_MAX_PACKETS]: (pipe) => int32(pipe.maxPackets),
  [cl.CL_PIPE_PROPERTIES]: () => int64(),
};

function limitOf(value: number): InfoTable<ClDevice>[number] {
  return (device) => int32(device.hasFeature(PIPES) ? value : 0);
}

/** Nothing bounds arguments or reservations, but the queries need numbers. */
export const pipeDeviceInfo: InfoTable<ClDevice> = {
  [cl.CL_DEVICE_PIPE_SUPPORT]: (device) => bool(device.hasFeature(PIPES)),
  [cl.CL_DEVICE_MAX_PIPE_ARGS]: limitOf(32),
  [cl.CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS]: limitOf(2 ** 16),
  [cl.CL_DEVICE_PIPE_MAX_PACKET_SIZE]: limitOf(MAX_PACKET_BYTES),
};
