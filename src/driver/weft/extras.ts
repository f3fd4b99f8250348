/** What WeftCL's driver offers beyond the C API. */
import { rethrow } from "../../runtime/checks.js";
import { CL_COMPLETE } from "../../runtime/constants.js";
import { Context } from "../../runtime/context.js";
import { ClDevice } from "../../runtime/device.js";
import { ClBuffer } from "../../runtime/memory/buffer.js";
import type { Platform } from "../../runtime/platform.js";
import { ClKernel } from "../../runtime/program/kernel.js";
import { checkRange } from "../../runtime/program/launch.js";
import { Program } from "../../runtime/program/program.js";
import { ClEvent } from "../../runtime/queue/event.js";
import { Queue } from "../../runtime/queue/queue.js";
import { whenEnded, whenFinished } from "../../runtime/queue/waits.js";
import type { DriverExtras } from "../driver.js";
import { resolveAll } from "./calls.js";

export function createExtras({ registry, scheduler }: Platform): DriverExtras {
  return {
    cancel: (event) => registry.resolve(ClEvent, event).command?.cancel(),
    async precompile(kernelHandle, deviceHandle, range) {
      const kernel = registry.resolve(ClKernel, kernelHandle);
      const device = kernel.checkDevice(registry.resolve(ClDevice, deviceHandle));
      const checked = range && checkRange(kernel, device, range);
      if (checked?.globalSize.includes(0)) return;
      const code = kernel.codeOn(device);
      code.executable.hold();
      try {
        await code.kernel.precompile(checked).catch(rethrow);
      } finally {
        code.executable.drop();
      }
    },
    viewBuffer: (buffer) => registry.resolve(ClBuffer, buffer).view(),
    redirectPrintf(context, print) {
      registry.resolve(Context, context).print = print;
    },
    checkContext: (context) => registry.resolve(Context, context).startChecking(),
    findings: (context) => registry.resolve(Context, context).checker?.findings ?? [],
    kernelSignature: (kernel) => registry.resolve(ClKernel, kernel).signature,
    buildDiagnostics: (program, device) =>
      registry.resolve(Program, program).buildFor(registry.resolve(ClDevice, device)).diagnostics,
    hasCompleted: (event) => registry.resolve(ClEvent, event).progress.status === CL_COMPLETE,
    eventFailure(event) {
      const { hasEnded, failure } = registry.resolve(ClEvent, event).progress;
      return hasEnded ? failure : undefined;
    },
    isSteady(handle) {
      const object = registry.find(handle);
      if (!object || object.referenceCount === 0) return false;
      return object instanceof ClKernel ? object.arguments.isSteady : object instanceof Queue;
    },
    poll: () => scheduler.poll(),
    whenEnded: (events, done) => whenEnded(resolveAll(registry, ClEvent, events), done),
    whenFinished: (queue, done) => whenFinished(registry.resolve(Queue, queue), done),
  };
}
