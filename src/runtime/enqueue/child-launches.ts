/** Makes a device's launches of the kernels that a family enqueues. */

import { CONTEXT_BYTES } from "../../compiler/enqueue/layout.js";
import { alignUp } from "../../compiler/ir/types.js";
import { kernelFacts } from "../../compiler/kernel-facts.js";
import type { KernelSignature } from "../../compiler/signature.js";
import type { LaunchCommand } from "../../devices/device.js";
import { BASE_ALIGNMENT } from "../capabilities.js";
import type { CheckedSubject } from "../check/object-table.js";
import { checkedMode } from "../checked-mode.js";
import { type ClKernel, type KernelCode, kernelCode } from "../program/kernel.js";
import { checkLocalMemory } from "../program/local-memory.js";
import type { ProfileStore } from "./descendants.js";
import { type ChildKernel, damagedQueue } from "./records.js";

export interface BlockCode extends KernelCode {
  signature: KernelSignature;
  usesPrintf: boolean;
}

const ONE_ITEM: ChildKernel["range"] = {
  workDim: 1,
  globalSize: [1, 1, 1],
  globalOffset: [0, 0, 0],
  localSize: [1, 1, 1],
};

/** Puts offsets in the place of sizes. Gives the sizes by argument, and the room that they take. */
function placeLocalArguments(
  { args }: KernelSignature,
  block: Uint8Array,
): { sizes: number[]; bytes: number } {
  const sizes: number[] = [];
  let bytes = 0;
  for (let index = 0; index < args.length; index++) {
    const { kind, offset } = args[index];
    if (kind !== "local") continue;
    const view = new DataView(block.buffer, block.byteOffset + offset);
    sizes[index] = view.getUint32(0, true);
    bytes = alignUp(bytes, BASE_ALIGNMENT);
    view.setBigUint64(0, BigInt(bytes), true);
    bytes += sizes[index];
  }
  return { sizes, bytes };
}

function argumentBlock({ enqueues, argumentBytes }: KernelSignature, own: Uint8Array): Uint8Array {
  if (!enqueues) return own.length === argumentBytes ? own : own.subarray(0, argumentBytes);
  const block = new Uint8Array(argumentBytes);
  block.set(own.subarray(0, argumentBytes - CONTEXT_BYTES), CONTEXT_BYTES);
  return block;
}

export class ChildLaunches {
  private readonly codes = new Map<number, BlockCode>();
  /** Taken now, since the application may set the parent's arguments anew. */
  private readonly inherited: CheckedSubject["inherited"];

  /** A child reaches only what its ancestor, the host's launch, could. */
  constructor(
    private readonly parent: ClKernel,
    private readonly parentCode: KernelCode,
    private readonly ancestor: Pick<LaunchCommand, "memoryBytes" | "onCallingThread">,
  ) {
    this.inherited = parent.signature.args.flatMap(({ kind, name }, index) => {
      const mem = parent.arguments.bindingAt(index);
      return kind === "buffer" && mem && typeof mem !== "number" ? { name, mem } : [];
    });
  }

  /** Its context is still to be filled in. Throws a `ClError` if the device cannot run it. */
  launchOf({ index, range, arguments: own }: ChildKernel): LaunchCommand {
    const code = this.codeOf(index);
    const { signature, plan } = code;
    const block = argumentBlock(signature, own);
    const { sizes, bytes } = placeLocalArguments(signature, block);
    checkLocalMemory(
      signature,
      code,
      sizes.reduce((sum, size) => sum + size, 0),
    );
    const launch: LaunchCommand = {
      kind: "launch",
      kernel: code.kernel,
      range,
      arguments: block,
      localArgumentBytes: bytes,
      memoryBytes: this.ancestor.memoryBytes,
      // Most children go through a small part of the buffers, and should leave it in the caches.
      namedBytes: 0,
      onCallingThread: this.ancestor.onCallingThread,
    };
    const { program, context } = this.parent;
    if (!plan || !context.checker) return launch;
    const { inherited } = this;
    const args = { bindingAt: (argument: number): number | undefined => sizes[argument] };
    const subject = { signature, program, context, arguments: args, inherited };
    return new (checkedMode().CheckedLaunch)(launch, subject, code, plan, context.checker);
  }

  launchOfStore({ target, run, total }: ProfileStore): LaunchCommand {
    const index = this.parentCode.executable.profileKernelIndex;
    const bytes = new Uint8Array(BigUint64Array.of(target, run, total).buffer);
    return this.launchOf({ index, range: ONE_ITEM, arguments: bytes });
  }

  codeOf(index: number): BlockCode {
    let code = this.codes.get(index);
    if (!code) {
      const { executable, device } = this.parentCode;
      const definition = executable.blockKernel(index);
      if (!definition) throw damagedQueue();
      const { signature } = definition;
      const loaded = kernelCode(this.parent.context, executable, device, signature.name);
      code = { ...loaded, signature, usesPrintf: kernelFacts(definition).usesPrintf };
      this.codes.set(index, code);
    }
    return code;
  }
}
