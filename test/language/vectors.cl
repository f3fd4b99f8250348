#define SAME(a, b) all((a) == (b))

TEST(literals) {
  float2 pair = (float2)(1 + zero, 2);
  CHECK(SAME((float4)(pair, 3, 4), (float4)(1, 2, 3, 4)));
  CHECK(SAME((float8)(0, pair, (float3)(7), pair), (float8)(0, 1, 2, 7, 7, 7, 1, 2)));
  CHECK(SAME((int4)(2.5f + zero), 2) && SAME((int3)7, 7) && (int4)(1, 2, 3, 4).z == 3);
  CHECK(SAME((int4)(bool)(1 + zero), -1) && SAME((uchar2)(int)(257 + zero), (uchar)1));
  int4 braced = {1, (int2)(2, 3), 4}, splat = 9;
  CHECK(SAME(braced, (int4)(1, 2, 3, 4)) && splat.w == 9);
  CHECK(sizeof(float3) == 16 && sizeof(char16) == 16 && __alignof__(double16) == 128);
  CHECK(vec_step(float3) == 4 && vec_step(pair) == 2 && vec_step(int) == 1);
}

TEST(reading_components) {
  int16 v = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + zero;
  CHECK(SAME(v.sFa05, (int4)(15, 10, 0, 5)) && v.Sb == 11 && SAME(v.lo.lo.wzy, (int3)(3, 2, 1)));
  CHECK(SAME(v.hi.odd, (int4)(9, 11, 13, 15)) && SAME(v.even.lo.xxyy, (int4)(0, 0, 2, 2)));
  int3 three = v.s456;
  CHECK(SAME(three.lo, (int2)(4, 5)) && three.hi.x == 6 && SAME(three.even, (int2)(4, 6)));
  CHECK((v + 1).s3 == 4 && v[7] == 7 && v[zero + 9] == 9 && (v * 2)[zero + 3] == 6);
  CHECK(v.hi[zero + 1] == 9);
}

TEST(writing_components) {
  float4 v = zero;
  v.wx = (float2)(1, 2);
  v.yz += 5;
  v.lo.y++;
  CHECK(SAME(v, (float4)(2, 6, 5, 1)));
  v.xyzw = v.wzyx;
  v.odd = 0;
  CHECK(SAME(v, (float4)(1, 0, 6, 0)));
  v[zero + 1] = 8;
  v[3] = 9;
  CHECK(SAME(v, (float4)(1, 8, 6, 9)));
  local short4 shared[2];
  shared[1] = 1;
  shared[zero + 1].zy = (short2)(3, 4);
  CHECK(SAME(shared[1], (short4)(1, 4, 3, 1)));
}

TEST(operators) {
  uchar4 bytes = (uchar4)(250, 1, 2, 128) + (uchar)zero;
  CHECK(SAME(bytes + (uchar)10, (uchar4)(4, 11, 12, 138)) && SAME(-bytes, (uchar4)(6, 255, 254, 128)));
  CHECK(SAME(bytes << 9, (uchar4)(244, 2, 4, 0)) && SAME(bytes >> (uchar4)(1, 0, 9, 7), (uchar4)(125, 1, 1, 1)));
  CHECK(SAME(as_char4(bytes) >> 1, (char4)(-3, 0, 1, -64)) && SAME(bytes / (uchar)2, (uchar4)(125, 0, 1, 64)));
  int2 n = (int2)(-7, 7) + zero;
  CHECK(SAME(n % 4, (int2)(-3, 3)) && SAME(~n, (int2)(6, -8)) && SAME(10 - n, (int2)(17, 3)));
  CHECK(SAME(n++, (int2)(-7, 7)) && SAME(--n, (int2)(-7, 7)));
  CHECK(SAME((float2)(1, 2) * (3 + zero) + 0.5f, (float2)(3.5f, 6.5f)));
}

TEST(truth_values) {
  float4 f = (float4)(0, 1, NAN, -2) + zero;
  CHECK(SAME(f > 0, (int4)(0, -1, 0, 0)) && SAME(f != f, (int4)(0, 0, -1, 0)));
  long2 wide = (double2)(1, 2) < 2 + zero;
  char2 narrow = (uchar2)(200, 1) > (uchar)(100 + zero);
  CHECK(SAME(wide, (long2)(-1, 0)) && SAME(narrow, (char2)(-1, 0)));
  int4 a = (int4)(0, 0, 2, 3) + zero, b = (int4)(0, 4, 0, 4);
  CHECK(SAME(a && b, (int4)(0, 0, 0, -1)) && SAME(a || b, (int4)(0, -1, -1, -1)));
  CHECK(SAME(!a, (int4)(-1, -1, 0, 0)) && SAME(a && 1, (int4)(0, 0, -1, -1)));
}

TEST(selection) {
  int4 mask = (int4)(1, -1, 0, INT_MIN) + zero;
  CHECK(SAME(mask ? (float4)(1) : (float4)(2), (float4)(2, 1, 2, 1)));
  CHECK(SAME(mask ? 5 : 6, (int4)(6, 5, 6, 5)) && SAME(mask > 0 ? mask : 9, (int4)(1, 9, 9, 9)));
  CHECK(SAME(zero ? mask : 3, 3) && SAME(!zero ? mask : 3, mask));
}

TEST(reinterpretation) {
  uint word = 0x04030201 + zero;
  CHECK(SAME(as_uchar4(word), (uchar4)(1, 2, 3, 4)) && as_uint(as_ushort2(word).yx) == 0x02010403);
  CHECK(as_ulong((uint2)(word, 5)) == 0x504030201 && as_float(0x3f800000 + zero) == 1);
  CHECK(SAME(as_uint2(1.0 + zero), (uint2)(0, 0x3ff00000)));
  CHECK(SAME(as_int3((float4)(1 + zero)), 0x3f800000) && as_short8((int3)(-1 + zero)).s5 == -1);
}

float3 rotated(float3 v, float scale) {
  v = v.yzx;
  return v * scale;
}

typedef float quad __attribute__((ext_vector_type(4)));

TEST(passing) {
  float3 v = (float3)(1, 2, 3) + zero;
  CHECK(SAME(rotated(rotated(v, 2), 1), (float3)(6, 2, 4)) && v.x == 1 && rotated(v, 1).z == 1);
  quad q = (float4)(v, 4);
  CHECK(((float *)&q)[3] == 4);
}
