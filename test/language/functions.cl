int __attribute__((overloadable)) which(int x) { return 1; }
int __attribute__((overloadable)) which(double x) { return 2; }
int __attribute__((overloadable)) which(float4 x) { return 3; }
int __attribute__((overloadable)) which(global int *p) { return 4; }
int __attribute__((overloadable)) which(const int *p) { return 5; }
int __attribute__((overloadable)) which(int *p) { return 6; }

TEST(overloads) {
  const int fixed = 0;
  CHECK(which((char)zero) == 1 && which(1.0f) == 2 && which((float4)0) == 3);
  CHECK(which(report) == 4 && which(&fixed) == 5 && which(&zero) == 6);
}

TEST(builtin_overloads) {
  CHECK(sizeof(max((char)1, (char)zero)) == 1 && sizeof(abs((short2)zero)) == 4);
  CHECK(sizeof(fmax(1.0f, zero)) == 4 && sizeof(fmax(1.0, zero)) == 8 && (min)(zero, 4) == 0);
  CHECK(all(clamp((float2)(-1, 5) + zero, 0, 1) == (float2)(0, 1)));
  float2 whole;
  CHECK(all(fract((float2)(1.5f, 2.25f) + zero, &whole) == (float2)(0.5f, 0.25f)) && whole.y == 2);
  CHECK(all(isnan((double2)(NAN, zero)) == (long2)(-1, 0)) && isnan(NAN + zero) == 1);
}

static inline int twice(int x);
float halved(float);

kernel void store_sum(global int *target, int2 terms) { *target = terms.x + terms.y; }

TEST(calls) {
  CHECK(twice(2.9f + zero) == 4 && halved(zero + 3) == 1.5f);
  store_sum(report + 63, (int2)(zero + 1, 2));
  CHECK(report[63] == 3);
}

static inline int twice(int x) { return x += x; }
float halved(float value) { return value / 2; }
