/** A kernel's launch, as a job of one step. */
import { formatPrintfBuffer, resetPrintfBuffer } from "../../compiler/printf/format.js";
import {
  type Grouping,
  gridsOf,
  launchLayout,
  MAX_LAUNCH_BLOCK_BYTES,
  writeLaunchHeader,
} from "../../compiler/ptx/launch.js";
import { blockSize, planLaunch } from "../../compiler/ptx/plan.js";
import { once, viewAt, Words } from "../cpu/native.js";
import type { LaunchCommand, Outcome } from "../device.js";
import type { KernelCode } from "./code.js";
import { check, cuda, type Handle } from "./driver.js";
import type { Job, Step } from "./job.js";
import type { Span } from "./memory.js";
import type { CudaKernel } from "./program.js";

export const PRINTF_BUFFER_BYTES = 2 ** 20;

/** The driver copies a launch's parameters at once, so all launches share one block. */
const parameters = once(() => {
  const block = new Words(MAX_LAUNCH_BLOCK_BYTES);
  const list = new Words(8);
  list.set(0, block.address);
  return { block, list };
});

function bytesOf({ start, byteLength }: Span): Uint8Array {
  return new Uint8Array(viewAt(start, byteLength));
}

class LaunchStep implements Step {
  /** The block is the buffer for `printf`. */
  readonly blockBytes: number;
  readonly history: KernelCode;
  private readonly kernel: CudaKernel;
  private readonly code: KernelCode;
  private readonly grouping: Grouping;

  constructor(private readonly command: LaunchCommand) {
    const kernel = command.kernel as CudaKernel;
    const isDistinct = kernel.hasDistinctBuffers(command.arguments);
    const plan = planLaunch(kernel.facts, command.range, command.arguments, isDistinct);
    this.kernel = kernel;
    this.grouping = plan.grouping;
    this.history = this.code = kernel.codeFor(plan.variant);
    this.code.allowLocalArguments(command.localArgumentBytes);
    this.blockBytes = kernel.facts.usesPrintf ? PRINTF_BUFFER_BYTES : 0;
  }

  enqueue(stream: Handle, printfBuffer: Span): void {
    const { command, code, grouping } = this;
    const { block, list } = parameters();
    if (this.blockBytes > 0) resetPrintfBuffer(bytesOf(printfBuffer));
    block.bytes.set(command.arguments, launchLayout.arguments);
    const threads = blockSize(code.variant, grouping);
    for (const grid of gridsOf(grouping, code.variant.turns)) {
      writeLaunchHeader(block.view, 0, {
        range: command.range,
        grouping,
        grid,
        programData: this.kernel.program.dataAddress,
        printfBuffer: BigInt(printfBuffer.start),
      });
      const status = cuda().cuLaunchKernel(
        code.entry,
        grid.size[0],
        grid.size[1],
        grid.size[2],
        threads[0],
        threads[1],
        threads[2],
        command.localArgumentBytes,
        stream,
        list.address,
        0,
      );
      check(status, "launch the kernel");
    }
  }

  conclude(printfBuffer: Span, outcome: Outcome): void {
    if (this.blockBytes === 0) return;
    const { program } = this.kernel;
    outcome.printed = formatPrintfBuffer(bytesOf(printfBuffer), (address) =>
      program.dataFrom(address),
    );
  }
}

export function* launchJob(command: LaunchCommand): Job {
  yield new LaunchStep(command);
}
