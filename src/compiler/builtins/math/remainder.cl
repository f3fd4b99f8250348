// Exact remainders, by long division of the mantissas.

// Divides `dividend * 2^doublings` by `divisor`, where both lie in [1/2, 1) and the division stops
// at the units. Gives the remainder, and the low bits of the quotient.
F __long_division__F(F dividend, F divisor, int doublings, __private uint *quotient) {
  // Each step's digit must be exact in `F`, and fit an `int`.
  int digit_bits = F_BITS == 32 ? 21 : 24;
  F rest = dividend;
  uint digits = 0;
  do {
    int shift = __ir_smin(doublings, digit_bits);
    rest *= __power_of_two__F(shift);
    F digit = __ir_ftrunc(rest / divisor);
    rest = __exact_mad__F(-digit, divisor, rest);
    digits = (digits << __ir_smax(shift, 0)) + (int)digit;
    doublings -= shift;
  } while (doublings > 0);
  // A digit that was rounded up leaves a negative rest.
  *quotient = digits - (rest < 0);
  return __ir_select(rest < 0, rest + divisor, rest);
}

// x - n * y, where n is x / y rounded to nearest even, or else toward zero. Also gives the low
// seven bits of n, with its sign.
F __modulo__F(F x, F y, int to_nearest, __private int *quotient) {
  int x_exponent, y_exponent;
  F dividend = __frexp__F__private(__ir_fabs(x), &x_exponent);
  F divisor = __frexp__F__private(__ir_fabs(y), &y_exponent);
  int gap = x_exponent - y_exponent;
  uint n;
  F rest = __long_division__F(dividend, divisor, __ir_smax(gap, -2), &n);

  int rounds_up = to_nearest & ((2 * rest > divisor) | ((2 * rest == divisor) & (int)n));
  rest = __ir_select(rounds_up, rest - divisor, rest);
  F result = __times_sign__F(__ldexp__F(rest, y_exponent), x);

  int is_valid = (__ir_fabs(x) < INFINITY) & (divisor > 0);
  int keeps_x = (gap < -1) | (divisor == INFINITY);
  int bits = __ir_select(is_valid & !keeps_x, (int)((n + rounds_up) & 0x7f), 0);
  *quotient = __ir_select((x < 0) != (y < 0), -bits, bits);
  return __ir_select(is_valid, __ir_select(keeps_x, x, result), NAN);
}

F __fmod__F(F x, F y) {
  int quotient;
  return __modulo__F(x, y, 0, &quotient);
}

F __remainder__F(F x, F y) {
  int quotient;
  return __modulo__F(x, y, 1, &quotient);
}

F __remquo__F__A(F x, F y, __A int *quotient) {
  int bits;
  F rest = __modulo__F(x, y, 1, &bits);
  *quotient = bits;
  return rest;
}
