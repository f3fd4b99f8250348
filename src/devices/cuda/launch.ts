/** A kernel's launch, as a job of one step. */
import { formatPrintfBuffer, resetPrintfBuffer } from "../../compiler/printf/format.js";
import { launchLayout, MAX_LAUNCH_BLOCK_BYTES } from "../../compiler/ptx/launch.js";
import { once, viewAt, Words } from "../cpu/native.js";
import type { LaunchCommand, Outcome } from "../device.js";
import type { Span } from "../spans.js";
import type { KernelCode } from "./code.js";
import { check, cuda, type Handle } from "./driver.js";
import type { Job, Step } from "./job.js";
import type { LaunchPlan } from "./launch-plan.js";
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
  private readonly plan: LaunchPlan;

  constructor(private readonly command: LaunchCommand) {
    this.kernel = command.kernel as CudaKernel;
    this.plan = this.kernel.planFor(command);
    this.history = this.plan.code;
    this.plan.code.allowLocalArguments(command.localArgumentBytes);
    this.blockBytes = this.kernel.facts.usesPrintf ? PRINTF_BUFFER_BYTES : 0;
  }

  enqueue(stream: Handle, printfBuffer: Span): void {
    const { command, plan } = this;
    const { block, list } = parameters();
    if (this.blockBytes > 0) resetPrintfBuffer(bytesOf(printfBuffer));
    block.bytes.set(command.arguments, launchLayout.arguments);
    for (const { header, size } of plan.grids()) {
      block.bytes.set(header);
      block.set(launchLayout.printfBuffer, printfBuffer.start);
      const status = cuda().cuLaunchKernel(
        plan.code.entry,
        size[0],
        size[1],
        size[2],
        plan.threads[0],
        plan.threads[1],
        plan.threads[2],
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
