// Logarithms: log(x) = k ln(2) + log(1 + f), where 1 + f lies between sqrt(1/2) and sqrt(2).

// Gives f and k for a positive normal number, and finite values for any other.
F __log_split_normal__F(F x, __private F *k) {
  F_UNSIGNED least = as_F_UNSIGNED((F)M_SQRT1_2);
  F_UNSIGNED bits = as_F_UNSIGNED(x) - least;
  // In 32 bits, because few processors can shift or convert vectors of signed 64-bit integers.
  *k = (int)(bits >> (F_BITS - 32)) >> (F_FRACTION + 32 - F_BITS);
  return as_F((bits & (((F_UNSIGNED)1 << F_FRACTION) - 1)) + least) - 1;
}

F __log_split__F(F x, __private F *k) {
  int is_subnormal = x < F_MIN;
  F f = __log_split_normal__F(__ir_select(is_subnormal, x * (1L << F_FRACTION), x), k);
  *k -= __ir_select(is_subnormal, (F)F_FRACTION, 0);
  return f;
}

// `result` if x is positive and finite, and otherwise its logarithm. A NaN of all ones is the
// comparison's own mask, which saves an instruction.
F __log_edges__F(F x, F result) {
  F if_not_negative = __ir_select(x == 0, (F)-INFINITY, __ir_select(x < INFINITY, result, x));
  return __ir_select(x < 0, as_F((F_SIGNED)-1), if_not_negative);
}

// log(1 + f) / f - 1.
float __log_tail__float(float f) { return f * __log_polynomial__float(f); }

// From log(1 + f) = 2 atanh(s) and 2 s = f - s f, where s = f / (2 + f).
double __log_tail__double(double f) {
  double inverse = 1 / (2 + f);
  double s = f * inverse;
  return __ir_mad(2 * (s * s), __atanh_polynomial__double(s * s), -f) * inverse;
}

// The logarithm of 2^k (1 + f), in each base.
F __log_combine__log__F(F f, F k) { return __ir_mad(k, M_LN2, __ir_mad(f, __log_tail__F(f), f)); }

F __log_combine__log2__F(F f, F k) {
  return __ir_mad(f, __ir_mad(__log_tail__F(f), M_LOG2E, M_LOG2E), k);
}

F __log_combine__log10__F(F f, F k) {
  F tail = __ir_mad(__log_tail__F(f), M_LOG10E, __log10e_error__F());
  F small = __ir_mad(f, tail, k * __log10_2_low__F());
  return __ir_mad(k, __log10_2_high__F(), __ir_mad(f, M_LOG10E, small));
}

// The builtin `log`, `log2` or `log10`.
F __logarithm__W__F(F x) {
  F k;
  F f = __log_split__F(x, &k);
  return __log_edges__F(x, __log_combine__W__F(f, k));
}

F __log1p__F(F x) {
  F sum = 1 + x;
  F k;
  F f = __log_split_normal__F(sum, &k);
  // What rounding the sum lost, times the logarithm's slope. Without a reduction nothing is lost.
  F lost = __ir_select(k == 0, (F)0, (x - (sum - 1)) / sum);
  f = __ir_select(k == 0, x, f);
  F small = __ir_mad(f, __log_tail__F(f), __ir_mad(k, __ln2_low__F(), lost));
  F result = __log_edges__F(sum, __ir_mad(k, __ln2_high__F(), f) + small);
  return __ir_select(x == 0, x, result);
}

// Adds to `sum` the terms of 2 atanh(s) after the first.
float2 __add_atanh_tail__float(float2 sum, float s) {
  float square = s * s;
  return __pair__float(sum.hi, __ir_mad(2 * s * square, __atanh_polynomial__float(square), sum.lo));
}

// `pow` magnifies an error here by up to 745, so the cubic term needs a pair of its own.
double2 __add_atanh_tail__double(double2 sum, double s) {
  double square = s * s;
  double2 cube = __scale_pair__double(square, __exact_mad__double(s, s, -square), s);
  double cubic = cube.hi * (2.0 / 3);
  double cubic_low = (__exact_mad__double(cubic, -1.5, cube.hi) + cube.lo) * (2.0 / 3);
  double rest = __ir_mad(2 * cube.hi * square, __atanh_fine_polynomial__double(square), cubic_low);
  double2 total = __exact_sum__double(sum.hi, cubic);
  return __pair__double(total.hi, rest + (total.lo + sum.lo));
}

// log(x) with enough extra bits for `pow`, as k ln(2) + 2 atanh(s) where s = f / (2 + f).
F_PAIR __log_pair__F(F x) {
  F k;
  F f = __log_split__F(x, &k);
  F inverse = 1 / (2 + f);
  F s = f * inverse;
  F s_low = __exact_mad__F(-s, f, f - 2 * s) * inverse;

  F_PAIR sum = __exact_sum__F(k * __ln2_high__F(), 2 * s);
  sum.lo = __ir_mad(s_low, __ir_mad(2 * s, s, 2), __ir_mad(k, __ln2_low__F(), sum.lo));
  sum = __add_atanh_tail__F(sum, s);
  sum = __exact_sum__F(sum.hi, sum.lo);
  return __pair__F(__log_edges__F(x, sum.hi), sum.lo);
}
