// What the maths functions share.
//
// All of them are inlined and then widened across work-items, so they choose with `__ir_select`
// and branch only to reach a rare, slow path. Their error bounds hold whether or not `__ir_mad`
// fuses, and with subnormals flushed. docs/math.md has the measured errors.

// These pass a NaN in `x` through, and are one instruction on x86.
F __at_least__F(F x, F limit) { return __ir_select(x < limit, limit, x); }
F __at_most__F(F x, F limit) { return __ir_select(x > limit, limit, x); }

// `x`, negated if the sign bit of `sign` is set.
R __times_sign__R(R x, R sign) {
  return as_R(__ir_xor(as_R_UNSIGNED(x), as_R_UNSIGNED(sign) & as_R_UNSIGNED((R)-0.0f)));
}

// 2^n, which must be a normal number.
F __power_of_two__F(int n) { return as_F((F_UNSIGNED)(n + F_BIAS) << F_FRACTION); }

// Adding this rounds a number to an integer, and leaves the integer in the sum's low bits.
F __rounder__F(void) { return (F)(3L << (F_FRACTION - 1)); }

// a * b + c with no error from the product, where the sum nearly cancels. Without the instruction,
// this is much quicker than a correctly rounded fma.
float __exact_mad__float(float a, float b, float c) {
  if (__ir_has_fma()) return __ir_fma(a, b, c);
  return (float)((double)a * b + c);
}

// The first 26 bits of x. Unlike Veltkamp's split, a mask cannot overflow.
double __upper_half(double x) { return as_double(as_ulong(x) & ~0x7ffffffUL); }

// By Dekker's product.
double __exact_mad__double(double a, double b, double c) {
  if (__ir_has_fma()) return __ir_fma(a, b, c);
  double a_high = __upper_half(a);
  double b_high = __upper_half(b);
  double a_low = a - a_high;
  double b_low = b - b_high;
  double product = a * b;
  double excess = product - a_high * b_high - a_high * b_low - a_low * b_high - a_low * b_low;
  return (product + c) - excess;
}

// A pair is the unevaluated sum of `hi` and a much smaller `lo`, with about twice the precision.
F_PAIR __pair__F(F hi, F lo) {
  F_PAIR pair;
  pair.hi = hi;
  pair.lo = lo;
  return pair;
}

// The exact sum, where `large` is zero or no smaller than `small`.
F_PAIR __exact_sum__F(F large, F small) {
  F sum = large + small;
  return __pair__F(sum, (large - sum) + small);
}

F_PAIR __scale_pair__F(F hi, F lo, F factor) {
  F product = hi * factor;
  return __pair__F(product, __ir_mad(lo, factor, __exact_mad__F(hi, factor, -product)));
}
