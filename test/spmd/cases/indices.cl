// Indices that only look evenly spaced, and those that do not.
CASE(byte_wraps) { out[id] = in[(uchar)(id + 250)] + in[200 + (char)(id + 120)]; }
CASE(unsigned_wraps) { uint i = id - n; if (i < 40) out[id] = in[i]; }
CASE(high_unsigned) { uint i = 0xfffffff0u + id; if (i >= 0xfffffff0u) out[id] = in[(ulong)i - 0xfffffff0u]; }
CASE(widened_past_the_least) {
  if (id >= 4) ((global long *)out)[id] = (long)(INT_MIN + (id - 4));
}
CASE(clamped) { out[id] = in[clamp(id - 3, 0, n)] - in[min(id + 5, n)]; }
CASE(clamped_pixels) { out[id] = as_uint(((global const uchar4 *)in)[clamp(id - 2, 0, n)].wzyx); }
CASE(periodic) { out[id] = in[id & (n - 5)] + in[id % n] + in[id / n] + in[id >> 2]; }
CASE(butterfly) { int k = id & 7, j = 2 * (id - k) + k; out[j] = in[id]; out[j + 8] = in[id + 1]; }
CASE(table) { out[id] = in[in[id] % 500]; }
CASE(table_of_bytes) { if (in[id] & 1) out[id] = ((global const uchar *)in)[in[id] % 500]; }
CASE(table_of_records) {
  if (in[id] & 2) ((global uint4 *)out)[id] = ((global const uint4 *)in)[in[id] % 100].yzwx;
}
CASE(scattered_records) { ((global uint2 *)out)[id * 7 % 256] = (uint2)(id, in[id]); }
CASE(run_time_stride) { out[id] = in[id * (n % 5)] + in[(size_t)id * (n % 6)]; }
CASE(chosen_buffer) { global const uint *p = in[id] & 1 ? in : in + n; out[id] = p[id]; }
CASE(private_table) {
  uint table[8];
  for (int i = 0; i < 8; i++) table[i] = in[id + i];
  table[in[id] % 8] = 7;
  out[id] = table[in[id + 1] % 8] + table[n % 8];
}
CASE(private_punned) {
  uint words[4] = { in[id], in[id + 1], id, n };
  out[id] = ((uchar *)words)[in[id] % 16] + words[in[id + 2] % 4];
}
CASE(local_wraps) {
  local uint shared[128];
  uint l = get_local_id(0);
  shared[l] = in[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint before = l - n % 9;
  if (before < l) out[id] = shared[before];
}
