// The atomic functions of OpenCL C 1.x, which order no other access.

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
