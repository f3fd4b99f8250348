// To the bits of a half, in each rounding mode. No step makes a subnormal float, so the results
// hold when subnormals are flushed.

// Whether a directed mode rounds the magnitude of a number with this sign down.
int __truncates__rtz(int negative) { return 1; }
int __truncates__rtp(int negative) { return negative; }
int __truncates__rtn(int negative) { return !negative; }

// Drops the low bits of a magnitude, rounding in the given mode.
U __shift_rounding__W__U(U value, U shift, int negative)
{
    return (value + __ir_select(__truncates__W(negative), (U)0, ((U)1 << shift) - 1)) >> shift;
}

ushort __to_half__rte__F(F x) { return as_ushort((half)x); }

ushort __to_half__W__F(F x)
{
    int negative = as_F_SIGNED(x) < 0;
    F_UNSIGNED magnitude = as_F_UNSIGNED(__ir_fabs(x));
    F_UNSIGNED unit = (F_UNSIGNED)1 << F_FRACTION;

    // Below the least normal half, the significand moves right by the exponent that is lacking.
    F_SIGNED lacking = __ir_smax((F_SIGNED)(F_BIAS - 14 - (magnitude >> F_FRACTION)), (F_SIGNED)0);
    F_UNSIGNED significand = __ir_umin(magnitude, magnitude & (unit - 1) | unit);
    F_UNSIGNED value = __ir_select(lacking > 0, significand, magnitude - (F_BIAS - 15) * unit);
    F_UNSIGNED shift = __ir_smin(lacking + (F_FRACTION - 10), (F_SIGNED)(F_BITS - 1));
    F_UNSIGNED rounded = __shift_rounding__W__F_UNSIGNED(value, shift, negative);

    int stays_finite = __truncates__W(negative) & __isfinite__F(x);
    F_UNSIGNED bits = __ir_umin(rounded, (F_UNSIGNED)(0x7c00 - stays_finite));
    return __ir_select(x == x, bits, (F_UNSIGNED)0x7e00) | negative << 15;
}
