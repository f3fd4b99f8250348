/** What a family takes from the application's objects, at the time that its parent is enqueued. */
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { ClKernel, KernelCode } from "../program/kernel.js";
import { DeviceQueue } from "./device-queue.js";
import type { FamilyRules } from "./family-memory.js";

function queueArguments(kernel: ClKernel, { device }: KernelCode): DeviceQueue[] {
  const { registry, signature } = kernel;
  const block = new DataView(kernel.arguments.snapshot().buffer);
  return signature.args.flatMap(({ kind, name, offset }) => {
    if (kind !== "queue") return [];
    const queue = registry.find(Number(block.getBigUint64(offset, true)));
    if (queue instanceof DeviceQueue && queue.device === device) return queue;
    const why = queue instanceof DeviceQueue ? "is another device's" : "has been released";
    throw new ClError(
      cl.CL_INVALID_KERNEL_ARGS,
      `the queue in argument '${name}' of kernel '${signature.name}' ${why}`,
    );
  });
}

export function familyRules(kernel: ClKernel, code: KernelCode): FamilyRules {
  const { executable, device } = code;
  const queues = new Set(queueArguments(kernel, code));
  const defaultQueue = kernel.context.defaultQueues.get(device);
  if (defaultQueue) queues.add(defaultQueue);
  return {
    queues: [...queues],
    defaultQueue: defaultQueue?.handle ?? 0,
    maxGroupSize: code.kernel.maxWorkGroupSize,
    preferredMultiple: code.kernel.preferredWorkGroupMultiple,
    needsUniformGroups: !executable.allowsPartialGroups,
    tellsErrors: executable.tellsEnqueueErrors,
  };
}
