/** The commands that run code: kernels over a range, and native kernels. */
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import type { LaunchCommand } from "../../devices/device.js";
import type { NativeKernel, Sizes } from "../api-types.js";
import { HANDLE_BYTES } from "../capabilities.js";
import { checkedMode } from "../checked-mode.js";
import { invalidValue, isSize } from "../checks.js";
import * as cl from "../constants.js";
import type { ClDevice } from "../device.js";
import { ChildLaunches } from "../enqueue/child-launches.js";
import { Family } from "../enqueue/family.js";
import { familyBytes } from "../enqueue/family-memory.js";
import { familyRules } from "../enqueue/family-rules.js";
import { ClError } from "../error.js";
import type { ClBuffer } from "../memory/buffer.js";
import { objectAccess } from "../memory/migration.js";
import type { Order } from "../queue/command.js";
import { emptyOrder, type Queue } from "../queue/queue.js";
import type { ClKernel, KernelCode } from "./kernel.js";
import { checkLocalMemory } from "./local-memory.js";

/** Dimensions that the range lacks get `missing`. */
function triple(sizes: readonly number[], workDim: number, missing: number): Triple {
  return [sizes[0], workDim > 1 ? sizes[1] : missing, workDim > 2 ? sizes[2] : missing];
}

const ZEROS = [0, 0, 0];

/** A null global size is an empty range. */
export function toRange(workDim: number, offset: Sizes, global: Sizes, local: Sizes): NdRange {
  if (workDim !== 1 && workDim !== 2 && workDim !== 3) {
    throw new ClError(
      cl.CL_INVALID_WORK_DIMENSION,
      `a range has 1 to 3 dimensions, not ${workDim}`,
    );
  }
  return {
    workDim,
    globalSize: triple(global ?? ZEROS, workDim, 1),
    globalOffset: triple(offset ?? ZEROS, workDim, 0),
    localSize: local ? triple(local, workDim, 1) : undefined,
  };
}

function volume(size: Triple): number {
  return size[0] * size[1] * size[2];
}

function spell(size: Triple, { workDim }: NdRange): string {
  return size.slice(0, workDim).join(" x ");
}

/** Ids are JavaScript numbers on their way to the device, so they must be exact ones. */
function checkGlobalRange(range: NdRange): void {
  const { globalSize, globalOffset } = range;
  if (!globalSize.every(isSize) || volume(globalSize) > Number.MAX_SAFE_INTEGER) {
    throw new ClError(
      cl.CL_INVALID_GLOBAL_WORK_SIZE,
      `the global size ${spell(globalSize, range)} is not a count of work-items below 2^53`,
    );
  }
  for (let axis = 0; axis < 3; axis++) {
    const offset = globalOffset[axis];
    if (isSize(offset) && offset + globalSize[axis] <= Number.MAX_SAFE_INTEGER) continue;
    throw new ClError(
      cl.CL_INVALID_GLOBAL_OFFSET,
      `the global offset ${offset} does not keep the ids from 0 to 2^53`,
    );
  }
}

function refuseLocalSize(range: NdRange, localSize: Triple, why: string): never {
  throw new ClError(
    cl.CL_INVALID_WORK_GROUP_SIZE,
    `the local size ${spell(localSize, range)} ${why}`,
  );
}

function checkLocalSize(kernel: ClKernel, device: ClDevice, range: NdRange, local: Triple): void {
  const { name, requiredLocalSize: required } = kernel.signature;
  const code = kernel.codeOn(device);
  const limit = code.kernel.maxWorkGroupSize;
  for (let axis = 0; axis < 3; axis++) {
    const size = local[axis];
    if (!isSize(size) || size === 0) refuseLocalSize(range, local, "is not of positive integers");
    if (size > device.description.maxWorkGroupSize) {
      throw new ClError(
        cl.CL_INVALID_WORK_ITEM_SIZE,
        `the local size ${size} is more than the device's ${device.description.maxWorkGroupSize}`,
      );
    }
    if (required && size !== required[axis]) {
      refuseLocalSize(range, local, `is not the ${required.join(" x ")} that '${name}' requires`);
    }
    if (range.globalSize[axis] % size !== 0 && !code.executable.allowsPartialGroups) {
      const global = spell(range.globalSize, range);
      refuseLocalSize(range, local, `does not divide the global size ${global}`);
    }
  }
  if (volume(local) > limit) refuseLocalSize(range, local, `has more than ${limit} work-items`);
}

/** Gives the range as it will run: with the kernel's required local size if it had none. */
export function checkRange(kernel: ClKernel, device: ClDevice, given: NdRange): NdRange {
  checkGlobalRange(given);
  const localSize = given.localSize ?? kernel.signature.requiredLocalSize;
  if (!localSize) return given;
  const range = given.localSize ? given : { ...given, localSize };
  if (volume(range.globalSize) > 0) checkLocalSize(kernel, device, range, localSize);
  return range;
}

export function launch(queue: Queue, type: number, kernel: ClKernel, given: NdRange): Order {
  const { device } = queue;
  queue.context.checkOwns(kernel, "kernel");
  const code = kernel.codeOn(device);
  const bound = kernel.arguments.bind(device, code.executable);
  if (queue.context.shareGroup) for (const mem of bound.mems) mem.noteKernelUse();
  const range = checkRange(kernel, device, given);
  checkLocalMemory(kernel.signature, code, kernel.arguments.localBytes);
  if (volume(range.globalSize) === 0) return emptyOrder(type);
  const namedBytes = bound.mems.reduce((sum, mem) => sum + mem.size, 0);
  const work: LaunchCommand = {
    kind: "launch",
    kernel: code.kernel,
    range,
    arguments: kernel.arguments.snapshot(),
    localArgumentBytes: bound.localBytes,
    memoryBytes: bound.hasSvm || kernel.followsSvmPointers ? Infinity : namedBytes,
    namedBytes,
    onCallingThread: queue.runsOnCallingThread,
  };
  const { uses, accesses } = bound;
  if (kernel.signature.enqueues)
    return { type, work: familyOf(work, kernel, code), uses, accesses };
  return { type, work: checkedIfAsked(work, kernel, code), uses, accesses };
}

function checkedIfAsked(work: LaunchCommand, kernel: ClKernel, code: KernelCode): LaunchCommand {
  const { checker } = kernel.context;
  if (!checker) return work;
  if (code.plan) return new (checkedMode().CheckedLaunch)(work, kernel, code, code.plan, checker);
  checker.noteUncheckedLaunch(code.device.description.name);
  return work;
}

function familyOf(work: LaunchCommand, kernel: ClKernel, code: KernelCode): Family {
  const rules = familyRules(kernel, code);
  const memoryBytes = work.memoryBytes + familyBytes(rules);
  const plain = { ...work, memoryBytes, arguments: work.arguments.slice() };
  const children = new ChildLaunches(kernel, code, plain);
  const parent = checkedIfAsked(plain, kernel, code);
  return new Family(kernel.context, code.device, rules, parent, children);
}

/** What a launch of this range would get if it gave no local size. */
export function suggestLocalSize(queue: Queue, kernel: ClKernel, given: NdRange): number[] {
  const { device } = queue;
  queue.context.checkOwns(kernel, "kernel");
  const code = kernel.codeOn(device);
  kernel.arguments.bind(device, code.executable);
  const range = checkRange(kernel, device, given);
  if (volume(range.globalSize) === 0) {
    throw new ClError(cl.CL_INVALID_GLOBAL_WORK_SIZE, "an empty range has no work-groups");
  }
  const { computeUnits } = device.description;
  const localSize = range.localSize ?? code.kernel.suggestLocalSize(range, computeUnits);
  return localSize.slice(0, range.workDim);
}

export interface NativeCall {
  run: NativeKernel;
  args: Uint8Array | null;
  argsSize: number;
  buffers: readonly ClBuffer[];
  /** The place in `args` of each buffer's address. */
  offsets: readonly number[];
}

export function launchNative({ device, context }: Queue, call: NativeCall): Order {
  const { run, args, argsSize, buffers, offsets } = call;
  const { type: deviceType, sharesHostMemory } = device.description;
  // The typed API passes no buffers but maps them, which also serves a page without shared memory.
  if (!sharesHostMemory && (deviceType !== "cpu" || buffers.length > 0)) {
    throw new ClError(cl.CL_INVALID_OPERATION, "this device cannot run native kernels");
  }
  if (args ? argsSize === 0 || args.length < argsSize : argsSize !== 0) {
    throw invalidValue("the arguments and their size disagree");
  }
  const fits = (offset: number): boolean => isSize(offset) && offset + HANDLE_BYTES <= argsSize;
  if (offsets.length !== buffers.length || !offsets.every(fits)) {
    throw invalidValue("each buffer needs a place for its address inside the arguments");
  }
  const block = new Uint8Array(args?.subarray(0, argsSize) ?? []);
  const view = new DataView(block.buffer);
  buffers.forEach((buffer, index) => {
    context.checkOwns(buffer, "buffer");
    buffer.noteKernelUse();
    view.setBigUint64(offsets[index], buffer.addressOn(device), true);
  });
  const type = cl.CL_COMMAND_NATIVE_KERNEL;
  const accesses = context.hasOneMemory
    ? undefined
    : buffers.map((buffer) => objectAccess(device, buffer, "write"));
  return { type, work: { kind: "host", run: () => run(block) }, uses: buffers, accesses };
}
