// Square and cube roots.

F __sqrt__F(F x) { return __ir_sqrt(x); }

// The divider works beside the multipliers. A guess from the bits and a polynomial made an n-body
// loop 45% slower on AVX2.
F __rsqrt__F(F x) { return __ir_rsqrt(x); }

// Scales by the larger side's power of two, so that the squares neither overflow nor vanish.
F __hypot__F(F x, F y) {
  F a = __ir_fabs(x);
  F b = __ir_fabs(y);
  F larger = __at_most__F(__at_least__F(__at_least__F(a, b), F_MIN), 1 / F_MIN);
  F_UNSIGNED field = as_F_UNSIGNED(larger) & as_F_UNSIGNED((F)INFINITY);
  F inverse = as_F(2 * as_F_UNSIGNED((F)1) - field);
  F u = a * inverse;
  F v = b * inverse;
  F length = __ir_sqrt(__ir_mad(u, u, v * v)) * as_F(field);
  return __ir_select((a == INFINITY) | (b == INFINITY), (F)INFINITY, length);
}

// A better estimate of x^(-1/3), with three times the correct bits and no division.
F __refine_inverse_cbrt__F(F x, F estimate) {
  F error = __ir_mad(-x * estimate, estimate * estimate, 1);
  return __ir_mad(estimate * error, __ir_mad(error, 2.0 / 9, 1.0 / 3), estimate);
}

F __cbrt__F(F x) {
  // Away from both ends of the range, where the steps below would overflow or underflow.
  int is_small = __ir_fabs(x) < 1;
  F a = __ir_fabs(x) * __ir_select(is_small, 0x1p60f, 0x1p-60f);

  // A number's bits are nearly linear in its logarithm, which gives a guess within 4%.
  float top_word = (int)(as_F_UNSIGNED(a) >> (F_BITS - 32));
  float offset = (F_BIAS - 0.05f) * (4.0f / 3) * (1 << (F_FRACTION + 32 - F_BITS));
  F guess = as_F((F_UNSIGNED)(int)__ir_mad(top_word, -1.0f / 3, offset) << (F_BITS - 32));
  F inverse = __refine_inverse_cbrt__F(a, __refine_inverse_cbrt__F(a, guess));

  F slope = inverse * inverse;
  F root = a * slope;
  root = __ir_mad(__ir_mad(root * root, root, -a), slope * (F)(-1.0 / 3), root);
  root = __times_sign__F(root * __ir_select(is_small, 0x1p-20f, 0x1p20f), x);
  // The sum flushes a subnormal that has compared equal to zero.
  return __ir_select((x != 0) & (a < INFINITY), root, x + x);
}
