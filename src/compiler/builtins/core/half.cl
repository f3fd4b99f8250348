// Between the bits of a half and the wider types. No step makes a subnormal float, so the results
// hold when subnormals are flushed.

float __from_half(uint bits)
{
    uint magnitude = bits & 0x7fff;
    uint rebias = __ir_select(magnitude < 0x7c00, (127U - 15) << 23, (255U - 31) << 23);
    uint normal = (magnitude << 13) + rebias;
    uint subnormal = as_uint((float)(int)magnitude * 0x1p-24f);
    return as_float(__ir_select(magnitude < 0x400, subnormal, normal) | (bits & 0x8000) << 16);
}

// Whether a mode rounds the magnitude of a number with this sign down.
int __truncates__rte(int negative) { return 0; }
int __truncates__rtz(int negative) { return 1; }
int __truncates__rtp(int negative) { return negative; }
int __truncates__rtn(int negative) { return !negative; }

// Drops the low bits of a magnitude, rounding in the given mode.
U __shift_rounding__rte__U(U value, U shift, int negative)
{
    U below_half = ((U)1 << (shift - 1)) - 1;
    return (value + below_half + (value >> shift & 1)) >> shift;
}

U __shift_rounding__W__U(U value, U shift, int negative)
{
    return (value + __ir_select(__truncates__W(negative), (U)0, ((U)1 << shift) - 1)) >> shift;
}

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
