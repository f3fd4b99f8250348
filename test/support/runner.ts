/** What the execution tests run a module on: a back end, with a chosen kind of variant. */
import { generalVariant, type Variant } from "../../src/compiler/cpu/plan.js";
import type { Module } from "../../src/compiler/ir/ir.js";
import type { Command, Device, DeviceMemory, Outcome } from "../../src/devices/device.js";
import { type Argument, findKernel, packArguments, type Range, toNdRange } from "./interpret.js";

export type VariantKind = Variant["effort"] | "general";
export const variantKinds: VariantKind[] = ["draft", "quick", "full", "general"];

export interface KernelRunner {
  name: string;
  hasFma: boolean;
  /** The types that `-cl-denorms-are-zero` leaves alone, as the specification allows. */
  unflushedTypes?: string[];
  /** Changes the buffers in place, and gives what the kernel printed. */
  run(module: Module, kernel: string, range: Range, args: Argument[], kind?: VariantKind): string;
}

export function variantOfKind(planned: Variant, kind: VariantKind): Variant {
  return kind === "general" ? generalVariant : { ...planned, effort: kind };
}

/** Tests have small buffers. By turns a device is told of ones past its caches, and past any bound. */
function overstate(memoryBytes: number, turn: number) {
  return [memoryBytes, 2 ** 29, memoryBytes, Infinity, 2 ** 29][turn % 5];
}

function region<Memory>(memory: Memory) {
  return { memory, offset: 0, rowPitch: 0, slicePitch: 0 };
}

/** `open` gets a function that tells the kind of variant that the current run wants. */
export function deviceRunner(
  name: string,
  open: (kind: () => VariantKind) => Device,
): KernelRunner {
  let wanted: VariantKind = "full";
  const device = open(() => wanted);
  const stream = device.createStream();

  function execute(command: Command) {
    let outcome: Outcome | undefined;
    stream.submit(command, (result) => {
      outcome = result;
    });
    while (!outcome) device.wait();
    if (outcome.error) throw outcome.error;
    return outcome;
  }

  const run: KernelRunner["run"] = (module, kernel, range, args, kind = "full") => {
    wanted = kind;
    const buffers: [DeviceMemory, Uint8Array][] = [];
    const packed = packArguments(findKernel(module, kernel), args, (_, bytes) => {
      const memory = device.allocate(bytes.length);
      buffers.push([memory, bytes]);
      execute({
        kind: "write",
        from: region(bytes),
        to: region(memory),
        box: [bytes.length, 1, 1],
      });
      return memory.address;
    });
    const program = device.loadProgram(module, "never cached");
    try {
      const launch = { kernel: program.kernel(kernel), range: toNdRange(range), ...packed };
      const memoryBytes = overstate(packed.memoryBytes, launch.range.globalSize[0]);
      const { printed } = execute({ kind: "launch", ...launch, memoryBytes });
      for (const [memory, bytes] of buffers) {
        execute({
          kind: "read",
          from: region(memory),
          to: region(bytes),
          box: [bytes.length, 1, 1],
        });
      }
      return new TextDecoder().decode(printed);
    } finally {
      for (const [memory] of buffers) memory.release();
      program.release();
    }
  };
  return { name, hasFma: device.description.hasFma, run };
}
