// The functions of `half`. A float has 13 more bits, so a float function's error all but vanishes
// when its result is rounded to a half, and an exact result stays exact.

// W is a builtin's name, after the count of its arguments.
half __in_float__1__W(half x) { return W((float)x); }
half __in_float__2__W(half x, half y) { return W((float)x, (float)y); }
half __in_float__3__W(half x, half y, half z) { return W((float)x, (float)y, (float)z); }

half __pown__half(half x, int n) { return __pown__float(x, n); }
half __rootn__half(half x, int n) { return __rootn__float(x, n); }
half __ldexp__half(half x, int n) { return __ldexp__float(x, n); }
int __ilogb__half(half x) { return __ilogb__float(x); }
half __frexp__half__A(half x, __A int *exponent) { return __frexp__float__A(x, exponent); }
half __lgamma_r__half__A(half x, __A int *sign) { return __lgamma_r__float__A(x, sign); }

half __remquo__half__A(half x, half y, __A int *quotient) {
  return __remquo__float__A(x, y, quotient);
}

// For a builtin that gives a second half through a pointer.
half __storing_half__W__A(half x, __A half *second) {
  float stored;
  float result = W((float)x, &stored);
  *second = stored;
  return result;
}

half __modf__half__A(half x, __A half *whole) { return __storing_half__modf__A(x, whole); }
half __sincos__half__A(half x, __A half *cosine) { return __storing_half__sincos__A(x, cosine); }

half __fract__half__A(half x, __A half *whole) {
  return __min__half(__storing_half__fract__A(x, whole), 1 - HALF_EPSILON / 2);
}

half __nan__half(ushort code) { return as_half((ushort)(0x7e00 | code & 0x1ff)); }

// The product is exact in a float. The sum is rounded to odd, by the error that Knuth's two-sum
// finds, so that it cannot become a tie between two halves.
half __fma__half(half a, half b, half c) {
  float product = (float)a * b;
  float sum = product + c;
  float added = sum - product;
  float lost = (product - (sum - added)) + (c - added);
  int is_inexact = __ir_fabs(lost) > 0;
  int went_outward = is_inexact & ((lost < 0) != (sum < 0));
  return as_float((as_int(sum) - went_outward) | is_inexact);
}
