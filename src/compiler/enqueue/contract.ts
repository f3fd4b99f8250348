/**
 * What a front end makes of `enqueue_kernel` and of the queries about a block.
 *
 * Each block that is enqueued becomes a _block kernel_: an ordinary kernel with a `block` field, which
 * the host cannot name. Its arguments are the block's captures in any order, and last one `local`
 * argument for each of its parameters. A captured image must be an `image` argument. Any other capture
 * may be, or lie within, a `value` argument. Its name need not be unique, as linking adds a number.
 *
 * The enqueuing work-item lays those arguments out in private memory as the signature says, with a copy
 * of each image's descriptor, and with its size as a `ulong` in the place of each `local` argument.
 *
 * `queue_t` and `clk_event_t` are 64 bits. No queue is 0, and no event is 0 or all ones. `ndrange_t` is
 * a `uint` for the dimensions and then `size_t[3]` each for the offset, global size and local size,
 * where a local size of 0 is one that was not given.
 *
 * A front end need not mark the kernels that enqueue, nor know of `-g`: `link-blocks.ts` gives a
 * context to those that need one, and the runtime puts into it what the options ask for.
 */
import type { Global, Kernel, Module } from "../ir/ir.js";

/** The library's functions. Their pointers are generic, but for the `__constant` handle. */
export const enqueueSymbols = {
  /**
   * `int (queue_t, int flags, const ndrange_t *, uint waitCount, const clk_event_t *waitList,
   * clk_event_t *event, __constant uint *handle, const void *arguments, uint argumentBytes,
   * uint localCount)`. `arguments` is aligned to 8 bytes, and can be read up to a multiple of 8.
   */
  enqueue: "__enqueue_kernel",
  /** `uint (void)`. All blocks have the same answers. */
  workGroupSize: "__block_work_group_size",
  preferredMultiple: "__block_preferred_multiple",
  /** `uint (const ndrange_t *)` */
  subGroupCount: "__block_sub_group_count",
  maxSubGroupSize: "__block_max_sub_group_size",
} as const;

export const HANDLE_BYTES = 4;

/** A block kernel's `block`. The handle must also be among the module's globals. */
export function createBlockHandle(kernelName: string): { handle: Global } {
  return {
    handle: {
      op: "global",
      type: "ptr.constant",
      name: `${kernelName}.handle`,
      linkage: "internal",
      size: HANDLE_BYTES,
      align: HANDLE_BYTES,
      data: new Uint8Array(HANDLE_BYTES),
      relocations: [],
    },
  };
}

/** Those that a host can name. */
export function hostKernels({ kernels }: Module): Kernel[] {
  return kernels.filter(({ block }) => !block);
}
