// The specification's "Relational Functions", and the shuffles.

int __isequal__R(R a, R b) { return a == b; }
int __isnotequal__R(R a, R b) { return a != b; }
int __isgreater__R(R a, R b) { return a > b; }
int __isgreaterequal__R(R a, R b) { return a >= b; }
int __isless__R(R a, R b) { return a < b; }
int __islessequal__R(R a, R b) { return a <= b; }
int __islessgreater__R(R a, R b) { return (a < b) | (a > b); }
int __isordered__R(R a, R b) { return (a == a) & (b == b); }
int __isunordered__R(R a, R b) { return (a != a) | (b != b); }

int __isfinite__R(R x) { return __ir_fabs(x) < INFINITY; }
int __isinf__R(R x) { return __ir_fabs(x) == INFINITY; }
int __isnan__R(R x) { return x != x; }
int __isnormal__R(R x) { return (__ir_fabs(x) >= R_MIN) & __isfinite__R(x); }
int __signbit__R(R x) { return as_R_SIGNED(x) < 0; }

// In a vector, true has all bits set.
R_SIGNED __test_mask__W__R(R x) { return -(R_SIGNED)__W__R(x); }
R_SIGNED __relation_mask__W__R(R a, R b) { return -(R_SIGNED)__W__R(a, b); }

int __any__V(V x)
{
    V_ELEMENT bits = 0;
    EACH(V) bits |= x.sK;
    return bits < 0;
}

int __all__V(V x)
{
    V_ELEMENT bits = -1;
    EACH(V) bits &= x.sK;
    return bits < 0;
}

I __bitselect__I(I a, I b, I mask) { return a ^ ((a ^ b) & mask); }

R __bitselect__R(R a, R b, R mask)
{
    return as_R(__bitselect__R_SIGNED(as_R_SIGNED(a), as_R_SIGNED(b), as_R_SIGNED(mask)));
}

T __select__T__I(T a, T b, I condition) { return __ir_select(condition != 0, b, a); }
T __select_by_sign__T__I(T a, T b, I mask) { return __ir_select((I_SIGNED)mask < 0, b, a); }

// A constant index leaves none of the selects.
V_ELEMENT __component__V(V x, V_ELEMENT_UNSIGNED index)
{
    V_ELEMENT result = x.s0;
    index &= V_LENGTH - 1;
    EACH(V) result = __ir_select(index == K, x.sK, result);
    return result;
}

V_ELEMENT __component_of_two__V(V x, V y, V_ELEMENT_UNSIGNED index)
{
    return __ir_select((index & V_LENGTH) == 0, __component__V(x, index), __component__V(y, index));
}

V2 __shuffle__V__V2(V x, V2_UNSIGNED mask)
{
    V2 result;
    EACH(V2) result.sK = __component__V(x, mask.sK);
    return result;
}

V2 __shuffle2__V__V2(V x, V y, V2_UNSIGNED mask)
{
    V2 result;
    EACH(V2) result.sK = __component_of_two__V(x, y, mask.sK);
    return result;
}
