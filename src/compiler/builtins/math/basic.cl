// Functions whose results are exact, or are rounded once.

R __fabs__R(R x) { return __ir_fabs(x); }
F __floor__F(F x) { return __ir_floor(x); }
F __ceil__F(F x) { return __ir_ceil(x); }
F __trunc__F(F x) { return __ir_ftrunc(x); }
F __rint__F(F x) { return __ir_rint(x); }
F __fma__F(F a, F b, F c) { return __ir_fma(a, b, c); }
F __mad__F(F a, F b, F c) { return __ir_mad(a, b, c); }
F __divide__F(F x, F y) { return x / y; }
F __recip__F(F x) { return 1 / x; }

R __copysign__R(R x, R y) { return __times_sign__R(__ir_fabs(x), y); }

// Adding a whole half would carry the number just below it up to 1.
F __round__F(F x) {
  F almost_half = as_F(as_F_UNSIGNED((F)0.5f) - 1);
  return __ir_ftrunc(x + __times_sign__F(almost_half, x));
}

F __fmax__F(F x, F y) { return __ir_select(x != x, y, __at_least__F(x, y)); }
F __fmin__F(F x, F y) { return __ir_select(x != x, y, __at_most__F(x, y)); }
F __fdim__F(F x, F y) { return __ir_select(x <= y, (F)0, x - y); }

F __maxmag__F(F x, F y) {
  F unless_x = __ir_select(__ir_fabs(y) > __ir_fabs(x), y, __fmax__F(x, y));
  return __ir_select(__ir_fabs(x) > __ir_fabs(y), x, unless_x);
}

F __minmag__F(F x, F y) {
  F unless_x = __ir_select(__ir_fabs(y) < __ir_fabs(x), y, __fmin__F(x, y));
  return __ir_select(__ir_fabs(x) < __ir_fabs(y), x, unless_x);
}

F __modf__F__A(F x, __A F *whole) {
  *whole = __ir_ftrunc(x);
  return __copysign__F(__ir_select(__ir_fabs(x) == INFINITY, (F)0, x - __ir_ftrunc(x)), x);
}

F __fract__F__A(F x, __A F *whole) {
  *whole = __ir_floor(x);
  F almost_one = as_F(as_F_UNSIGNED((F)1) - 1);
  F fraction = __at_most__F(x - __ir_floor(x), almost_one);
  return __ir_select((x == 0) | (__ir_fabs(x) == INFINITY), __times_sign__F(0, x), fraction);
}

F __frexp__F__A(F x, __A int *exponent) {
  int boost = __ir_select(__ir_fabs(x) < F_MIN, F_FRACTION, 0);
  F normal = x * __power_of_two__F(boost);
  F_UNSIGNED field = as_F_UNSIGNED(normal) & as_F_UNSIGNED((F)INFINITY);
  int is_ordinary = (x != 0) & (__ir_fabs(x) < INFINITY);
  *exponent = __ir_select(is_ordinary, (int)(field >> F_FRACTION) - (F_BIAS - 1) - boost, 0);
  F mantissa = as_F((as_F_UNSIGNED(normal) ^ field) | as_F_UNSIGNED((F)0.5f));
  return __ir_select(is_ordinary, mantissa, normal);
}

// The first of the two products is exact, so a subnormal result is rounded only once.
F __ldexp__F(F x, int n) {
  int exponent;
  F mantissa = __frexp__F__private(x, &exponent);
  int limit = F_BIAS + F_FRACTION + 1;
  int total = exponent + __ir_smin(__ir_smax(n, -limit - exponent), limit - exponent);
  return mantissa * __power_of_two__F(total >> 1) * __power_of_two__F(total - (total >> 1));
}

int __ilogb__F(F x) {
  int exponent;
  __frexp__F__private(x, &exponent);
  int if_finite = __ir_select(x == 0, FP_ILOGB0, exponent - 1);
  return __ir_select(__ir_fabs(x) < INFINITY, if_finite, INT_MAX);
}

F __logb__F(F x) {
  F if_finite = __ir_select(x == 0, (F)-INFINITY, (F)__ilogb__F(x));
  return __ir_select(__ir_fabs(x) < INFINITY, if_finite, __ir_fabs(x));
}

F __nan__F(F_UNSIGNED code) {
  F_UNSIGNED quiet = (F_UNSIGNED)1 << (F_FRACTION - 1);
  return as_F(as_F_UNSIGNED((F)INFINITY) | quiet | (code & (quiet - 1)));
}

// A number's place among all numbers, with both zeros at 0. Unlike a comparison of the numbers
// themselves, it tells subnormals apart when they are flushed.
R_SIGNED __rank__R(R x) {
  R_SIGNED magnitude = as_R_SIGNED(__ir_fabs(x));
  return __ir_select(as_R_SIGNED(x) < 0, -magnitude, magnitude);
}

R __nextafter__R(R x, R y) {
  R_SIGNED from = __rank__R(x);
  R_SIGNED to = __rank__R(y);
  R_UNSIGNED step = __ir_select((from < to) == (from > 0), 1, -1);
  R least = __times_sign__R(as_R((R_SIGNED)1), y);
  R next = __ir_select(from == 0, least, as_R(__ir_add(as_R_UNSIGNED(x), step)));
  return __ir_select((x != x) | (y != y), x + y, __ir_select(from == to, y, next));
}
