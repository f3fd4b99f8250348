/** The commands that name their bytes by shared virtual addresses. */
import type { HostMemory } from "../../devices/device.js";
import type { Handle, Sizes } from "../api-types.js";
import { invalidValue, isSize } from "../checks.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import { hex } from "../info.js";
import type { Order } from "../queue/command.js";
import type { ClEvent } from "../queue/event.js";
import { emptyOrder, type Queue } from "../queue/queue.js";
import { createBuffer } from "./buffer.js";
import { checkMapRequest } from "./maps.js";
import { allocationsToFree, findSvm } from "./svm.js";
import {
  type Area,
  bufferRange,
  checkMigrationFlags,
  copy,
  fillBuffer,
  read,
  write,
} from "./transfers.js";

/** Nothing where the address is other memory of the host. */
function findArea(queue: Queue, address: bigint, size: number): Area | undefined {
  if (address === 0n) throw invalidValue("the pointer is null");
  const allocation = findSvm(queue.context, address, Math.min(size, 1));
  return allocation && bufferRange(queue, allocation, allocation.offsetOf(address), size);
}

function svmArea(queue: Queue, address: bigint, size: number): Area {
  const area = findArea(queue, address, size);
  if (area) return area;
  throw invalidValue(`${hex(address)} is not in a shared allocation of this context`);
}

export interface SvmCopy {
  to: bigint;
  from: bigint;
  size: number;
}

/** Either side may be any memory of the host. */
export function enqueueSvmCopy(
  queue: Queue,
  { to, from, size }: SvmCopy,
  waitList: readonly ClEvent[],
  wantEvent: boolean,
): Handle {
  if (!isSize(size)) throw invalidValue(`${size} is not a size`);
  const [target, source] = [findArea(queue, to, size), findArea(queue, from, size)];
  if (Math.abs(Number(to - from)) < size) {
    throw new ClError(cl.CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  }
  const type = cl.CL_COMMAND_SVM_MEMCPY;
  const host = (address: bigint): HostMemory => ({ address, byteLength: size });
  const enqueue = (order: Order): Handle => queue.enqueue(order, waitList, wantEvent);
  if (source) {
    return enqueue(
      target ? copy(queue, type, source, target) : read(queue, type, source, host(to)),
    );
  }
  if (target) return enqueue(write(queue, type, target, host(from)));
  if (size === 0) return enqueue(emptyOrder(type));

  // A device reaches the host's own memory only by reads and writes, so the bytes pass through it.
  const stopover = createBuffer(queue.context, null, 0, size, null);
  let written: ClEvent | undefined;
  try {
    const area = bufferRange(queue, stopover, 0, size);
    const first = queue.enqueue(write(queue, type, area, host(from)), waitList, true);
    [written] = queue.resolveWaitList([first]);
    return queue.enqueue(read(queue, type, area, host(to)), [written], wantEvent);
  } finally {
    written?.release();
    stopover.release();
  }
}

export function fillSvm(
  queue: Queue,
  address: bigint,
  size: number,
  pattern: Uint8Array | null,
  patternSize: number,
): Order {
  // An allocation starts at a multiple of any pattern's size, so its offsets align as addresses do.
  const order = fillBuffer(queue, svmArea(queue, address, size), pattern, patternSize);
  return { ...order, type: cl.CL_COMMAND_SVM_MEMFILL };
}

export function mapSvm(queue: Queue, address: bigint, size: number, flags: number): Order {
  const area = svmArea(queue, address, size);
  checkMapRequest(area, flags);
  return emptyOrder(cl.CL_COMMAND_SVM_MAP, [area.mem]);
}

export function unmapSvm(queue: Queue, address: bigint): Order {
  return emptyOrder(cl.CL_COMMAND_SVM_UNMAP, [svmArea(queue, address, 1).mem]);
}

/** A size of zero stands for the whole allocation. */
export function migrateSvm(
  queue: Queue,
  addresses: readonly bigint[],
  sizes: Sizes,
  flags: number,
): Order {
  const mems = addresses.map((address, index) => svmArea(queue, address, sizes?.[index] || 1).mem);
  checkMigrationFlags(flags);
  return emptyOrder(cl.CL_COMMAND_SVM_MIGRATE_MEM, mems);
}

/** The application's own function gets any pointers, and the command ends when that has. */
export function enqueueSvmFree(
  queue: Queue,
  addresses: readonly bigint[],
  free: (() => void | Promise<void>) | undefined,
  waitList: readonly ClEvent[],
  wantEvent: boolean,
): Handle {
  const type = cl.CL_COMMAND_SVM_FREE;
  if (free) {
    return queue.enqueue(
      { type, work: { kind: "host", run: free }, uses: [] },
      waitList,
      wantEvent,
    );
  }
  const allocations = allocationsToFree(queue.context, addresses);
  const event = queue.enqueue(emptyOrder(type, allocations), waitList, wantEvent);
  // The command holds them until it ends.
  for (const allocation of allocations) allocation.release();
  return event;
}
