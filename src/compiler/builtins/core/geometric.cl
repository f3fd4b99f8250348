// The specification's "Geometric Functions".
//
// Squares overflow and underflow long before a length does. So length and normalize first scale by
// a power of two, which is exact, to bring the largest component between 2 and 4.

// Halves are computed with as floats, where their squares are safe.
half __dot__H(H a, H b) { return __dot__H_WIDE(convert_H_WIDE(a), convert_H_WIDE(b)); }
H __cross__H(H a, H b) { return convert_H(__cross__H_WIDE(convert_H_WIDE(a), convert_H_WIDE(b))); }
half __length__H(H p) { return __fast_length__H_WIDE(convert_H_WIDE(p)); }
half __distance__H(H a, H b) { return __fast_length__H_WIDE(convert_H_WIDE(a) - convert_H_WIDE(b)); }
H __normalize__H(H p) { return convert_H(__normalize__H_WIDE(convert_H_WIDE(p))); }

V_ELEMENT __dot__V(V a, V b)
{
    V_ELEMENT sum;
    EACH(V) sum = K == 0 ? a.sK * b.sK : __ir_mad(a.sK, b.sK, sum);
    return sum;
}

// Not contracted, so that the product of a vector with itself is exactly zero.
V __cross__V(V a, V b)
{
    V result = 0;
    result.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return result;
}

// The bits of infinity, which are also the mask of the exponent.
F_UNSIGNED __infinity_bits__F(void) { return (F_UNSIGNED)(2 * F_BIAS + 1) << F_FRACTION; }

// The exponent field of the largest component, in place. A subnormal counts as the least normal.
V_ELEMENT_UNSIGNED __largest_exponent__V(V p)
{
    V_ELEMENT_UNSIGNED mask = __infinity_bits__V_ELEMENT();
    V_ELEMENT_UNSIGNED largest = (V_ELEMENT_UNSIGNED)1 << V_FRACTION;
    EACH(V) largest = __ir_umax(largest, as_V_ELEMENT_UNSIGNED(p.sK) & mask);
    return largest;
}

// Two divided by the power of two that has this exponent field; zero for that of infinity.
F __scale_for__F(F_UNSIGNED exponent) { return as_F(__infinity_bits__F() - exponent); }

F __length__F(F p) { return __ir_fabs(p); }

V_ELEMENT __length__V(V p)
{
    V_ELEMENT_UNSIGNED largest_finite = (V_ELEMENT_UNSIGNED)(2 * V_BIAS) << V_FRACTION;
    V_ELEMENT_UNSIGNED exponent = __ir_umin(__largest_exponent__V(p), largest_finite);
    V scaled = p * __scale_for__V_ELEMENT(exponent);
    return __ir_sqrt(__dot__V(scaled, scaled)) * 0.5f * as_V_ELEMENT(exponent);
}

V_ELEMENT __distance__V(V a, V b) { return __length__V(a - b); }

// Beside an infinite component the scale is zero, and each infinity counts as one.
F __scale_component__F(F x, F scale)
{
    F unit = __ir_select(x < 0, (F)-1, (F)1);
    return __ir_select(__ir_fabs(x) == INFINITY, unit, x * scale);
}

V __normalize__V(V p)
{
    V_ELEMENT scale = __scale_for__V_ELEMENT(__largest_exponent__V(p));
    EACH(V) p.sK = __scale_component__V_ELEMENT(p.sK, scale);
    return __fast_normalize__V(p);
}

V_ELEMENT __fast_length__V(V p) { return __ir_sqrt(__dot__V(p, p)); }
V_ELEMENT __fast_distance__V(V a, V b) { return __fast_length__V(a - b); }

V __fast_normalize__V(V p)
{
    V_ELEMENT square = __dot__V(p, p);
    return p * (1 / __ir_sqrt(__ir_select(square == 0, (V_ELEMENT)1, square)));
}
