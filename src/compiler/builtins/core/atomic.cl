// The atomic functions of OpenCL C 1.x, and on them those that OpenCL C 3.0 takes from C11.

S __atomic__min__S__A(volatile __A S *p, S operand) { return __ir_atomic_smin(p, operand); }
U __atomic__min__U__A(volatile __A U *p, U operand) { return __ir_atomic_umin(p, operand); }
S __atomic__max__S__A(volatile __A S *p, S operand) { return __ir_atomic_smax(p, operand); }
U __atomic__max__U__A(volatile __A U *p, U operand) { return __ir_atomic_umax(p, operand); }
I __atomic__inc__I__A(volatile __A I *p) { return __ir_atomic_add(p, (I)1); }
I __atomic__dec__I__A(volatile __A I *p) { return __ir_atomic_sub(p, (I)1); }

I __atomic__cmpxchg__I__A(volatile __A I *p, I expected, I desired)
{
    return __ir_atomic_cmpxchg(p, expected, desired);
}

F __atomic__xchg__F__A(volatile __A F *p, F operand)
{
    return as_F(__ir_atomic_xchg((volatile __A F_UNSIGNED *)p, as_F_UNSIGNED(operand)));
}

I __atomic__W__I__A(volatile __A I *p, I operand) { return __ir_atomic_W(p, operand); }

// Any order but memory_order_relaxed, which is 0, is met by a full fence on each side.
void __fence_for(int order)
{
    if (order != 0)
        __ir_fence();
}

void __atomic_work_item_fence(uint flags, int order, int scope) { __fence_for(order); }

void __atomic_init__T__A(volatile __A T *p, T value) { *p = value; }

T __atomic_load__T__A(volatile __A T *p, int order, int scope)
{
    __fence_for(order);
    T value = *p;
    __fence_for(order);
    return value;
}

void __atomic_store__T__A(volatile __A T *p, T value, int order, int scope)
{
    __fence_for(order);
    *p = value;
    __fence_for(order);
}

T __atomic_ordered__W__T__A(volatile __A T *p, T operand, int order, int scope)
{
    __fence_for(order);
    T old = __atomic__W__T__A(p, operand);
    __fence_for(order);
    return old;
}

// Floating-point values are compared by their bits.
bool __atomic_compare_exchange__T__A__A2(
    volatile __A T *p, __A2 T *expected, T desired, int success, int failure, int scope)
{
    T_UNSIGNED wanted = as_T_UNSIGNED(*expected);
    __fence_for(success | failure);
    T_UNSIGNED found =
        __ir_atomic_cmpxchg((volatile __A T_UNSIGNED *)p, wanted, as_T_UNSIGNED(desired));
    __fence_for(success | failure);
    if (found != wanted)
        *expected = as_T(found);
    return found == wanted;
}

bool __atomic_flag_test_and_set__A(volatile __A int *p, int order, int scope)
{
    return __atomic_ordered__xchg__int__A(p, 1, order, scope) != 0;
}

void __atomic_flag_clear__A(volatile __A int *p, int order, int scope)
{
    __atomic_store__int__A(p, 0, order, scope);
}
