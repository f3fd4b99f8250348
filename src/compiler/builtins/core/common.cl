// The specification's "Common Functions".

F __min__F(F x, F y) { return __ir_select(y < x, y, x); }
F __max__F(F x, F y) { return __ir_select(x < y, y, x); }

// As fmin(fmax(x, low), high). The tests for NaN fold away when the bounds are constants.
F __clamp__F(F x, F low, F high)
{
    F raised = __ir_select((x > low) | (low != low), x, low);
    return __ir_select((raised < high) | (high != high), raised, high);
}

F __degrees__F(F angle) { return angle * (F)57.29577951308232; }
F __radians__F(F angle) { return angle * (F)0.017453292519943295; }

F __mix__F(F x, F y, F a) { return __ir_mad(y - x, a, x); }
F __step__F(F edge, F x) { return __ir_select(x < edge, (F)0, (F)1); }

F __smoothstep__F(F from, F to, F x)
{
    F t = __clamp__F((x - from) / (to - from), 0, 1);
    return t * t * __ir_mad(t, (F)-2, (F)3);
}

F __sign__F(F x)
{
    F zero = __ir_select(x == x, x, (F)0);
    return __ir_select(x > 0, (F)1, __ir_select(x < 0, (F)-1, zero));
}
