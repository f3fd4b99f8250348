// What the PTX back end treats in a way of its own. `CASE` is that of test/spmd/support.ts.

CASE(counts_that_leave_a_remainder) {
  uint sum = 1;
  for (int i = id % 5; i < id % 23; i++) sum = sum * 3 + in[id + i];
  for (int i = id % 7; i < 50; i++) sum = sum * 5 + (in[i] & 1 ? in[i * 3 + id] : 2);
  for (size_t i = id; i < 900; i += n) sum = sum * 7 + in[i];
  out[id] = sum;
}

CASE(counts_at_the_ends_of_the_range) {
  uint sum = 1;
  for (int i = INT_MIN; i < INT_MIN + id % 9; i++) sum = sum * 3 + i;
  for (int i = INT_MAX - id % 9; i < INT_MAX; i++) sum = sum * 3 + i;
  for (uint i = 0; i < id % 6; i++) sum = sum * 3 + i;
  for (uint i = id % 11; i < n; i += 76 - n) sum = sum * 3 + i;
  for (uint i = id; i < 0x7fffffffu; i += 0x55555556u + n) sum = sum * 3 + i;
  out[id] = sum;
}

CASE(strided_addresses) {
  uint sum = 0;
  for (int i = 0; i < id % 13; i++) sum = sum * 3 + in[i * n + id] + in[4000 - id - 2 * i];
  for (int i = 0; i < n % 10; i++) out[i * 256 + id] = sum + i;
}

CASE(values_that_swap) {
  uint a = id, b = n, c = 5;
  for (int i = id % 8; i != 0; i--) {
    uint first = a;
    a = b, b = c, c = first;
  }
  out[id] = a + 1000 * b + 1000000 * c;
}

CASE(neighbours_around_a_store) {
  global uint *mine = out + 8 * id, *same = out + 8 * id + n % 4;
  mine[0] = in[4 * id];
  *same = 7;
  mine[1] = in[4 * id + 1];
  uint first = mine[2];
  same[2] = 9;
  mine[4] = first + 1;
  mine[5] = mine[3];
  mine[6] = *same;
  mine[7] = in[4 * id + 2] ^ in[4 * id + 3];
}

CASE(narrow_vectors) {
  char4 bytes = ((global const char4 *)in)[id];
  short2 halves = ((global const short2 *)in)[id + n];
  ((global char4 *)out)[id] = rotate(bytes, bytes.wzyx) / (bytes.yzwx >> 3) + clz(bytes);
  ((global short2 *)out)[id + 256] = mul_hi(halves, halves.yx) % (halves >> 9) + popcount(halves);
}

CASE(narrow_integers_to_float) {
  uint bits = in[id] * 9;
  float4 values = (float4)((char)bits, (uchar)bits, (short)bits, (ushort)bits);
  ((global float4 *)out)[id] = values;
}

CASE(narrow_stores_of_float_bits) {
  uint bits = as_uint(in[id] * 0.3f);
  ((global short *)out)[id] = bits;
  ((global uchar2 *)out)[id + 256] = (uchar2)(bits, as_uint(id + 0.1f));
}

typedef struct __attribute__((packed)) { char tag; long wide; float real; short little; } Packed;

CASE(unaligned_fields) {
  Packed value = ((global const Packed *)in)[id];
  global Packed *target = (global Packed *)out + id;
  target->wide = value.wide * 3;
  target->real = value.little;
  target->little = as_int(value.real) >> 7;
}

CASE(division_is_total) {
  int divisor = id % 3 - 1, dividend = id & 4 ? INT_MIN : in[id];
  out[id] = dividend / divisor + dividend % divisor + in[id] / (uint)divisor;
  ((global long *)out)[id + 256] = ((long)dividend << 32) / divisor + mul_hi((long)in[id] << 33, -5L * n);
}

CASE(signs_of_nans) {
  float nan = as_float(0x7fc00000 | in[id] >> 8 | id << 31);
  out[id] = as_uint(-nan);
  out[id + 256] = as_uint(fabs(nan));
}

CASE(no_variable_is_at_null) {
  local int shared[4];
  int own[4];
  local int *volatile first = shared;
  int *volatile second = own;
  out[id] = 1 + (first == 0) + (second == 0);
}

CASE(no_array_in_registers_is_at_null) {
  int own[3] = {7, 8, 9};
  int *p = in[id] % 3 ? own + id % 2 : 0;
  if (p) *p += id;
  out[id] = 1000 * (p != 0) + own[0] + 2 * own[1];
}

CASE(atomics) {
  local int least;
  if (get_local_id(0) == 0) least = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_min(&least, -id);
  atomic_sub(out, id);
  atomic_max(out + 1, in[id] << 3);
  atom_xor((global ulong *)out + 1, (ulong)in[id] << 20);
  atomic_cmpxchg(out + 4, 0, n);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[8 + id] = least;
}
