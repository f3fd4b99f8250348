// Hyperbolic functions and their inverses, in forms that do not cancel near zero.

F __sinh__F(F x) {
  F a = __ir_fabs(x);
  F half_power = __exp_halved__F(a, 1);
  F near_zero = __ir_mad(a, a * a * __sinh_polynomial__F(a * a), a);
  return __times_sign__F(__ir_select(a < 1, near_zero, half_power - 0.25f / half_power), x);
}

F __cosh__F(F x) {
  F half_power = __exp_halved__F(__ir_fabs(x), 1);
  return half_power + 0.25f / half_power;
}

// Past 20 the result rounds to 1.
F __tanh__F(F x) {
  F growth = __expm1__F(2 * __at_most__F(__ir_fabs(x), 20));
  return __times_sign__F(growth / (growth + 2), x);
}

// log(1 + excess), or log(2 a) for an a so large that `excess` may have overflowed.
F __inverse_hyperbolic__F(F a, F excess) {
  int is_large = a > 0x1p60f;
  return __log1p__F(__ir_select(is_large, a, excess)) + __ir_select(is_large, (F)M_LN2, 0);
}

F __asinh__F(F x) {
  F a = __ir_fabs(x);
  F excess = a + a * a / (1 + __ir_sqrt(__ir_mad(a, a, 1)));
  return __times_sign__F(__inverse_hyperbolic__F(a, excess), x);
}

F __acosh__F(F x) {
  F above = x - 1;
  F excess = above + __ir_sqrt(__ir_mad(above, above, 2 * above));
  return __ir_select(x < 1, (F)NAN, __inverse_hyperbolic__F(x, excess));
}

F __atanh__F(F x) {
  F a = __ir_fabs(x);
  return __times_sign__F(0.5f * __log1p__F(2 * a / (1 - a)), x);
}
