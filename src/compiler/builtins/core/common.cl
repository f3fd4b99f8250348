// The specification's "Common Functions".

R __min__R(R x, R y) { return __ir_select(y < x, y, x); }
R __max__R(R x, R y) { return __ir_select(x < y, y, x); }

// As fmin(fmax(x, low), high). The tests for NaN fold away when the bounds are constants.
F __clamp__F(F x, F low, F high)
{
    F raised = __ir_select((x > low) | (low != low), x, low);
    return __ir_select((raised < high) | (high != high), raised, high);
}

F __degrees__F(F angle) { return angle * (F)57.29577951308232; }
F __radians__F(F angle) { return angle * (F)0.017453292519943295; }

F __mix__F(F x, F y, F a) { return __ir_mad(y - x, a, x); }
R __step__R(R edge, R x) { return __ir_select(x < edge, (R)0, (R)1); }

F __smoothstep__F(F from, F to, F x)
{
    F t = __clamp__F((x - from) / (to - from), 0, 1);
    return t * t * __ir_mad(t, (F)-2, (F)3);
}

R __sign__R(R x)
{
    R zero = __ir_select(x == x, x, (R)0);
    return __ir_select(x > 0, (R)1, __ir_select(x < 0, (R)-1, zero));
}
