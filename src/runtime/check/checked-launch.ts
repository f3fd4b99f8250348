/**
 * A launch of a checked kernel. Its working memory holds the table of objects, and then, starting as
 * zeros, the `Order`, the decoys, the sites, the log and the shadow.
 */
import {
  ACCESS_BYTES,
  type CheckPlan,
  DECOY_BYTES,
  LAUNCH_BYTES,
  LOG_BATCH,
  launchFields,
  launchOffset,
  OBJECT_BYTES,
  ORDER_BYTES,
  SITE_BYTES,
} from "../../compiler/check/layout.js";
import type { NdRange } from "../../compiler/cpu/launch.js";
import type { Command, DeviceMemory, LaunchCommand, Region } from "../../devices/device.js";
import * as cl from "../constants.js";
import { ClError } from "../error.js";
import type { KernelCode } from "../program/kernel.js";
import type { Checker } from "./checker.js";
import { decodeFindings, groupCounts, type LaunchFacts } from "./decode.js";
import { type CheckedSubject, ObjectTable } from "./object-table.js";

const STAMP_BITS = 64;
const MAX_GROUPS = 2 ** 28;
const ZEROS = new Uint8Array(8);

function region<Memory>(memory: Memory, offset = 0): Region<Memory> {
  return { memory, offset, rowPitch: 0, slicePitch: 0 };
}

/** Stamps number the groups, so the host must know their size. */
function withGroups({ kernel, range }: LaunchCommand): Required<NdRange> {
  return { ...range, localSize: range.localSize ?? kernel.suggestLocalSize(range, 1) };
}

/** The bits that the groups leave count barriers. */
function groupShiftFor(range: Required<NdRange>): number {
  const groups = groupCounts(range).reduce((product, count) => product * count);
  if (groups > MAX_GROUPS) {
    throw new ClError(cl.CL_OUT_OF_RESOURCES, "a checked launch has at most 2^28 work-groups");
  }
  return STAMP_BITS - Math.ceil(Math.log2(groups + 2));
}

export class CheckedLaunch implements LaunchCommand {
  readonly kind = "launch";
  readonly kernel: LaunchCommand["kernel"];
  readonly range: Required<NdRange>;
  readonly arguments: Uint8Array;
  readonly localArgumentBytes: number;
  readonly memoryBytes = Infinity;
  readonly workingBytes: number;
  private readonly table: ObjectTable;
  private readonly facts: LaunchFacts;
  private readonly launchAt: number;
  private readonly offsets: Record<"order" | "decoys" | "sites" | "log" | "shadow", number>;

  constructor(
    private readonly plain: LaunchCommand,
    kernel: CheckedSubject,
    { device, executable }: KernelCode,
    plan: CheckPlan,
    private readonly checker: Checker,
  ) {
    const range = withGroups(plain);
    this.kernel = plain.kernel;
    this.range = range;
    this.arguments = plain.arguments;
    this.localArgumentBytes = plain.localArgumentBytes;
    this.launchAt = launchOffset(kernel.signature);
    this.table = new ObjectTable(plan, kernel, device);
    const { rows, shadowBytes } = this.table;
    const order = rows.length * OBJECT_BYTES;
    const decoys = order + ORDER_BYTES;
    const sites = decoys + 2 * DECOY_BYTES;
    const log = sites + Math.max(plan.sites.length, 1) * SITE_BYTES;
    // A site is passed at most once between two looks at the log's length.
    const shadow = log + (LOG_BATCH + plan.sites.length) * ACCESS_BYTES;
    this.offsets = { order, decoys, sites, log, shadow };
    this.workingBytes = this.offsets.shadow + shadowBytes;
    this.facts = {
      kernel: kernel.signature.name,
      range,
      groupShift: groupShiftFor(range),
      sites: plan.sites,
      rows,
      lines: executable.sourceLines(kernel.program),
    };
  }

  /** To be run in this order. `report` is for when the last has ended. */
  commandsIn(memory: DeviceMemory): { commands: Command[]; report: () => void } {
    const { order, sites, log, shadow } = this.offsets;
    const table = this.table.encode(memory.address + BigInt(shadow));
    const found = new Uint8Array(log - sites);
    const zeroed = this.workingBytes - order;
    const { range, memoryBytes } = this;
    const commands: Command[] = [
      { kind: "write", from: region(table), to: region(memory), box: [order, 1, 1] },
      { kind: "fill", pattern: ZEROS, to: region(memory, order), box: [zeroed, 1, 1] },
      { ...this.plain, range, memoryBytes, arguments: this.argumentsFor(memory) },
      { kind: "read", from: region(memory, sites), to: region(found), box: [found.length, 1, 1] },
    ];
    return { commands, report: () => this.checker.record(decodeFindings(found, this.facts)) };
  }

  private argumentsFor({ address }: DeviceMemory): Uint8Array {
    const { launchAt, offsets } = this;
    const block = new Uint8Array(launchAt + LAUNCH_BYTES);
    block.set(this.arguments);
    const view = new DataView(block.buffer, launchAt);
    view.setBigUint64(launchFields.objects, address, true);
    for (const part of ["order", "decoys", "sites", "log"] as const) {
      view.setBigUint64(launchFields[part], address + BigInt(offsets[part]), true);
    }
    view.setBigUint64(launchFields.packed, address + BigInt(offsets.shadow), true);
    view.setUint32(launchFields.packedCount, this.table.packedCells, true);
    view.setUint32(launchFields.objectCount, this.table.rows.length, true);
    view.setUint32(launchFields.groupShift, this.facts.groupShift, true);
    return block;
  }
}
