F __fabs__F(F x) { return __ir_fabs(x); }
