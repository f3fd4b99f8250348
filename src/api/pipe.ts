/** Pipes: queues of packets from one kernel to another. */
import * as cl from "../driver/index.js";
import { BUFFER } from "./buffer.js";
import { checkInteger, checkOptions } from "./checks.js";
import type { Context } from "./context.js";
import { ContextResource } from "./resource.js";

const PIPE = { ...BUFFER, noun: "pipe" };

/** The C API takes both sizes as `cl_uint`. */
const MAX_SIZE = 2 ** 32 - 1;

export class Pipe extends ContextResource {
  /** @internal */
  static create(context: Context, sizes: Pick<Pipe, "packetBytes" | "maxPackets">): Pipe {
    checkOptions(sizes, ["packetBytes", "maxPackets"]);
    const packetBytes = checkInteger("'packetBytes'", sizes.packetBytes, 1, MAX_SIZE);
    const maxPackets = checkInteger("'maxPackets'", sizes.maxPackets, 1, MAX_SIZE);
    const flags = cl.CL_MEM_READ_WRITE | cl.CL_MEM_HOST_NO_ACCESS;
    const handle = context.driver.createPipe(context.handle, flags, packetBytes, maxPackets, null);
    return new Pipe(context, handle, packetBytes, maxPackets);
  }

  private constructor(
    context: Context,
    handle: number,
    readonly packetBytes: number,
    readonly maxPackets: number,
  ) {
    super(PIPE, context, handle);
  }
}
