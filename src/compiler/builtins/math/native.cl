// The `native_` functions, which `-cl-fast-relaxed-math` uses too. They keep to the specification's
// bounds for that option, take subnormals as zero, and may give anything for a NaN.

// Exact here. A GPU puts its estimates in the place of these, and of several below.
float __native_divide__float(float x, float y) { return x / y; }
float __native_recip__float(float x) { return 1 / x; }
float __native_sqrt__float(float x) { return __ir_sqrt(x); }

// 2^k e^r, with k in the low bits of `rounded`; or 0 if `vanishes`. The result may be infinite
// only with r = 0.
float __native_exp_combine(float r, float rounded, int vanishes) {
  float power = __ir_mad(r, __native_exp_polynomial__float(r), 1);
  return __ir_select(vanishes, 0.0f, as_float(as_uint(power) + (as_uint(rounded) << 23)));
}

float __native_exp__float(float x) {
  float limited = __at_most__float(x, 128 * M_LN2_F);
  float rounded = __ir_mad(limited, M_LOG2E_F, __rounder__float());
  float r = __ir_mad(rounded - __rounder__float(), -M_LN2_F, limited);
  return __native_exp_combine(r, rounded, x <= -126 * M_LN2_F);
}

float __native_exp2__float(float x) {
  float limited = __at_most__float(x, 128);
  float rounded = limited + __rounder__float();
  float fraction = limited - (rounded - __rounder__float());
  return __native_exp_combine(fraction * M_LN2_F, rounded, x < -126);
}

float __native_exp10__float(float x) { return __native_exp2__float(x * (float)(M_LN10 / M_LN2)); }

// The builtin `native_log`, `native_log2` or `native_log10`.
float __native_logarithm__W__float(float x) {
  float k;
  float f = __log_split_normal__float(x, &k);
  return __ir_select(x < FLT_MIN, -INFINITY, __log_combine__W__float(f, k));
}

float __native_log__float(float x) { return __native_logarithm__log__float(x); }
float __native_log2__float(float x) { return __native_logarithm__log2__float(x); }
float __native_log10__float(float x) { return __native_logarithm__log10__float(x); }

// A finite stand-in for log2(0) makes 0^0 come out as 1.
float __native_powr__float(float x, float y) {
  return __native_exp2__float(y * __at_least__float(__native_log2__float(x), -FLT_MAX));
}

float __native_pow__float(float x, float y) {
  float magnitude = __native_powr__float(__ir_fabs(x), y);
  return __times_sign__float(magnitude, __ir_select(__is_odd__float(y), x, 0));
}

float __native_pown__float(float x, int n) {
  return __times_sign__float(__native_powr__float(__ir_fabs(x), n), __ir_select(n & 1, x, 0));
}

// The angle as a part of a turn, from -1/2 to 1/2, however large it is.
float __native_turns(float x) {
  float turns = x * (0.5f * M_1_PI_F);
  return turns - __ir_rint(turns);
}

float __native_sin__float(float x) {
  float turns = __native_turns(x);
  return turns * __native_sin_polynomial__float(turns * turns);
}

float __native_cos__float(float x) {
  float square = __native_turns(x) * __native_turns(x);
  return __ir_mad(square, __native_cos_polynomial__float(square), 1);
}

float __native_sincos__float__A(float x, __A float *cosine) {
  *cosine = __native_cos__float(x);
  return __native_sin__float(x);
}

// The cosine above is too coarse near the poles.
float __native_tan__float(float x) {
  uint quadrant;
  float r = __reduce_angle__float(x, &quadrant);
  return __in_quadrant__tan__float(r, quadrant);
}
