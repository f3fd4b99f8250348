// Each kernel must write the same from this source as from Clang's SPIR-V of it.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define START size_t id = get_global_id(0); out += 512 * id; \
  float x = 0.3f + id * 0.04f, y = 1.7f - id, z = id * 3.5f - 20; int n = id * 77777777 - 5;
#define PUT(e) *out++ = (long)(e);
#define FLOAT(e) PUT(as_int((float)(e)))
#define FLOAT4(e) { float4 v = e; FLOAT(v.x) FLOAT(v.y) FLOAT(v.z) FLOAT(v.w) }
#define ONE(f) FLOAT(f(x))
#define TWO(f) FLOAT(f(x, y))
#define SIGNS(f, ...) { typedef int T; PUT(f(__VA_ARGS__)) } { typedef uint T; PUT(f(__VA_ARGS__)) }

kernel void math(global long *out) {
  START
  ONE(acos) FLOAT(acosh(x + 1)) ONE(acospi) ONE(asin) ONE(asinh) ONE(asinpi) ONE(atan) TWO(atan2)
  ONE(atanh) ONE(atanpi) TWO(atan2pi) ONE(cbrt) ONE(ceil) TWO(copysign) ONE(cos) ONE(cosh) ONE(cospi)
  ONE(erfc) ONE(erf) ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) FLOAT(fabs(y)) TWO(fdim) ONE(floor)
  FLOAT(fma(x, y, z)) TWO(fmax) TWO(fmin) TWO(fmod) TWO(hypot) PUT(ilogb(z)) FLOAT(ldexp(x, -3))
  ONE(lgamma) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(logb) FLOAT(mad(x, y, z)) TWO(maxmag)
  TWO(minmag) PUT(isnan(nan(1u))) TWO(nextafter) TWO(pow) FLOAT(pown(y, -3)) TWO(powr) TWO(remainder)
  FLOAT(rint(z)) FLOAT(rootn(x, -3)) FLOAT(round(z)) ONE(rsqrt) ONE(sin) ONE(sinh) ONE(sinpi) ONE(sqrt)
  ONE(tan) ONE(tanh) ONE(tanpi) ONE(tgamma) FLOAT(trunc(z)) ONE(half_exp) TWO(native_divide)
  float part; int whole; float2 parts;
  FLOAT(fract(z, &part)) FLOAT(part) FLOAT(modf(z, &part)) FLOAT(frexp(z, &whole)) PUT(whole)
  FLOAT(lgamma_r(y, &whole)) PUT(whole) FLOAT(remquo(z, y, &whole)) PUT(whole)
  FLOAT(sincos((float2)(x, y), &parts).y) FLOAT(parts.y)
  float4 a = (float4)(x, y, z, 1), b = a.wzxy;
  FLOAT4(clamp(a, 0.0f, 1.0f)) ONE(degrees) FLOAT4(max(a, x)) TWO(min) FLOAT4(mix(a, b, x)) ONE(radians)
  FLOAT4(step(x, a)) FLOAT4(smoothstep(0.0f, 2.0f, a)) FLOAT(sign(y)) FLOAT4(cross(a, b)) FLOAT(dot(a, b))
  FLOAT(distance(a, b)) FLOAT(length(a.xyz)) FLOAT4(normalize(a)) FLOAT(fast_length(a))
  PUT(as_long(sin((double)x))) FLOAT((half)x * (half)y + sqrt((half)x))
}

kernel void integers(global long *out) {
  START
  SIGNS(abs, (T)n) SIGNS(abs_diff, (T)n, (T)9) SIGNS(add_sat, (T)n, (T)n) SIGNS(sub_sat, (T)9, (T)n)
  SIGNS(hadd, (T)n, (T)9) SIGNS(rhadd, (T)n, (T)-9) SIGNS(clamp, (T)n, (T)1, (T)999) SIGNS(clz, (T)n)
  SIGNS(ctz, (T)n) SIGNS(mad_hi, (T)n, (T)-7, (T)1) SIGNS(mad_sat, (T)n, (T)-7, (T)1) SIGNS(max, (T)n, (T)1)
  SIGNS(min, (T)n, (T)1) SIGNS(mul_hi, (T)n, (T)-7) SIGNS(rotate, (T)n, (T)5) SIGNS(popcount, (T)n)
  SIGNS(upsample, (T)n, 7u) SIGNS(mul24, (T)id, (T)5) SIGNS(mad24, (T)id, (T)5, (T)n)
  SIGNS(bitselect, (T)n, (T)5, (T)0xff) SIGNS(select, (T)1, (T)2, (T)id)
  SIGNS(convert_char_sat, (T)n) SIGNS(convert_ushort_sat, (T)n) SIGNS(convert_long, (T)n)
  PUT(convert_int_rtn(y)) PUT(convert_uchar_sat_rtp(z * 9)) FLOAT(convert_float_rtz(n)) FLOAT(convert_float_rtp((uint)n))
  FLOAT(convert_float_rtn(x * 0.1)) FLOAT(convert_half_rtp(x))
  int4 v = (int4)(n, -n, 3, id);
  PUT(select(v, v.wzyx, v).y) PUT(any(v)) PUT(all(v)) PUT(shuffle(v, (uint2)(id, 1)).x)
  PUT(shuffle2(v, v + 1, (uint8)id).s5) PUT(v[id & 3]) PUT(as_long2(v).y) PUT(as_uchar4(n).z)
  PUT(bit_reverse(n)) PUT(bitfield_extract_signed(n, 3, 9)) PUT(bitfield_insert(n, 5, 2, 7))
  PUT(dot(as_uchar4(n), as_char4(-n))) PUT(dot_acc_sat(as_char4(n), as_char4(n), n)) PUT(dot_4x8packed_su_int(n, n))
  float odd = id % 3 ? y : NAN;
  PUT(isequal(odd, y)) PUT(isnotequal(odd, y)) PUT(isgreater(odd, x)) PUT(islessequal(odd, x))
  PUT(islessgreater(odd, x)) PUT(isordered(odd, x)) PUT(isunordered(odd, x)) PUT(!(odd >= x))
  PUT(isfinite(odd)) PUT(isinf(odd)) PUT(isnormal(odd)) PUT(signbit(y)) PUT(isnan((float2)odd).y)
}

kernel void memory(global long *out) {
  global int *first = (global int *)out;
  START
  local int counters[8], copied[16];
  local half halves[16][8];
  float floats[8] = {x, y, z, x, y, z, x, y};
  vstore3(vload3(1, floats) * 2, 0, floats);
  FLOAT4(vload4(0, floats + 1))
  vstore_half4_rtz(vload4(1, floats), 0, halves[id]);
  vstorea_half3(vload3(0, floats), 1, halves[id]);
  vstore_half_rtp(x, 7, halves[id]);
  FLOAT4(vload_half4(0, halves[id])) FLOAT(vloada_half3(1, halves[id]).z) FLOAT(vload_half(7, halves[id]))
  if (id < 8) counters[id] = 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  PUT(atomic_add(counters, n)) PUT(atomic_sub(counters, 3)) PUT(atomic_inc(counters)) PUT(atomic_dec(counters + 1))
  PUT(atomic_min(counters + 2, n)) PUT(atomic_min((local uint *)counters + 3, n)) PUT(atomic_max(counters + 4, n))
  PUT(atomic_and(counters + 5, n)) PUT(atomic_or(counters + 5, n)) PUT(atomic_xor(counters + 5, 9))
  PUT(atomic_xchg(counters + 6, n)) PUT(atomic_cmpxchg(counters + 7, 5 + id, 6 + id))
  local atomic_int *cell = (local atomic_int *)counters;
  int expected = atomic_load(cell);
  PUT(atomic_compare_exchange_strong(cell, &expected, n)) PUT(expected)
  atomic_store_explicit(cell, 1, memory_order_release);
  PUT(atomic_flag_test_and_set((local atomic_flag *)cell))
  atomic_flag_clear((local atomic_flag *)cell);
  int *anywhere = id & 1 ? (int *)counters : &expected;
  PUT(to_local(anywhere) != 0) PUT(to_private(anywhere) != 0) PUT(to_global(anywhere) != 0) PUT(get_fence((int *)counters))
  barrier(CLK_GLOBAL_MEM_FENCE);
  event_t done = async_work_group_strided_copy(copied, first, 16, 1024, 0);
  wait_group_events(1, &done);
  PUT(copied[15 - id]) PUT(get_work_dim()) PUT(get_local_linear_id()) PUT(get_num_groups(id & 1)) PUT(get_global_size(0))
  if (id == 3) printf("%d %u %s %.2f %v2hlf %hhd\n", -n, -n, "text", x, (float2)(y, z), (char)-3);
}

kernel void groups(global long *out) {
  START
  SIGNS(work_group_reduce_min, (T)n) SIGNS(work_group_scan_inclusive_max, (T)n) FLOAT(work_group_scan_exclusive_add(x))
  PUT(work_group_all(id)) PUT(work_group_any(id)) PUT(work_group_broadcast(n, 3)) PUT(work_group_broadcast(n, 3, 0))
  SIGNS(sub_group_reduce_max, (T)n) PUT(sub_group_broadcast(n, 2)) PUT(sub_group_any(id == 2))
  PUT(get_sub_group_size()) PUT(get_sub_group_local_id()) PUT(get_num_sub_groups()) PUT(get_sub_group_lt_mask().x)
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  PUT(sub_group_shuffle(n, 15 - id)) PUT(sub_group_shuffle_xor(n, 1)) FLOAT(sub_group_shuffle_up(x, id > 0))
  PUT(sub_group_shuffle_down(n, id < 15)) SIGNS(sub_group_clustered_reduce_min, (T)n, 4)
  PUT(sub_group_rotate(n, 3)) PUT(sub_group_clustered_rotate(n, 1, 4))
  if (id % 3 == 0) return;
  uint4 ballot = sub_group_ballot(id & 4);
  PUT(ballot.x) PUT(sub_group_elect()) PUT(sub_group_inverse_ballot(ballot)) PUT(sub_group_ballot_bit_extract(ballot, 5))
  PUT(sub_group_ballot_bit_count(ballot)) PUT(sub_group_ballot_exclusive_scan(ballot)) PUT(sub_group_ballot_find_msb(ballot))
  PUT(sub_group_non_uniform_all(id % 3)) PUT(sub_group_non_uniform_all_equal(n)) PUT(sub_group_broadcast_first(n))
  PUT(sub_group_non_uniform_broadcast((int2)(1, n), 2).y) SIGNS(sub_group_non_uniform_reduce_min, (T)n)
  PUT(sub_group_non_uniform_scan_inclusive_mul(n)) PUT(sub_group_non_uniform_scan_exclusive_xor(n))
  PUT(sub_group_non_uniform_reduce_logical_and(n))
}

typedef union { struct { char c; int i; } gappy; int words[2]; } Either;
__attribute__((noinline)) int first_word(Either e) { return e.words[0]++; }

kernel void copies(global long *out) {
  START
  Either one = {.words = {n, 2}}, other = one;
  PUT(first_word(other)) PUT(other.words[0])
  struct { float3 v; short s[100]; } big = {0}, bigger = big;
  bigger.s[id] = 7;
  big = bigger;
  PUT(big.s[3]) FLOAT(big.v.z)
}
