/** Boxes of bytes at plain addresses: how they are cut up, and copied by the GPU or by the host. */
import type { Triple } from "../../compiler/cpu/launch.js";
import { startOf } from "../cpu/memory.js";
import { type Address, libc } from "../cpu/native.js";
import type { DeviceMemory, HostMemory, Region } from "../device.js";
import type { Span } from "../spans.js";
import { check, cuda, type Handle } from "./driver.js";

const MAX_PITCH = 2 ** 31 - 1;
const MEMORY_TYPE_UNIFIED = 4n;

export interface Rows {
  start: Address;
  pitch: number;
}

/** A copy in two dimensions. */
export interface Sheet {
  to: Rows;
  from: Rows;
  rowBytes: number;
  rowCount: number;
}

export type AnyRegion = Region<DeviceMemory | HostMemory>;

export function regionStart({ memory, offset }: AnyRegion): Address {
  return startOf(memory) + offset;
}

/** From the box's first byte to its last. */
export function spanOf(region: AnyRegion, [rowBytes, rows, slices]: Triple): Span {
  const byteLength = (slices - 1) * region.slicePitch + (rows - 1) * region.rowPitch + rowBytes;
  return { start: regionStart(region), byteLength };
}

/** The box as few sheets as will do: what follows without a gap on both sides is joined. */
export function* sheetsOf(to: AnyRegion, from: AnyRegion, box: Triple): Generator<Sheet> {
  let rowBytes = box[0];
  const axes: { count: number; to: number; from: number }[] = [];
  for (const axis of [
    { count: box[1], to: to.rowPitch, from: from.rowPitch },
    { count: box[2], to: to.slicePitch, from: from.slicePitch },
  ]) {
    if (axis.count === 1) continue;
    const [inner] = axes;
    if (!inner && axis.to === rowBytes && axis.from === rowBytes) rowBytes *= axis.count;
    else if (inner && axis.to === inner.to * inner.count && axis.from === inner.from * inner.count)
      inner.count *= axis.count;
    else axes.push(axis);
  }
  const single = { count: 1, to: rowBytes, from: rowBytes };
  const [rows = single, slices = single] = axes;
  const [toStart, fromStart] = [regionStart(to), regionStart(from)];
  for (let slice = 0; slice < slices.count; slice++) {
    yield {
      to: { start: toStart + slice * slices.to, pitch: rows.to },
      from: { start: fromStart + slice * slices.from, pitch: rows.from },
      rowBytes,
      rowCount: rows.count,
    };
  }
}

function shift({ start, pitch }: Rows, rows: number, bytes: number): Rows {
  return { start: start + rows * pitch + bytes, pitch };
}

/** Cuts sheets into ones of at most `limit` bytes. */
export function* piecesOf(sheets: Iterable<Sheet>, limit: number): Generator<Sheet> {
  for (const { to, from, rowBytes, rowCount } of sheets) {
    const rowsAtOnce = Math.max(Math.floor(limit / rowBytes), 1);
    for (let row = 0; row < rowCount; row += rowsAtOnce) {
      for (let byte = 0; byte < rowBytes; byte += limit) {
        yield {
          to: shift(to, row, byte),
          from: shift(from, row, byte),
          rowBytes: Math.min(limit, rowBytes - byte),
          rowCount: Math.min(rowsAtOnce, rowCount - row),
        };
      }
    }
  }
}

export function copyOnHost({ to, from, rowBytes, rowCount }: Sheet): void {
  const { memmove } = libc();
  for (let row = 0; row < rowCount; row++) {
    memmove(to.start + row * to.pitch, from.start + row * from.pitch, rowBytes);
  }
}

export function enqueueBytes(to: Address, from: Address, bytes: number, stream: Handle): void {
  check(cuda().cuMemcpyAsync(to, from, bytes, stream), "copy");
}

/** One side of a `CUDA_MEMCPY2D`: x, y, memory type, host address, address, array and pitch. */
function sideWords({ start, pitch }: Rows): bigint[] {
  return [0n, 0n, MEMORY_TYPE_UNIFIED, 0n, BigInt(start), 0n, BigInt(pitch)];
}

/** Each side is a GPU's memory, or pinned. */
export function enqueueSheet({ to, from, rowBytes, rowCount }: Sheet, stream: Handle): void {
  if (rowCount > 1 && to.pitch <= MAX_PITCH && from.pitch <= MAX_PITCH) {
    const words = [...sideWords(from), ...sideWords(to), BigInt(rowBytes), BigInt(rowCount)];
    check(cuda().cuMemcpy2DAsync_v2(BigUint64Array.from(words), stream), "copy a rectangle");
    return;
  }
  for (let row = 0; row < rowCount; row++) {
    enqueueBytes(to.start + row * to.pitch, from.start + row * from.pitch, rowBytes, stream);
  }
}
