/** A kernel's launch, as a job. */
import {
  type LaunchInputs,
  launchLayout,
  scratchBytes,
  writeLaunchHeader,
} from "../../compiler/cpu/launch.js";
import { alignUp } from "../../compiler/ir/types.js";
import { formatPrintfBuffer, resetPrintfBuffer } from "../../compiler/printf/format.js";
import { DeviceError, type LaunchCommand, type Outcome } from "../device.js";
import type { LaunchPlan } from "../tiered-kernel.js";
import type { Job } from "./job.js";
import { TRAILING_BYTES } from "./memory.js";
import { type Address, allocateAligned, libc, viewAt } from "./native.js";
import { StopReason } from "./pool/layout.js";
import type { Pool } from "./pool/pool.js";
import type { PoolRecord } from "./pool/records.js";
import type { CpuKernel } from "./program.js";
import { TINY_NANOSECONDS, TinyLaunches } from "./tiny-launches.js";
import type { VariantCode } from "./variant-code.js";

export const PRINTF_BUFFER_BYTES = 2 ** 20;
/** About the time in which a sleeping thread could come to help. */
const BRIEF_NANOSECONDS = 20_000;

function printfView(buffer: Address): Uint8Array {
  return new Uint8Array(viewAt(buffer, PRINTF_BUFFER_BYTES));
}

export class LaunchJob implements Job {
  readonly payloadBytes: number;
  readonly onCallingThread: boolean;
  private readonly kernel: CpuKernel;
  private readonly code: VariantCode;
  private readonly plan: LaunchPlan;
  private readonly workItems: number;
  private printfBuffer: Address = 0;

  constructor(
    private readonly command: LaunchCommand,
    unitCount: number,
  ) {
    const { range } = command;
    this.kernel = command.kernel as CpuKernel;
    this.payloadBytes = launchLayout.arguments + command.arguments.length;
    this.onCallingThread = command.onCallingThread === true;
    this.workItems = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
    this.plan = this.kernel.planFor(command, unitCount);
    this.code = this.kernel.codeFor(this.plan.variant, this.workItems);
  }

  isReady(): boolean {
    if (this.code.error) throw this.code.error;
    return this.code.loaded !== undefined;
  }

  /** Runs it on this thread if it is tiny, and tells whether it has. Its kernel `hasBeenTiny`. */
  runIfTiny(pool: Pool): boolean {
    const { command, code, plan } = this;
    const expected = this.expectedNanoseconds();
    if (expected >= TINY_NANOSECONDS) return false;
    code.tinyLaunches ??= new TinyLaunches(this.payloadBytes);
    const tiny = code.tinyLaunches;
    if (!tiny.takesNext()) return false;
    const { record } = tiny;
    if (tiny.plan === plan && tiny.localArgumentBytes === command.localArgumentBytes) {
      this.copyArguments(record);
    } else {
      this.encode(record);
      tiny.localArgumentBytes = command.localArgumentBytes;
    }
    pool.runWhole(record);
    // Without scratch memory no tile has run. The pool then tries again, and reports it.
    const hasRun = record.stopReason() === StopReason.none;
    tiny.plan = hasRun ? plan : undefined;
    if (hasRun) this.noteTime(tiny.judge(record.nanoseconds(), expected, plan.threads));
    return hasRun;
  }

  private expectedNanoseconds(): number {
    return this.code.lastNanoseconds * Math.max(this.workItems / this.code.lastWorkItems, 1);
  }

  encode(record: PoolRecord): void {
    const { command, kernel, code } = this;
    const { tiling } = this.plan;
    const { entry, scratch } = code.loaded as NonNullable<VariantCode["loaded"]>;
    const tiles = tiling.tileCount[0] * tiling.tileCount[1] * tiling.tileCount[2];
    if (tiles > Number.MAX_SAFE_INTEGER) {
      throw new DeviceError("resources", "a launch can have at most 2^53 work-groups");
    }
    if (kernel.facts.usesPrintf) {
      this.printfBuffer = allocateAligned(PRINTF_BUFFER_BYTES);
      resetPrintfBuffer(printfView(this.printfBuffer));
    }
    const inputs: LaunchInputs = {
      range: command.range,
      tiling,
      scratch,
      localArgumentBytes: command.localArgumentBytes,
      programData: kernel.program.dataAddress,
      printfBuffer: this.printfBuffer === 0 ? 0n : BigInt(this.printfBuffer),
      overflowsCache:
        (command.namedBytes ?? command.memoryBytes) > kernel.program.workshop.cacheBytes,
    };
    writeLaunchHeader(record.slab.view, record.payload, inputs);
    this.copyArguments(record);
    record.describe({
      entry,
      tiles,
      isBrief: this.expectedNanoseconds() < BRIEF_NANOSECONDS,
      scratchBytes: alignUp(scratchBytes(inputs), 128) + TRAILING_BYTES,
      flushSubnormals: kernel.program.module.flushSubnormals,
    });
  }

  private copyArguments(record: PoolRecord): void {
    record.slab.bytes.set(this.command.arguments, record.payload + launchLayout.arguments);
  }

  conclude(record: PoolRecord, outcome: Outcome): void {
    this.code.backlog = 0;
    if (!outcome.error) this.noteTime(record.nanoseconds());
    if (this.printfBuffer === 0) return;
    try {
      const { program } = this.kernel;
      outcome.printed = formatPrintfBuffer(printfView(this.printfBuffer), (address) =>
        program.dataFrom(address),
      );
    } finally {
      libc().free(this.printfBuffer);
    }
  }

  private noteTime(nanoseconds: number): void {
    const { code, kernel } = this;
    code.backlog = 0;
    code.lastNanoseconds = nanoseconds;
    code.totalNanoseconds += nanoseconds;
    code.lastWorkItems = this.workItems;
    // A kernel with a loop may run long the next time, or wait for the host.
    kernel.hasBeenTiny ||=
      nanoseconds < TINY_NANOSECONDS && !kernel.facts.usesPrintf && !kernel.mayLoop;
  }
}
