/** The entry points for shared virtual memory. */
import type { Handle, List } from "../../runtime/api-types.js";
import { checkList, nonEmpty } from "../../runtime/checks.js";
import { Context } from "../../runtime/context.js";
import { allocateSvm, allocationsToFree } from "../../runtime/memory/svm.js";
import {
  enqueueSvmCopy,
  enqueueSvmFree,
  fillSvm,
  mapSvm,
  migrateSvm,
  unmapSvm,
} from "../../runtime/memory/svm-commands.js";
import type { Registry } from "../../runtime/object.js";
import { ClKernel } from "../../runtime/program/kernel.js";
import type { Order } from "../../runtime/queue/command.js";
import { Queue } from "../../runtime/queue/queue.js";
import type { EntryPoints } from "../driver.js";
import { enqueue } from "./calls.js";

export type SvmName =
  (keyof EntryPoints & `${string}${"SVM" | "svm"}${string}`) | "setKernelExecInfo";

export function svmCalls(registry: Registry): Pick<EntryPoints, SvmName> {
  const svmQueue = (handle: Handle): Queue => {
    const queue = registry.resolve(Queue, handle);
    queue.device.checkHasSvm();
    return queue;
  };
  const command = (
    handle: Handle,
    waitList: List<Handle>,
    wantEvent: boolean,
    prepare: (queue: Queue) => Order,
  ): Handle => enqueue(registry, svmQueue(handle).handle, waitList, wantEvent, prepare);
  return {
    svmAlloc: (context, flags, size, alignment) =>
      allocateSvm(registry.resolve(Context, context), flags, size, alignment),
    svmFree(context, address) {
      allocationsToFree(registry.resolve(Context, context), [address]).at(0)?.release();
    },
    setKernelArgSVMPointer: (kernel, index, address) =>
      registry.resolve(ClKernel, kernel).arguments.setSvmPointer(index, address),
    setKernelExecInfo: (kernel, name, size, value) =>
      registry.resolve(ClKernel, kernel).setExecInfo(name, size, value),
    enqueueSVMFree(handle, addresses, free, waitList, wantEvent) {
      const queue = svmQueue(handle);
      const events = queue.resolveWaitList(waitList);
      return enqueueSvmFree(queue, checkList(addresses, "pointers"), free, events, wantEvent);
    },
    enqueueSVMMemcpy(handle, to, from, size, waitList, wantEvent) {
      const queue = svmQueue(handle);
      return enqueueSvmCopy(queue, { to, from, size }, queue.resolveWaitList(waitList), wantEvent);
    },
    enqueueSVMMemFill: (handle, address, pattern, patternSize, size, waitList, wantEvent) =>
      command(handle, waitList, wantEvent, (queue) =>
        fillSvm(queue, address, size, pattern, patternSize),
      ),
    enqueueSVMMap: (handle, flags, address, size, waitList, wantEvent) =>
      command(handle, waitList, wantEvent, (queue) => mapSvm(queue, address, size, flags)),
    enqueueSVMUnmap: (handle, address, waitList, wantEvent) =>
      command(handle, waitList, wantEvent, (queue) => unmapSvm(queue, address)),
    enqueueSVMMigrateMem: (handle, addresses, sizes, flags, waitList, wantEvent) =>
      command(handle, waitList, wantEvent, (queue) =>
        migrateSvm(queue, nonEmpty(addresses, "pointers"), sizes, flags),
      ),
  };
}
