#pragma OPENCL EXTENSION cl_khr_fp16 : enable

TEST(half_literals) {
  CHECK(sizeof(1.0h) == 2 && as_ushort(1.5H) == 0x3e00 && as_ushort(0.1h) == 0x2e66);
  CHECK(as_ushort(0x1p-24h) == 1 && as_ushort(-0.0h) == 0x8000 && as_ushort(65519.0h) == 0x7bff);
  // Rounding to double first would land on the tie and go down.
  CHECK(as_ushort(1.00048828125000000000000001h) == 0x3c01 && 1.00048828125h == 1);
  CHECK(HALF_MAX == 65504 && HALF_MIN == 0x1p-14 && 1 + HALF_EPSILON == as_half((short)0x3c01));
  CHECK(sizeof(M_PI_H) == 2 && M_PI_H == 3.140625f && HALF_MANT_DIG == 11);
}

TEST(half_operators) {
  half one = 1 + zero, big = 2048 + zero, nothing = zero;
  CHECK(sizeof(one + 1) == 2 && sizeof(one + 1.0f) == 4 && sizeof(-one) == 2);
  CHECK(big + one + one == 2048 && big + (one + one) == 2050 && big * 32 == INFINITY);
  CHECK(as_ushort(one / 3) == 0x3555 && as_ushort(-nothing) == 0x8000 && !-nothing);
  CHECK(-big < -one && -nothing == nothing && nothing / nothing != nothing / nothing);
  CHECK(big * one - one == 2047 && one - big * 0.5h == -1023 && HALF_MIN * one / 4 == 0x1p-16f);
  one++;
  one *= 1.25f;
  CHECK(one == 2.5h && (short)one == 2 && (half)(short)(3 + zero) == 3 && (half)(one > 2) == 1);
}

TEST(half_casts_round_once) {
  CHECK((half)(0x1.0020000000001p0 + zero) == 0x1.004p0h && (half)(0x1.002p0 + zero) == 1);
  CHECK((half)(-0x1.005ffffffffffp0 + zero) == -0x1.004p0h && (half)(1e300 + zero) == INFINITY);
  CHECK(as_ushort((half)(-1e-300 + zero)) == 0x8000 && (half)(ULONG_MAX - zero) == INFINITY);
}

typedef struct { char tag; half3 at; half scale; } Sprite;
constant half half_weights[] = {0.25, 1 / 3.0h, -2 * 0.5h + 4};

half2 swapped_halves(half2 v, half by) { return v.yx * by; }

TEST(half_vectors_and_memory) {
  half4 v = (half4)(1, 2, (half2)(3 + zero));
  CHECK(all(v * 2 - 1 == (half4)(1, 3, 5, 5)) && sizeof(v < v) == 8 && (v < 2).x == -1);
  CHECK(all((v > 1 ? -v : v) == (half4)(1, -2, -3, -3)) && as_uint(v.lo) == 0x40003c00);
  CHECK(all(swapped_halves(v.lo, 3) == (half2)(6, 3)) && vec_step(half3) == 4);
  Sprite sprite = {1, v.xyz, half_weights[2 + zero]};
  CHECK(sizeof(Sprite) == 24 && sprite.at.z * sprite.scale == 9);
  half row[4];
  vstore4(shuffle(v, (ushort4)(3, 1, 0, 0)), 0, row);
  CHECK(all(vload3(0, row) == (half3)(3, 2, 1)) && vload_half(1, row) == 2);
}

TEST(half_builtins) {
  half x = -2.75h + zero, whole;
  half4 p = (half4)(300 + zero, 400, 0, 0);
  int n;
  CHECK(sizeof(sin(x)) == 2 && sizeof(fmax(x, 0)) == 2 && sizeof(native_sin(x)) == 4);
  CHECK(modf(x, &whole) == -0.75h && whole == -2 && frexp(x, &n) == -0.6875h && n == 2);
  CHECK(fract(x * 0x1p-20h, &whole) == 0x1.ffcp-1h && whole == -1 && ilogb(x * 0x1p-22h) == -21);
  CHECK(as_ushort(nextafter(x - x, x)) == 0x8001 && nextafter(x, 0) == -0x1.5fcp1h);
  CHECK(isnan(nan((ushort)zero)) && !isnormal(x * 0x1p-20h) && signbit((half2)x).y == -1);
  // The product is a tie, and a float cannot hold what breaks it.
  CHECK(fma(3 + (half)zero, 683, 0x1p-24h) == 2050 && fma(3 + (half)zero, 683, 0) == 2048);
  CHECK(fma(7 + (half)zero, 293, -0x1p-24h) == 2050 && fma(x, HALF_MAX, 1) == -INFINITY);
  CHECK(length(p) == 500 && distance(p, -p) == 1000 && normalize(p).y == 0.8h);
  CHECK(dot(p, (half4)(400, -299, 0, 0)) == 400 && cross(p, (half4)(0, 1, 0, 0)).z == 300);
  CHECK(clamp(p, 1, 350).y == 350 && mix(x, -x, 0.5h) == 0 && sign(x) == -1 && step(x, p).z == 1);
  CHECK(select(x, -x, (short)1) > 0 && bitselect(x, 0.0h, -0.0h) == 2.75h && copysign(1, x) == -1);
}

uint bit_reverse(uint x) { return x + 1; }

TEST(programs_without_half_keep_their_meaning) {
  CHECK(bit_reverse(zero) == 1 && sizeof(pow(2, 3.0f)) == 4 && dot(2, 3.0f) == 6);
}
