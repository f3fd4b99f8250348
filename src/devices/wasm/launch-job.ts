/** A kernel's launch, as a job. */
import {
  type LaunchInputs,
  launchLayout,
  SCRATCH_MARGIN,
  scratchBytes,
  type Tiling,
  writeLaunchHeader,
} from "../../compiler/cpu/launch.js";
import { bufferLayout, resetPrintfBuffer } from "../../compiler/printf/buffer.js";
import { formatPrintfBuffer } from "../../compiler/printf/format.js";
import type { LaunchCommand, Outcome, Region } from "../device.js";
import type { Units } from "./control.js";
import type { Job } from "./engine.js";
import type { Block, Scratch } from "./memory.js";
import type { WasmCode, WasmKernel, Workshop } from "./program.js";
import type { Work } from "./work.js";

export const PRINTF_BUFFER_BYTES = 2 ** 20;

/** With no loops this many take some milliseconds at worst, where starting a Worker takes 67. */
const MAX_BRIEF_WORK_ITEMS = 2 ** 14;
/** About the time of a round trip to a sleeping Worker. */
const BRIEF_NANOSECONDS = 50_000;
/** The first launch's time is mostly that of compiling, and so foretells nothing. */
const UNTIMED_LAUNCHES = 2;

let printfHeader: Uint8Array | undefined;

function emptyPrintfHeader(): Uint8Array {
  if (printfHeader) return printfHeader;
  const buffer = new Uint8Array(PRINTF_BUFFER_BYTES);
  resetPrintfBuffer(buffer);
  printfHeader = buffer.slice(0, bufferLayout.records);
  return printfHeader;
}

/** Where launch blocks are put together. A new array for each would cost more than the rest. */
let draft = new DataView(new ArrayBuffer(0));

function launchBlock(inputs: LaunchInputs, args: Uint8Array): Uint8Array {
  const byteLength = launchLayout.arguments + args.length;
  if (draft.byteLength < byteLength) draft = new DataView(new ArrayBuffer(2 * byteLength));
  const bytes = new Uint8Array(draft.buffer, 0, byteLength);
  writeLaunchHeader(draft, 0, inputs);
  bytes.set(args, launchLayout.arguments);
  return bytes;
}

function isForeseenBrief(code: WasmCode, workItems: number): boolean {
  const growth = Math.max(workItems / code.lastWorkItems, 1);
  return code.endedLaunches < UNTIMED_LAUNCHES || code.lastNanoseconds * growth < BRIEF_NANOSECONDS;
}

export class LaunchJob implements Job {
  readonly isBrief: boolean;
  readonly needsHostThread: boolean;
  output: Job["output"] = undefined;
  private readonly kernel: WasmKernel;
  private readonly code: WasmCode;
  private readonly tiling: Tiling;
  private readonly tiles: number;
  private readonly workItems: number;
  private block: Block | undefined = undefined;
  private printfBuffer: Block | undefined = undefined;
  private scratch: Scratch | undefined = undefined;
  private printed: Uint8Array | undefined = undefined;

  constructor(
    private readonly command: LaunchCommand,
    private readonly workshop: Workshop,
    units: Units,
  ) {
    const { range } = command;
    const kernel = command.kernel as WasmKernel;
    const threads = units.end - units.first;
    const { variant, tiling } = kernel.planFor(command, threads);
    this.kernel = kernel;
    this.tiling = tiling;
    this.tiles = tiling.tileCount[0] * tiling.tileCount[1] * tiling.tileCount[2];
    this.workItems = range.globalSize[0] * range.globalSize[1] * range.globalSize[2];
    this.needsHostThread = command.onCallingThread === true;
    const isSmall = !kernel.mayLoop && this.workItems <= MAX_BRIEF_WORK_ITEMS;
    if (!isSmall && !this.needsHostThread) workshop.engine.expect(this.tiles, units);
    this.code = kernel.codeFor(variant, this.workItems);
    this.isBrief = isSmall && isForeseenBrief(this.code, this.workItems);
  }

  prepare(): Work {
    const { command, kernel, tiles, tiling } = this;
    const { memory } = this.workshop;
    const { loaded, error } = this.code;
    if (!loaded) throw error;
    const inputs: LaunchInputs = {
      range: command.range,
      tiling,
      scratch: loaded.scratch,
      localArgumentBytes: command.localArgumentBytes,
      programData: kernel.program.dataAddress,
      printfBuffer: kernel.facts.usesPrintf ? this.openPrintfBuffer() : 0n,
    };
    this.block = memory.allocateCopy(launchBlock(inputs, command.arguments));
    this.scratch = memory.takeScratch(SCRATCH_MARGIN + scratchBytes(inputs));
    const { block, stride } = this.scratch;
    const scratchStart = block.start + SCRATCH_MARGIN;
    return { code: loaded.code, tiles, operands: [this.block.start, scratchStart, stride] };
  }

  receive({ memory, offset }: Region<Uint8Array>): void {
    const buffer = memory.subarray(offset, offset + PRINTF_BUFFER_BYTES);
    this.printed = formatPrintfBuffer(buffer, (address) => this.kernel.program.dataFrom(address));
  }

  conclude(outcome: Outcome): void {
    const { code } = this;
    code.backlog = 0;
    if (!outcome.error) {
      code.lastNanoseconds = Number(outcome.endTime - outcome.startTime);
      code.totalNanoseconds += code.lastNanoseconds;
      code.lastWorkItems = this.workItems;
      code.endedLaunches++;
    }
    outcome.printed = this.printed;
    this.block?.release();
    this.printfBuffer?.release();
    if (this.scratch) this.workshop.memory.returnScratch(this.scratch);
  }

  private openPrintfBuffer(): bigint {
    const { engine, memory } = this.workshop;
    this.printfBuffer = memory.allocate(PRINTF_BUFFER_BYTES);
    const { start, address } = this.printfBuffer;
    engine.store(start, emptyPrintfHeader());
    const from = { offset: start, rowPitch: 0, slicePitch: 0 };
    this.output = { from, box: [PRINTF_BUFFER_BYTES, 1, 1] };
    return address;
  }
}
