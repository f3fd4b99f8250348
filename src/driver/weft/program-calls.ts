/** The entry points for programs and kernels. */
import type { Handle, List, Notify } from "../../runtime/api-types.js";
import { checkList, checkNotify, invalidValue, notNull } from "../../runtime/checks.js";
import { Context } from "../../runtime/context.js";
import { ClDevice } from "../../runtime/device.js";
import { answerInfo } from "../../runtime/info.js";
import type { Platform } from "../../runtime/platform.js";
import {
  type BuildRequest,
  buildProgram,
  compileProgram,
  linkProgram,
} from "../../runtime/program/build.js";
import {
  argumentInfo,
  ClKernel,
  createKernel,
  createKernelsInProgram,
  kernelInfo,
  workGroupInfo,
} from "../../runtime/program/kernel.js";
import { suggestLocalSize, toRange } from "../../runtime/program/launch.js";
import {
  buildInfo,
  createProgramWithBinary,
  createProgramWithIl,
  createProgramWithSource,
  getProgramInfo,
  ilOf,
  Program,
} from "../../runtime/program/program.js";
import { subGroupInfo } from "../../runtime/program/sub-group-info.js";
import { Queue } from "../../runtime/queue/queue.js";
import type { KernelCalls, ProgramCalls } from "../driver.js";
import type { Present } from "./absent-calls.js";
import { infoCall, resolveAll } from "./calls.js";

export function programCalls({ registry }: Platform): Present<ProgramCalls> {
  const context = (handle: Handle): Context => registry.resolve(Context, handle);
  const device = (handle: Handle): ClDevice => registry.resolve(ClDevice, handle);
  const program = (handle: Handle): Program => registry.resolve(Program, handle);
  const request = (
    devices: List<Handle>,
    options: string | null,
    notify: Notify<(program: Handle) => void>,
  ): BuildRequest => ({
    notify: checkNotify(notify),
    devices: checkList(devices, "devices").map(device),
    options: options ?? "",
  });
  return {
    createProgramWithSource: (owner, sources) =>
      createProgramWithSource(context(owner), sources).handle,
    createProgramWithBinary(ownerHandle, devices, binaries, statuses) {
      const owner = context(ownerHandle);
      const targets = resolveAll(registry, ClDevice, devices);
      return createProgramWithBinary(owner, targets, binaries, statuses).handle;
    },
    createProgramWithIL: (owner, il) => createProgramWithIl(context(owner), il).handle,
    setProgramSpecializationConstant: (handle, id, size, value) =>
      ilOf(program(handle)).specialize(id, size, value),
    retainProgram: (handle) => program(handle).retain(),
    releaseProgram: (handle) => program(handle).release(),
    buildProgram: (handle, devices, options, notify) =>
      buildProgram(program(handle), request(devices, options, notify)),
    compileProgram(handle, devices, options, headers, headerNames, notify) {
      const compiled = program(handle);
      const names = checkList(headerNames, "header names");
      const named = checkList(headers, "headers").map((header, index) => ({
        name: notNull(names[index] ?? null, "a header's name"),
        program: program(header),
      }));
      if (names.length > named.length) throw invalidValue("there are more names than headers");
      compileProgram(compiled, request(devices, options, notify), named);
    },
    linkProgram: (owner, devices, options, programs, notify) =>
      linkProgram(
        context(owner),
        request(devices, options, notify),
        resolveAll(registry, Program, programs),
      ).handle,
    getProgramInfo: (handle, name, capacity) => getProgramInfo(program(handle), name, capacity),
    getProgramBuildInfo: (handle, target, name, capacity) =>
      answerInfo(buildInfo, program(handle).buildFor(device(target)), name, capacity),
  };
}

export function kernelCalls({ registry }: Platform): Present<KernelCalls> {
  const kernel = (handle: Handle): ClKernel => registry.resolve(ClKernel, handle);
  return {
    createKernel: (program, name) =>
      createKernel(registry.resolve(Program, program), notNull(name, "the kernel's name")).handle,
    createKernelsInProgram: (program, room) =>
      createKernelsInProgram(registry.resolve(Program, program), room),
    cloneKernel: (handle) => kernel(handle).clone().handle,
    retainKernel: (handle) => kernel(handle).retain(),
    releaseKernel: (handle) => kernel(handle).release(),
    setKernelArg: (handle, index, size, value) => kernel(handle).arguments.set(index, size, value),
    getKernelInfo: infoCall(registry, ClKernel, kernelInfo),
    getKernelArgInfo: (handle, index, name, capacity) =>
      answerInfo(argumentInfo, kernel(handle).describedArgument(index), name, capacity),
    getKernelSuggestedLocalWorkSizeKHR(queueHandle, handle, workDim, offset, global, hasOutput) {
      const queue = registry.resolve(Queue, queueHandle);
      const size = suggestLocalSize(queue, kernel(handle), toRange(workDim, offset, global, null));
      if (!hasOutput) throw invalidValue("there is no room for the local size");
      return size;
    },
    getKernelWorkGroupInfo(handle, target, name, capacity) {
      const asked = kernel(handle);
      const device = asked.checkDevice(target ? registry.resolve(ClDevice, target) : undefined);
      const code = asked.codeOn(device).kernel;
      return answerInfo(workGroupInfo, { kernel: asked, code }, name, capacity);
    },
    getKernelSubGroupInfo(handle, target, name, input, capacity) {
      const asked = kernel(handle);
      const device = asked.checkDevice(target ? registry.resolve(ClDevice, target) : undefined);
      const { maxWorkGroupSize } = asked.codeOn(device).kernel;
      const { subGroupSize } = device.description;
      const query = { signature: asked.signature, maxWorkGroupSize, subGroupSize, input, capacity };
      return answerInfo(subGroupInfo, query, name, capacity);
    },
  };
}
