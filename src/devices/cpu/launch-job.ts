/** A kernel's launch, as a job. */
import {
  type LaunchInputs,
  launchLayout,
  scratchBytes,
  type Tiling,
  writeLaunchHeader,
} from "../../compiler/cpu/launch.js";
import { planLaunch } from "../../compiler/cpu/plan.js";
import { alignUp } from "../../compiler/ir/types.js";
import { formatPrintfBuffer, resetPrintfBuffer } from "../../compiler/printf/format.js";
import { DeviceError, type LaunchCommand, type Outcome } from "../device.js";
import type { Job } from "./job.js";
import { TRAILING_BYTES } from "./memory.js";
import { type Address, allocateAligned, libc, viewAt } from "./native.js";
import type { PoolRecord } from "./pool/records.js";
import type { CpuKernel } from "./program.js";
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
  private readonly tiling: Tiling;
  private readonly workItems: number;
  private printfBuffer: Address = 0;

  constructor(
    private readonly command: LaunchCommand,
    unitCount: number,
  ) {
    const { range, memoryBytes } = command;
    this.kernel = command.kernel as CpuKernel;
    this.payloadBytes = launchLayout.arguments + command.arguments.length;
    this.onCallingThread = command.onCallingThread === true;
    this.workItems = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
    const { variant, tiling } = planLaunch(
      this.kernel.facts,
      range,
      command.arguments,
      unitCount,
      memoryBytes,
    );
    this.tiling = tiling;
    this.code = this.kernel.codeFor(variant, this.workItems);
  }

  isReady(): boolean {
    if (this.code.error) throw this.code.error;
    return this.code.loaded !== undefined;
  }

  encode(record: PoolRecord): void {
    const { command, kernel, code, tiling } = this;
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
      overflowsCache: command.memoryBytes > kernel.program.workshop.cacheBytes,
    };
    writeLaunchHeader(record.slab.view, record.payload, inputs);
    record.slab.bytes.set(command.arguments, record.payload + launchLayout.arguments);
    const growth = Math.max(this.workItems / code.lastWorkItems, 1);
    record.describe({
      entry,
      tiles,
      isBrief: code.lastNanoseconds * growth < BRIEF_NANOSECONDS,
      scratchBytes: alignUp(scratchBytes(inputs), 128) + TRAILING_BYTES,
      flushSubnormals: kernel.program.module.flushSubnormals,
    });
  }

  conclude(record: PoolRecord, outcome: Outcome): void {
    this.code.backlog = 0;
    if (!outcome.error) {
      this.code.lastNanoseconds = record.nanoseconds();
      this.code.totalNanoseconds += this.code.lastNanoseconds;
      this.code.lastWorkItems = this.workItems;
    }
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
}
