// Sine, cosine and tangent: x = k pi / 2 + r, with r between -pi / 4 and pi / 4.
//
// The quadrant is k's low two bits. Every function evaluates both polynomials before it asks
// whether x is huge, so that value numbering shares that work among calls with one argument.

F __reduce_angle__F(F x, __private F_UNSIGNED *quadrant) {
  F rounded = __ir_mad(x, M_2_PI, __rounder__F());
  F k = rounded - __rounder__F();
  *quadrant = as_F_UNSIGNED(rounded);
  F r = __exact_mad__F(k, -__half_pi_high__F(), x);
  r = __exact_mad__F(k, -__half_pi_middle__F(), r);
  return __ir_mad(k, -__half_pi_low__F(), r);
}

// Past this, `__reduce_angle` leaves too large an r for the polynomials.
int __is_huge_angle__F(F x) { return __ir_fabs(x) > (F_BITS == 32 ? 0x1p17f : 0x1p40f); }

double __drop_whole_turns(double quadrants) {
  return __ir_mad(__ir_rint(0.25 * quadrants), -4, quadrants);
}

// Payne and Hanek's reduction: x times each digit of 2 / pi is exact in a double. It is a loop
// because every call site has a copy.
float __reduce_huge_angle__float(float x, __private uint *quadrant) {
  double scaled = x;
  double fraction = 0;
  double quadrants = __rounder__double();
  __attribute__((opencl_unroll_hint(1)))
  for (int i = 0; i < 8; i++) {
    scaled *= 0x1p-24;
    double term = __drop_whole_turns(scaled * __two_over_pi[i]);
    // Taking out the whole quadrants first keeps a sum that cancels exact.
    double whole = __ir_rint(fraction + term);
    fraction = (fraction - whole) + term;
    quadrants += whole;
  }
  *quadrant = as_ulong(quadrants);
  return fraction * M_PI_2;
}

// As for float, but x takes part in two halves, the sum is a pair, and the digits that can give
// only whole turns are skipped.
double __reduce_huge_angle__double(double x, __private ulong *quadrant) {
  int unit_exponent = (int)(as_ulong(__ir_fabs(x)) >> 52) - 1023 - 52;
  int skipped = __ir_smax(unit_exponent - 2, 0) / 24;
  double scaled = x * __power_of_two__double(-24 * skipped);
  double2 fraction = __pair__double(0, 0);
  double quadrants = __rounder__double();
  __attribute__((opencl_unroll_hint(1)))
  for (int i = 0; i < 18; i++) {
    scaled *= __ir_select(i & 1, 1.0, 0x1p-24);
    double part = __ir_select(i & 1, scaled - __upper_half(scaled), __upper_half(scaled));
    double term = __drop_whole_turns(part * __two_over_pi[skipped + (i >> 1)]);
    double sum = fraction.hi + term;
    double added = sum - fraction.hi;
    double lost = (fraction.hi - (sum - added)) + (term - added);
    fraction = __exact_sum__double(sum - __ir_rint(sum), fraction.lo + lost);
    quadrants += __ir_rint(sum);
  }
  *quadrant = as_ulong(quadrants);
  double low = __ir_mad(fraction.lo, M_PI_2, fraction.hi * __half_pi_middle__double());
  return __ir_mad(fraction.hi, M_PI_2, low);
}

// Each of these is the function of `quadrant * pi / 2 + r`.
F __in_quadrant__sin__F(F r, F_UNSIGNED quadrant) {
  F square = r * r;
  // Adding 0 turns a product of -0 into +0, which lets r = -0 keep its sign.
  F sine = __ir_mad(r, __ir_mad(square, __sin_polynomial__F(square), 0), r);
  F cosine = __ir_mad(square, __cos_polynomial__F(square), 1);
  F magnitude = __ir_select((quadrant & 1) != 0, cosine, sine);
  return __times_sign__F(magnitude, as_F(quadrant << (F_BITS - 2)));
}

F __in_quadrant__cos__F(F r, F_UNSIGNED quadrant) { return __in_quadrant__sin__F(r, quadrant + 1); }

F __in_quadrant__tan__F(F r, F_UNSIGNED quadrant) {
  return __in_quadrant__sin__F(r, quadrant) / __in_quadrant__cos__F(r, quadrant);
}

// The builtin `sin`, `cos` or `tan`.
F __trigonometric__W__F(F x) {
  F_UNSIGNED quadrant;
  F r = __reduce_angle__F(x, &quadrant);
  F result = __in_quadrant__W__F(r, quadrant);
  if (__is_huge_angle__F(x)) {
    r = __reduce_huge_angle__F(x, &quadrant);
    result = __in_quadrant__W__F(r, quadrant);
  }
  return result;
}

F __sincos__F__A(F x, __A F *cosine) {
  F_UNSIGNED quadrant;
  F r = __reduce_angle__F(x, &quadrant);
  if (__is_huge_angle__F(x)) r = __reduce_huge_angle__F(x, &quadrant);
  *cosine = __in_quadrant__cos__F(r, quadrant);
  return __in_quadrant__sin__F(r, quadrant);
}

// Reduces the angle `pi * x`. Only the last product rounds.
F __reduce_half_turns__F(F x, __private F_UNSIGNED *quadrant) {
  F within_turn = __ir_mad(__ir_rint(0.5f * x), -2, x);
  F rounded = __ir_mad(within_turn, 2, __rounder__F());
  *quadrant = as_F_UNSIGNED(rounded);
  return __ir_mad(rounded - __rounder__F(), -0.5f, within_turn) * (F)M_PI;
}

// Its zeros have the sign of x.
F __sinpi__F(F x) {
  F_UNSIGNED quadrant;
  F r = __reduce_half_turns__F(x, &quadrant);
  F sine = __in_quadrant__sin__F(r, quadrant);
  return __ir_select(sine == 0, __times_sign__F(0, x), sine);
}

// Its zeros are positive.
F __cospi__F(F x) {
  F_UNSIGNED quadrant;
  F r = __reduce_half_turns__F(x, &quadrant);
  return __in_quadrant__cos__F(r, quadrant) + 0;
}

F __tanpi__F(F x) { return __sinpi__F(x) / __cospi__F(x); }
