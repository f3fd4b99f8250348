TEST(integer_literals) {
  CHECK(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0x80000000) == 4);
  CHECK(0x80000000 > 0 && -2147483648 < 0 && 0xffffffffffffffff > 0);
  CHECK(sizeof(1u) == 4 && sizeof(1L) == 8 && sizeof(1lu) == 8 && sizeof(4294967296u) == 8);
  CHECK(017 == 15 && 0b101 == 5 && 0XaF == 175 && 0 == 00);
  CHECK('a' == 97 && '\n' == 10 && '\377' == -1 && '\x41' == 65 && '\'' == 39 && 'ab' == 0x6162);
  CHECK(sizeof('a') == 4 && true == 1 && false == 0);
}

TEST(floating_literals) {
  CHECK(sizeof(1.0) == 8 && sizeof(1.f) == 4 && .5 == 5e-1 && 1E2f == 100);
  CHECK(0x1.8p1f == 3 && 0x.8p0 == 0.5 && as_uint(0x1p-149f) == 1 && as_ulong(0x1p-1074) == 1);
  CHECK(as_uint(0x1.000001p0f) == 0x3f800000 && as_uint(0x1.0000010000000001p0f) == 0x3f800001);
  // Rounding to double first would land on the tie and go down.
  CHECK(as_uint(1.00000005960464477539062500001f) == 0x3f800001);
  CHECK(as_uint(1.000000059604644775390625f) == 0x3f800000 && as_uint(0.1f) == 0x3dcccccd);
  CHECK(as_uint(3.4028235e38f) == 0x7f7fffff && as_uint(1e-45f) == 1 && as_uint(-0.0f) == 1u << 31);
  CHECK(as_uint(INFINITY) == 0x7f800000 && NAN != NAN && as_int(NAN) > 0);
}

TEST(promotions) {
  uchar big = 200 + zero;
  char negative = -1 + zero;
  ushort wide = 65535 + zero;
  CHECK(big + big == 400 && ~big == -201 && -big == -200 && sizeof(+big) == 4);
  CHECK(negative < big && negative > 1u && (uint)negative == 0xffffffff);
  CHECK((zero - 1) + 0L == -1 && (zero - 1u) + 0L == 4294967295 && (zero - 1) + 0UL == ULONG_MAX);
  CHECK(wide * 2 == 131070 && -1L < 1u + zero);
  big += 100;
  negative *= 2.5f;
  wide++;
  CHECK(big == 44 && negative == -2 && wide == 0);
}

TEST(division_and_shifts) {
  int minus = -7 + zero;
  CHECK(minus / 2 == -3 && minus % 2 == -1 && minus / 2u == 2147483644 && 7 % (minus + 5) == 1);
  CHECK(minus >> 1 == -4 && (uint)minus >> 28 == 15);
  CHECK(1 << (33 + zero) == 2 && 1L << (33 + zero) == 8589934592 && 1L << (65 + zero) == 2);
  CHECK((uchar)(1 + zero) << 9 == 512 && sizeof(1 << 1L) == 4 && 8 >> (zero - 31) == 4);
}

TEST(conversions) {
  float f = 2.75f + zero;
  CHECK((int)f == 2 && (int)-f == -2 && (uchar)(f * 90) == 247);
  CHECK((float)(16777217 + zero) == 16777216.0f && (double)(0xffffffffu + zero) == 4294967295.0);
  CHECK((float)(ULONG_MAX + zero) == 0x1p64f && (ulong)(0x1p63 + zero) == 1UL << 63);
  CHECK((float)(0.1 + zero) == 0.1f && 0.1f + zero != 0.1);
  CHECK((short)(0x18000 + zero) == -32768 && (long)(char)(0x80 + zero) == -128);
}

bool is_odd(int x) { return x & 1; }

TEST(booleans) {
  bool b = 256 + zero;
  bool many[3] = {0.25f + zero, zero, report};
  CHECK(b == 1 && many[0] + many[1] + many[2] == 2 && sizeof(many) == 3 * sizeof(bool));
  b += 2;
  CHECK(b == 1 && (float)b == 1.0f && -b == -1 && ~b == -2);
  b--;
  CHECK(!b && is_odd(3) && !is_odd(zero));
  CHECK((bool)(NAN + zero) && !(bool)(-0.0f * (1 + zero)));
}

TEST(comparisons) {
  float nan = NAN + zero;
  CHECK(!(nan < 1) && !(nan >= 1) && !(nan == nan) && nan != nan && !!nan);
  CHECK((zero < 1) + (zero <= 0) + (zero > -1) + (zero >= 0) == 4 && sizeof(zero < 1) == 4);
  CHECK((3 > 2 + zero) > 1 == 0);
}

int bump(int *counter) { return ++*counter; }

TEST(order_of_effects) {
  int n = zero;
  CHECK((zero && bump(&n)) == 0 && (!zero || bump(&n)) == 1 && n == 0);
  CHECK((zero || bump(&n) && bump(&n)) == 1 && n == 2);
  CHECK((zero ? bump(&n) : 7) == 7 && n == 2);
  CHECK((bump(&n), bump(&n), n) == 4 && sizeof(bump(&n)) == 4 && n == 4);
  n += bump(&n);
  CHECK(n == 10);
  int a[2] = {5, 6}, i = zero;
  a[i++] += 10;
  CHECK(a[0] == 15 && a[1] == 6 && i == 1);
  int x, y;
  x = y = (uchar)(n = 300);
  CHECK(x == 44 && y == 44 && n-- == 300 && --n == 298);
}

TEST(contraction) {
  float a = 1 + 0x1p-12f + zero, c = 1 + 0x1p-11f;
  {
#pragma OPENCL FP_CONTRACT OFF
    CHECK(a * a - c == 0);
  }
  float p = 3 + zero, q = 5, r = 7;
  CHECK(p * q + r == 22 && r + p * q == 22 && p * q - r == 8 && r - p * q == -8);
  CHECK(-(p * q) + r == -8 && -(p * q) - r == -22 && r - -(p * q) == 22 && p * q - q * r == -20);
  r -= p * q;
  CHECK(r == -8);
}

enum color { RED, GREEN = 5, BLUE, LAST = BLUE * 2, };
typedef enum { BELOW = -1, LEVEL } side;

TEST(enums) {
  enum color c = BLUE + zero;
  side s = BELOW + zero;
  CHECK(RED == 0 && c == 6 && LAST == 12 && sizeof(c) == 4 && s < 0 && LEVEL == 0);
  CHECK(c - 7 > 0 && BLUE - 7 < 0);
}
