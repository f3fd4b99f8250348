// The error and gamma functions.

F __erf_near_zero__F(F x) { return x * __erf_polynomial__F(x * x); }

// erfc(a) from a = 1/2 up. Past the polynomial's range the result is 0.
F __erfc_tail__F(F a) {
  a = __at_most__F(a, F_BITS == 32 ? 10.5f : 27.5f);
  F square = a * a;
  F gaussian = __exp_pair__F(__pair__F(-square, __exact_mad__F(-a, a, square)));
  F inverse = 1 / (a + 3);
  return __erfc_polynomial__F((a - 3) * inverse) * inverse * gaussian;
}

F __erf__F(F x) {
  F a = __ir_fabs(x);
  return __times_sign__F(__ir_select(a < 1, __erf_near_zero__F(a), 1 - __erfc_tail__F(a)), x);
}

F __erfc__F(F x) {
  F tail = __erfc_tail__F(__ir_fabs(x));
  F far = __ir_select(x < 0, 2 - tail, tail);
  return __ir_select(__ir_fabs(x) < 0.5f, 1 - __erf_near_zero__F(x), far);
}

// The gamma functions of a positive a take Stirling's series from here up. Below, they step down
// to gamma(1 + f) with |f| <= 1/2, which is exact for integers.
double __stirling_start(void) { return 12; }

// gamma(a) / gamma(1 + f), for a from 1/2 up; below that, 1.
double __gamma_steps(double a) {
  double product = 1;
  for (double factor = a - 1; factor >= 0.5; factor--) product *= factor;
  return product;
}

// 1 / gamma(1 + f) - 1, for the f that `__gamma_steps` reaches.
double __gamma_excess(double a) {
  double f = a - __round__double(a);
  return f * __gamma_polynomial__double(f);
}

// lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2.
double __stirling_series(double a) { return __stirling_polynomial__double(1 / (a * a)) / a; }

// Negative arguments reflect: gamma(x) = -pi / (x sin(pi x) gamma(-x)).
double __tgamma__double(double x) {
  double a = __ir_fabs(x);
  double reflection = M_PI / __sinpi__double(x);
  double result;
  if (a < __stirling_start()) {
    double gamma = __gamma_steps(a) / (1 + __gamma_excess(a));
    // Below 1/2 this is already a * gamma(a).
    double reflected = reflection / __ir_select(a < 0.5, gamma, a * gamma);
    result = __ir_select(x < 0, reflected, __ir_select(a < 0.5, gamma / x, gamma));
  } else {
    // The exponential is taken as a square, so that only the last product can leave the range.
    a = __at_most__double(a, 200);
    double2 logarithm = __log_pair__double(a);
    double2 product = __scale_pair__double(logarithm.hi, logarithm.lo, a - 0.5);
    double2 difference = __exact_sum__double(product.hi, -a);
    double2 exponent = __exact_sum__double(difference.hi, __stirling_series(a));
    double halving = __ir_select(x < 0, -0.5, 0.5);
    double low = product.lo + difference.lo + exponent.lo;
    double root = __exp_pair__double(__pair__double(halving * exponent.hi, halving * low));
    double root_two_pi = 2.5066282746310007;
    result = root * __ir_select(x < 0, reflection / (a * root_two_pi), root_two_pi) * root;
  }
  return __ir_select((x < 0) & (x == __ir_floor(x)), (double)NAN, result);
}

float __tgamma__float(float x) { return __tgamma__double(x); }

double __lgamma__double(double x) {
  double a = __ir_fabs(x);
  double log_a = __logarithm__log__double(a);
  double positive;
  if (a < __stirling_start()) {
    double log_steps = __ir_select(a < 0.5, -log_a, __logarithm__log__double(__gamma_steps(a)));
    positive = log_steps - __log1p__double(__gamma_excess(a));
  } else {
    double half_log_two_pi = 0.9189385332046728;
    positive = __ir_mad(a - 0.5, log_a - 1, __stirling_series(a) + (half_log_two_pi - 0.5));
  }
  // Just below zero, lgamma is even as far as a double can tell, and the product would underflow.
  if (!(x < -0x1p-60)) return positive;
  if (x == __ir_floor(x)) return INFINITY;
  return -__logarithm__log__double(__ir_fabs(x * __sinpi__double(x)) / M_PI) - positive;
}

float __lgamma__float(float x) { return __lgamma__double(x); }

F __lgamma_r__F__A(F x, __A int *sign) {
  int if_negative = __ir_select(__is_odd__F(__ir_floor(x)), -1, 1);
  *sign = __ir_select(x > 0, 1, __ir_select(x == __ir_floor(x), 0, if_negative));
  return __lgamma__F(x);
}
