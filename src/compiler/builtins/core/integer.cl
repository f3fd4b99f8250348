// The specification's "Integer Functions". Intrinsics work in the operands' own width, where C's
// operators would widen a char or a short to int.

S __min__S(S a, S b) { return __ir_smin(a, b); }
U __min__U(U a, U b) { return __ir_umin(a, b); }
S __max__S(S a, S b) { return __ir_smax(a, b); }
U __max__U(U a, U b) { return __ir_umax(a, b); }
I __clamp__I(I x, I low, I high) { return __min__I(__max__I(x, low), high); }

S_UNSIGNED __abs__S(S x) { return __ir_smax(x, __ir_sub((S)0, x)); }
U __abs__U(U x) { return x; }
I_UNSIGNED __abs_diff__I(I a, I b) { return __ir_sub(__max__I(a, b), __min__I(a, b)); }

// The end of the type's range that lies on the same side of zero as x.
S __limit_toward__S(S x) { return (x >> (S_BITS - 1)) ^ S_MAX; }

S __add_sat__S(S a, S b)
{
    S sum = __ir_add(a, b);
    return __ir_select((S)((sum ^ a) & (sum ^ b)) < 0, __limit_toward__S(a), sum);
}

S __sub_sat__S(S a, S b)
{
    S difference = __ir_sub(a, b);
    return __ir_select((S)((a ^ b) & (a ^ difference)) < 0, __limit_toward__S(a), difference);
}

U __add_sat__U(U a, U b) { return __ir_add(__ir_umin(a, (U)~b), b); }
U __sub_sat__U(U a, U b) { return __ir_sub(__ir_umax(a, b), b); }

// a + b = 2 (a & b) + (a ^ b) = 2 (a | b) - (a ^ b), and neither half overflows.
I __hadd__I(I a, I b) { return (a & b) + ((a ^ b) >> 1); }
I __rhadd__I(I a, I b) { return (a | b) - ((a ^ b) >> 1); }

I __clz__I(I x) { return __ir_clz(x); }
I __ctz__I(I x) { return __ir_ctz(x); }
I __popcount__I(I x) { return __ir_popcount(x); }
I __rotate__I(I x, I count) { return __ir_rotl(x, count); }

S __mul_hi__S(S a, S b) { return __ir_smulhi(a, b); }
U __mul_hi__U(U a, U b) { return __ir_umulhi(a, b); }
I __mad_hi__I(I a, I b, I c) { return __ir_add(__mul_hi__I(a, b), c); }

long __mad_sat__long(long a, long b, long c)
{
    ulong product = (ulong)a * (ulong)b;
    ulong low = product + (ulong)c;
    long high = __ir_smulhi(a, b) + (c >> 63) + (low < product);
    return __ir_select(high == (long)low >> 63, (long)low, __limit_toward__long(high));
}

ulong __mad_sat__ulong(ulong a, ulong b, ulong c)
{
    return __ir_select(__ir_umulhi(a, b) == 0, __add_sat__ulong(a * b, c), ULONG_MAX);
}

I __mad_sat__I(I a, I b, I c) { return __convert_sat__I__I_WIDE__rtz((I_WIDE)a * b + c); }

I_WIDE __upsample__I(I high, I_UNSIGNED low) { return (I_WIDE_UNSIGNED)high << I_BITS | low; }

// Beyond 24 bits the result is ours to define, and the full product is the cheapest.
I __mul24__I(I a, I b) { return a * b; }
I __mad24__I(I a, I b, I c) { return a * b + c; }
