/** Reads the answers of info queries. */

function viewOf(answer: Uint8Array): DataView {
  return new DataView(answer.buffer, answer.byteOffset, answer.byteLength);
}

export function readText(answer: Uint8Array): string {
  const end = answer.indexOf(0);
  return new TextDecoder().decode(end < 0 ? answer : answer.subarray(0, end));
}

export function readInt(answer: Uint8Array): number {
  return viewOf(answer).getInt32(0, true);
}

export function readUlong(answer: Uint8Array, index = 0): bigint {
  return viewOf(answer).getBigUint64(8 * index, true);
}

export function readSize(answer: Uint8Array, index = 0): number {
  return Number(readUlong(answer, index));
}
