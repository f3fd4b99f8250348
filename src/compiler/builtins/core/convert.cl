// The convert_ functions. A symbol's arguments are the result's type, the operand's type and the
// rounding mode. A condition on the types alone is a constant, and costs nothing.

// To a whole number, for a cast to finish. The cast itself rounds toward zero.
F __round_for_cast__rtz__F(F x) { return x; }
F __round_for_cast__rte__F(F x) { return __ir_rint(x); }
F __round_for_cast__rtp__F(F x) { return __ir_ceil(x); }
F __round_for_cast__rtn__F(F x) { return __ir_floor(x); }

// Turns the nearest value into the one that a directed mode asks for, given on which side of the
// exact value it lies (1 or 0 each). Adding one to the bits is a step away from zero.
F __redirect__rtz__F(F nearest, int above, int below)
{
    F_SIGNED bits = as_F_SIGNED(nearest);
    return as_F(bits - __ir_select(bits < 0, below, above));
}

F __redirect__rtp__F(F nearest, int above, int below)
{
    F_SIGNED bits = as_F_SIGNED(nearest);
    return as_F(bits + __ir_select(bits < 0, -below, below));
}

F __redirect__rtn__F(F nearest, int above, int below)
{
    F_SIGNED bits = as_F_SIGNED(nearest);
    return as_F(bits + __ir_select(bits < 0, above, -above));
}

I __convert__I__I2__W(I2 x) { return (I)x; }
I __convert__I__F__W(F x) { return (I)__round_for_cast__W__F(x); }
I __convert__I__half__W(half x) { return __convert__I__float__W(x); }
R __convert__R__T__rte(T x) { return (R)x; }
R __convert__R__R__W(R x) { return x; }
F __convert__F__half__W(half x) { return x; }
half __convert__half__F__W(F x) { return as_half(__to_half__W__F(x)); }
// An integer that a float would round is far past the largest half.
half __convert__half__I__W(I x) { return __convert__half__float__W(x); }
double __convert__double__float__W(float x) { return x; }

float __convert__float__double__W(double x)
{
    float nearest = (float)x;
    return __redirect__W__float(nearest, nearest > x, nearest < x);
}

F __convert__F__I__W(I x)
{
    F nearest = (F)x;
    if (I_BITS < F_BITS)
        return nearest;
    // The type's largest value rounds up to a power of two, which does not convert back.
    int fits = nearest < (F)I_MAX;
    I back = (I)nearest;
    return __redirect__W__F(nearest, !fits | (back > x), fits & (back < x));
}

I __convert_sat__I__I2__W(I2 x)
{
    if ((long)I_MIN > (long)I2_MIN)
        x = __max__I2(x, (I2)I_MIN);
    if ((ulong)I_MAX < (ulong)I2_MAX)
        x = __min__I2(x, (I2)I_MAX);
    return (I)x;
}

I __convert_sat__I__half__W(half x) { return __convert_sat__I__float__W(x); }

I __convert_sat__I__F__W(F x)
{
    // A NaN must give 0. For an unsigned type the lower bound sees to that.
    if (I_MIN != 0)
        x = __ir_select(x == x, x, (F)0);
    x = __ir_select(x > (F)I_MIN, x, (F)I_MIN);
    if (I_BITS < F_BITS)
        return __convert__I__F__W(__ir_select(x < (F)I_MAX, x, (F)I_MAX));
    // Here (F)I_MAX is the power of two just past the range.
    return __ir_select(x < (F)I_MAX, __convert__I__F__W(x), (I)I_MAX);
}
