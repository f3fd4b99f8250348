/** Turns what a checked launch wrote into findings. */
import {
  FINDING_BYTES,
  faults,
  findingFields,
  MAX_SITES,
  NULL_OFFSET,
  SITE_BYTES,
  type Site,
  stampBits,
} from "../../compiler/check/layout.js";
import type { NdRange, Triple } from "../../compiler/cpu/launch.js";
import { actionNouns, type Facts, type FindingSide } from "./finding.js";
import type { Row } from "./object-table.js";
import type { SourceLines } from "./source-lines.js";

export interface LaunchFacts {
  kernel: string;
  range: Required<NdRange>;
  groupShift: number;
  sites: readonly Site[];
  rows: readonly Row[];
  lines: SourceLines;
}

/** The first time that a site went wrong in one way. */
interface Slot {
  fault: number;
  row: Row;
  stamp: bigint;
  offset: bigint;
  detail: bigint;
}

type Description = Pick<Facts, "kind" | "message" | "memory" | "image" | "other">;

export function groupCounts({ globalSize, localSize }: Required<NdRange>): Triple {
  return globalSize.map((extent, d) => Math.ceil(extent / localSize[d])) as Triple;
}

function unflatten(index: number, [width, height]: number[]): number[] {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / width / height)];
}

function groupOf(stamp: bigint, launch: LaunchFacts): { id: number[]; size: number[] } {
  const { globalSize, localSize } = launch.range;
  const id = unflatten(Number(stamp >> BigInt(launch.groupShift)) - 1, groupCounts(launch.range));
  return { id, size: localSize.map((full, d) => Math.min(full, globalSize[d] - id[d] * full)) };
}

function siteOf(stamp: bigint, { sites }: LaunchFacts): Site {
  return sites[Number(stamp % BigInt(MAX_SITES))];
}

function sideOf(stamp: bigint, launch: LaunchFacts): FindingSide {
  const { action, access, position } = siteOf(stamp, launch);
  const { workDim, localSize, globalOffset } = launch.range;
  const group = groupOf(stamp, launch);
  const linear = Number(BigInt.asUintN(stampBits.EPOCH_SHIFT, stamp)) >> stampBits.ITEM_SHIFT;
  const local = unflatten(linear, group.size).slice(0, workDim);
  const global = local.map((id, d) => globalOffset[d] + group.id[d] * localSize[d] + id);
  return {
    action,
    bytes: access?.bytes,
    source: position?.line ? { ...position, text: launch.lines.at(position) } : undefined,
    workItem: { global, local, group: group.id.slice(0, workDim) },
  };
}

function bytesText(count: number): string {
  return count === 1 ? "1 byte" : `${count} bytes`;
}

function describeAccess(slot: Slot, site: Site, launch: LaunchFacts): Description {
  const { bytes, align } = site.access as NonNullable<Site["access"]>;
  const { name, space, size } = slot.row;
  const what = `${actionNouns[site.action]} of ${bytesText(bytes)}`;
  const isNull = slot.offset < NULL_OFFSET / 2n;
  if (isNull || space === undefined) {
    const pointer = isNull ? "a null or unset pointer" : "a pointer that leads to no object";
    return { kind: "out-of-bounds", message: `out of bounds: ${what} through ${pointer}` };
  }
  const memory = { name, space, size, offset: Number(slot.offset) };
  const object = name === undefined ? "an unnamed object" : `'${name}'`;
  const access = `${what} at offset ${slot.offset} of ${object} (${space}, ${bytesText(size)})`;
  switch (slot.fault) {
    case faults.OUTSIDE:
      return { kind: "out-of-bounds", memory, message: `out of bounds: ${access}` };
    case faults.MISALIGNED:
      return { kind: "misaligned", memory, message: `not aligned to ${align} bytes: ${access}` };
    case faults.FORBIDDEN:
      return { kind: "read-only", memory, message: `read-only memory: ${access}` };
    case faults.UNWRITTEN:
      return { kind: "unwritten", memory, message: `not yet written: ${access}` };
    default: {
      const other = sideOf(slot.detail, launch);
      return { kind: "data-race", memory, other, message: `data race: ${access}` };
    }
  }
}

function describeTexel({ row: { name }, offset, detail }: Slot, { action }: Site): Description {
  const coordinates = [offset, offset >> 32n, detail].map((bits) =>
    Number(BigInt.asIntN(32, bits)),
  );
  const image = name === undefined ? "an image" : `image '${name}'`;
  const message = `out of bounds: ${action} of texel (${coordinates.join(", ")}) of ${image}`;
  return { kind: "out-of-bounds", image: { name, coordinates }, message };
}

function describe(slot: Slot, launch: LaunchFacts): Description {
  const site = siteOf(slot.stamp, launch);
  if (site.access) return describeAccess(slot, site, launch);
  if (site.action === "division") {
    return { kind: "division-by-zero", message: "integer division by zero" };
  }
  if (site.action !== "barrier") return describeTexel(slot, site);
  const items = groupOf(slot.stamp, launch).size.reduce((product, extent) => product * extent);
  const message = `divergent barrier: only ${slot.detail} of the group's ${items} work-items reach it`;
  return { kind: "divergent-barrier", message };
}

export function decodeFindings(bytes: Uint8Array, launch: LaunchFacts): Facts[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const found: Facts[] = [];
  for (let site = 0; site < launch.sites.length; site++) {
    for (const fault of Object.values(faults)) {
      const at = site * SITE_BYTES + fault * FINDING_BYTES;
      const count = view.getUint32(at + findingFields.count, true);
      if (count === 0) continue;
      const slot: Slot = {
        fault,
        row: launch.rows[view.getUint32(at + findingFields.object, true)],
        stamp: view.getBigUint64(at + findingFields.stamp, true),
        offset: view.getBigInt64(at + findingFields.offset, true),
        detail: view.getBigUint64(at + findingFields.detail, true),
      };
      const { kernel } = launch;
      found.push({ ...describe(slot, launch), kernel, ...sideOf(slot.stamp, launch), count });
    }
  }
  return found;
}
