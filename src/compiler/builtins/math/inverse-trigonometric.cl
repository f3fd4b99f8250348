// Inverse sine, cosine and tangent.

// For a up to 1/2, asin(a). Above that, acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
F __asin_reduced__F(F a) {
  F square = __ir_select(a > 0.5f, __ir_mad(a, -0.5f, 0.5f), a * a);
  F s = __ir_select(a > 0.5f, __ir_sqrt(square), a);
  return __ir_mad(s, square * __asin_polynomial__F(square), s);
}

F __asin__F(F x) {
  F a = __ir_fabs(x);
  F angle = __asin_reduced__F(a);
  return __times_sign__F(__ir_select(a > 0.5f, __ir_mad(angle, -2, M_PI_2), angle), x);
}

F __acos__F(F x) {
  F angle = __times_sign__F(__asin_reduced__F(__ir_fabs(x)), x);
  F near_end = __ir_mad(angle, 2, __ir_select(x < 0, (F)M_PI, 0));
  return __ir_select(__ir_fabs(x) > 0.5f, near_end, (F)M_PI_2 - angle);
}

// The angle of the point (run, rise), neither of which is negative.
F __first_quadrant_angle__F(F rise, F run) {
  int is_steep = rise > run;
  F slope = __ir_select(is_steep, run, rise) / __ir_select(is_steep, rise, run);
  F square = slope * slope;
  F angle = __ir_mad(slope, square * __atan_polynomial__F(square), slope);
  // On the diagonal the slope may be infinity / infinity.
  return __ir_select(rise == run, (F)M_PI_4, __ir_select(is_steep, (F)M_PI_2 - angle, angle));
}

F __atan__F(F x) { return __times_sign__F(__first_quadrant_angle__F(__ir_fabs(x), 1), x); }

F __atan2__F(F y, F x) {
  F angle = __first_quadrant_angle__F(__ir_fabs(y), __ir_fabs(x));
  angle = __ir_select((x == 0) & (y == 0), (F)0, angle);
  return __times_sign__F(__ir_select(as_F_SIGNED(x) < 0, (F)M_PI - angle, angle), y);
}

// Dividing by the same rounded pi makes the multiples of 1/4 exact.
F __asinpi__F(F x) { return __asin__F(x) / (F)M_PI; }
F __acospi__F(F x) { return __acos__F(x) / (F)M_PI; }
F __atanpi__F(F x) { return __atan__F(x) / (F)M_PI; }
F __atan2pi__F(F y, F x) { return __atan2__F(y, x) / (F)M_PI; }
