/**
 * The buffer that carries `printf` calls from a kernel to the host. All of it is little-endian and
 * aligned to 8 bytes.
 *
 *     buffer:   u64 bytes reserved, u64 capacity for records, records
 *     record:   u64 size in bytes, u64 address of the format, arguments
 *     argument: u32 index in `argumentTypes`, u32 component count, 8 bytes for each component
 *
 * The count of reserved bytes goes on growing once the buffer is full. The one record that crosses
 * the end is marked with a size of 0.
 */
import type { ScalarName } from "../signature.js";

export type ArgumentType = ScalarName | "pointer";

export const argumentTypes: readonly ArgumentType[] = [
  "char",
  "uchar",
  "short",
  "ushort",
  "int",
  "uint",
  "long",
  "ulong",
  "half",
  "float",
  "double",
  "pointer",
];

export const bufferLayout = { reserved: 0, capacity: 8, records: 16 } as const;
export const SLOT_BYTES = 8;

export interface PrintfArgument {
  type: ArgumentType;
  /** Each component's bits, with zeros above them. */
  components: bigint[];
}

export interface PrintfRecord {
  format: bigint;
  args: PrintfArgument[];
}

/** Makes the buffer empty. Its address must be a multiple of 8. */
export function resetPrintfBuffer(bytes: Uint8Array): void {
  const view = viewOf(bytes);
  const room = bytes.length - bufferLayout.records;
  view.setBigUint64(bufferLayout.reserved, 0n, true);
  view.setBigUint64(bufferLayout.capacity, BigInt(room - (room % SLOT_BYTES)), true);
}

/** The calls in the buffer, in order. A kernel may have overwritten it, so nothing is trusted. */
export function* readRecords(bytes: Uint8Array): Generator<PrintfRecord> {
  const view = viewOf(bytes);
  const reserved = Number(view.getBigUint64(bufferLayout.reserved, true));
  const end = Math.min(bufferLayout.records + reserved, bytes.length);
  for (let start: number = bufferLayout.records; start + 2 * SLOT_BYTES <= end; ) {
    const size = Number(view.getBigUint64(start, true));
    if (size < 2 * SLOT_BYTES || start + size > end) return;
    const format = view.getBigUint64(start + SLOT_BYTES, true);
    yield { format, args: readArguments(view, start + 2 * SLOT_BYTES, start + size) };
    start += size;
  }
}

function readArguments(view: DataView, start: number, end: number): PrintfArgument[] {
  const args: PrintfArgument[] = [];
  for (let at = start; at + SLOT_BYTES <= end; ) {
    const type = argumentTypes.at(view.getUint32(at, true));
    const length = view.getUint32(at + 4, true);
    const first = at + SLOT_BYTES;
    at = first + length * SLOT_BYTES;
    if (!type || length === 0 || at > end) break;
    const components = Array.from({ length }, (_, index) =>
      view.getBigUint64(first + index * SLOT_BYTES, true),
    );
    args.push({ type, components });
  }
  return args;
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
