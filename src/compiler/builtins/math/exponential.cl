// Exponentials: e^x = 2^k e^r, where k is the integer nearest x / ln(2).

// Rounds as `__rounder` does, but leaves k plus twice the exponent's bias in the low bits.
F __exp_rounder__F(void) { return __rounder__F() + 2 * F_BIAS; }

// Limits x, of which `doubling` doubles the result, to where the result is just 0 or infinity.
F __exp_clamp__F(F x, F doubling) {
  F limit = (F_BIAS + F_FRACTION + 2) * doubling;
  return __at_most__F(__at_least__F(x, -limit), limit);
}

// 2^k e^r, with k as `__exp_rounder` leaves it. Two factors reach subnormals and infinity.
F __exp_combine__F(F r, F_UNSIGNED biased) {
  F power = 1 + __ir_mad(r * r, __exp_polynomial__F(r), r);
  F_UNSIGNED first = biased >> 1;
  return power * as_F(first << F_FRACTION) * as_F((biased - first) << F_FRACTION);
}

// e^x / 2^halvings, which can be finite where e^x is not.
F __exp_halved__F(F x, int halvings) {
  x = __exp_clamp__F(x, M_LN2);
  F rounded = __ir_mad(x, M_LOG2E, __exp_rounder__F());
  F k = rounded - __exp_rounder__F();
  F r = __ir_mad(k, -__ln2_low__F(), __ir_mad(k, -__ln2_high__F(), x));
  return __exp_combine__F(r, as_F_UNSIGNED(rounded) - halvings);
}

// Where `x.hi` is out of range, `x.lo` may be anything.
F __exp_pair__F(F_PAIR x) {
  F high = __exp_clamp__F(x.hi, M_LN2);
  F low = __ir_select(high == x.hi, x.lo, 0);
  F rounded = __ir_mad(high, M_LOG2E, __exp_rounder__F());
  F k = rounded - __exp_rounder__F();
  F r = __ir_mad(k, -__ln2_high__F(), high) + __ir_mad(k, -__ln2_low__F(), low);
  return __exp_combine__F(r, as_F_UNSIGNED(rounded));
}

F __exp__F(F x) { return __exp_halved__F(x, 0); }

F __exp10__F(F x) { return __exp_pair__F(__scale_pair__F(M_LN10, __ln10_error__F(), x)); }

F __exp2__F(F x) {
  x = __exp_clamp__F(x, 1);
  F rounded = x + __exp_rounder__F();
  F fraction = x - (rounded - __exp_rounder__F());
  return __exp_combine__F(fraction * (F)M_LN2, as_F_UNSIGNED(rounded));
}

// (2^k - 1) + 2^k (e^r - 1), with the exact part of r added first, since the sum can cancel. All is
// halved until the end, because 2^k may not be finite.
F __expm1__F(F x) {
  F limited = __at_most__F(__at_least__F(x, -40), (F_BIAS + 1.25f) * M_LN2);
  F rounded = __ir_mad(limited, M_LOG2E, __rounder__F() + (F_BIAS - 1));
  F k = rounded - (__rounder__F() + (F_BIAS - 1));
  F half_power = as_F(as_F_UNSIGNED(rounded) << F_FRACTION);
  F high = __ir_mad(k, -__ln2_high__F(), limited);
  F low = k * -__ln2_low__F();
  F r = high + low;
  F tail = __ir_mad(r * r, __exp_polynomial__F(r), low);
  F half_result = __ir_mad(half_power, tail, __ir_mad(half_power, high, half_power - 0.5f));
  return __ir_select(__ir_fabs(x) < 0x1p-60f, x, 2 * half_result);
}
