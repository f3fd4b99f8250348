// Powers, as e^(y log x) with the exponent carried as a pair. Zeros, infinities and NaNs mostly
// come out right from that product alone.

F __powr__F(F x, F y) {
  F_PAIR logarithm = __log_pair__F(x);
  return __exp_pair__F(__scale_pair__F(logarithm.hi, logarithm.lo, y));
}

int __is_odd__F(F y) { return __ir_fabs(__ir_mad(__ir_ftrunc(0.5f * y), -2, y)) == 1; }

F __pow__F(F x, F y) {
  F magnitude = __powr__F(__ir_fabs(x), y);
  magnitude = __ir_select((y == 0) | (__ir_fabs(x) == 1), (F)1, magnitude);
  F result = __ir_select(__is_odd__F(y), __times_sign__F(magnitude, x), magnitude);
  return __ir_select((x < 0) & (x > -INFINITY) & (y != __ir_floor(y)), (F)NAN, result);
}

// |x|^(y + y_low), with the sign of x if `n` is odd.
F __signed_power__F(F x, F y, F y_low, int n) {
  F_PAIR logarithm = __log_pair__F(__ir_fabs(x));
  F_PAIR exponent = __scale_pair__F(logarithm.hi, logarithm.lo, y);
  exponent.lo = __ir_mad(logarithm.hi, y_low, exponent.lo);
  return __times_sign__F(__exp_pair__F(exponent), __ir_select(n & 1, x, 0));
}

F __pown__F(F x, int n) {
  F y = n;
  return __ir_select(n == 0, (F)1, __signed_power__F(x, y, (double)n - y, n));
}

F __rootn__F(F x, int n) {
  F y = 1 / (F)n;
  F root = __signed_power__F(x, y, __exact_mad__F(-y, n, 1) * y, n);
  return __ir_select((n == 0) | ((x < 0) & ((n & 1) == 0)), (F)NAN, root);
}
