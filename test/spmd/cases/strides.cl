// Accesses at even distances: none of them may become a gather or a scatter.
CASE(contiguous) { out[id] = in[id] + in[id + 3]; }
CASE(signed_row) { int x = id, y = n; out[x] = in[y * 2 + x]; }
CASE(reversed) { out[(int)get_global_size(0) - 1 - id] = in[400 - id]; }
CASE(every_third) { out[3 * id] = in[3 * id + 1] ^ in[2 * id]; }
CASE(far_apart) { out[9 * id] = in[11 * id]; }
CASE(pairs) { ((global uint2 *)out)[id] = ((global const uint2 *)in)[id].yx; }
CASE(reversed_quads) { ((global uint4 *)out)[300 - id] = ((global const uint4 *)in)[300 - id].wzyx; }
CASE(triples) { vstore3(vload3(id, in).zxy, id, out); }
CASE(sparse_fields) { out[4 * id] = in[4 * id + 2]; out[4 * id + 2] = in[4 * id + 3]; }
CASE(sixteen) { ((global uint16 *)out)[id] = ((global const uint16 *)in)[id].sfedcba9876543210; }
CASE(pixels) { ((global uchar4 *)out)[id] = ((global const uchar4 *)in)[id].zyxw; }
CASE(one_channel) { ((global uchar *)out)[id] = ((global const uchar4 *)in)[id].y; }
CASE(byte_triples) { vstore3(vload3(id, (global const uchar *)in).zyx, id, (global uchar *)out); }
CASE(longs) { ((global ulong2 *)out)[id] = ((global const ulong2 *)in)[id].yx + 1; }
CASE(guarded_shorts) { if (id < n) ((global ushort *)out)[id] = ((global const ushort *)in)[id + 1]; }
CASE(guarded_quads) { if (id >= n) return; ((global uint4 *)out)[id] = ((global const uint4 *)in)[id]; }
CASE(walking_pointer) {
  global const uint *p = in + get_global_id(0);
  uint sum = 0;
  for (int i = 0; i < n % 8; i++, p += 5) sum += *p;
  out[id] = sum;
}
CASE(private_rows) {
  uint row[40];
  for (int i = 0; i < n; i++) row[i % 40] = in[id] * i;
  out[id] = row[n % 37];
}
