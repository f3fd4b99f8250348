/** Identifiers for what has none of its own. They depend on the name alone, in every release. */
const UUID_BYTES = 16;
const FNV_OFFSET_BASIS = 0x6c62272e07bb014262b821756295c58dn;
const FNV_PRIME = 0x1000000000000000000013bn;

/** The 128-bit FNV-1a hash of the name, marked as a UUID of version 8 (RFC 9562). */
export function uuidOf(name: string): Uint8Array {
  let hash = FNV_OFFSET_BASIS;
  for (const byte of new TextEncoder().encode(name)) {
    hash = BigInt.asUintN(8 * UUID_BYTES, (hash ^ BigInt(byte)) * FNV_PRIME);
  }
  const uuid = Uint8Array.from({ length: UUID_BYTES }, (_, index) =>
    Number(BigInt.asUintN(8, hash >> BigInt(8 * index))),
  );
  uuid[6] = 0x80 | (uuid[6] & 0x0f);
  uuid[8] = 0x80 | (uuid[8] & 0x3f);
  return uuid;
}
