/** Reads the commands that kernels have appended to a family's log. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import {
  CHOSEN_GROUP_SIZE,
  NONE,
  RECORD_BYTES,
  recordFields,
} from "../../compiler/enqueue/layout.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";

export interface ChildKernel {
  /** Among the module's kernels. */
  index: number;
  range: Required<NdRange>;
  /** Without a context, and with sizes in the places of `local` arguments. */
  arguments: Uint8Array;
}

const WAIT_BYTES = 4;

export function damagedQueue(): ClError {
  const reason = "a kernel has overwritten the device queue; checked mode finds such a write";
  return new ClError(cl.CL_OUT_OF_RESOURCES, reason);
}

/** The rule of the library's `__items_in_group`, by which a kernel can ask about sub-groups. */
function chooseLocalSize(globalSize: Triple): Triple {
  let items = 1;
  return globalSize.map((extent) => {
    let size = Math.min(Math.floor(CHOSEN_GROUP_SIZE / items), extent);
    while (extent % size !== 0) size--;
    items *= size;
    return size;
  }) as Triple;
}

/** A record. Its fields are read as they are needed, since a great many may wait. */
export class ChildCommand {
  constructor(
    private readonly log: DataView,
    private readonly start: number,
  ) {
    const { argumentBytes, waitCount, bytes } = this;
    const needed = RECORD_BYTES + argumentBytes + WAIT_BYTES * waitCount;
    if (needed > bytes || start + bytes > log.byteLength) throw damagedQueue();
  }

  /** The room that it takes in its queue. */
  get bytes(): number {
    return this.word(recordFields.bytes);
  }

  /** The index of that queue's row. */
  get queue(): number {
    return this.word(recordFields.queue);
  }

  /** The number in the context of the launch that enqueued it. */
  get launch(): number {
    return this.word(recordFields.launch);
  }

  get event(): number {
    return this.word(recordFields.event) | 0;
  }

  get waitCount(): number {
    return this.word(recordFields.waitCount);
  }

  awaitedEvent(index: number): number {
    return this.word(RECORD_BYTES + this.argumentBytes + WAIT_BYTES * index);
  }

  /** A marker has none, and nor has a launch over an empty range. */
  readKernel(): ChildKernel | undefined {
    const index = this.word(recordFields.kernel) | 0;
    const range = index === NONE ? undefined : this.readRange();
    if (!range) return undefined;
    const bytes = new Uint8Array(this.log.buffer, this.start + RECORD_BYTES, this.argumentBytes);
    return { index, range, arguments: bytes };
  }

  private get argumentBytes(): number {
    return this.word(recordFields.argumentBytes);
  }

  private readRange(): Required<NdRange> | undefined {
    const workDim = this.word(recordFields.workDim);
    const globalSize = this.triple(recordFields.globalSize, workDim, 1);
    if (globalSize.includes(0)) return undefined;
    const globalOffset = this.triple(recordFields.globalOffset, workDim, 0);
    const given = this.triple(recordFields.localSize, workDim, 1);
    const localSize = given[0] === 0 ? chooseLocalSize(globalSize) : given;
    return { workDim, globalSize, globalOffset, localSize };
  }

  private triple(offset: number, workDim: number, missing: number): Triple {
    return [
      this.size(offset),
      workDim > 1 ? this.size(offset + 8) : missing,
      workDim > 2 ? this.size(offset + 16) : missing,
    ];
  }

  private size(offset: number): number {
    return this.word(offset) + 2 ** 32 * this.word(offset + 4);
  }

  private word(offset: number): number {
    return this.log.getUint32(this.start + offset, true);
  }
}

export function readRecords(log: ArrayBufferLike): ChildCommand[] {
  const view = new DataView(log);
  const commands: ChildCommand[] = [];
  for (let at = 0; at < log.byteLength; at += commands[commands.length - 1].bytes) {
    commands.push(new ChildCommand(view, at));
  }
  return commands;
}
