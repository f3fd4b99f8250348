// The specification's "Extended Bit Operations", and the dot products of bytes.

// A shift takes its count modulo the width, so a field of the whole width is a case of its own.
I __low_bits__I(uint count)
{
    return __ir_select(count < I_BITS, (I) ~__ir_shl((I)-1, count), (I)-1);
}

I __bitfield_insert__I(I base, I insert, uint offset, uint count)
{
    return __bitselect__I(base, __ir_shl(insert, offset), __ir_shl(__low_bits__I(count), offset));
}

I_UNSIGNED __bitfield_extract_unsigned__I(I base, uint offset, uint count)
{
    return __ir_lshr(base, offset) & __low_bits__I(count);
}

I_SIGNED __bitfield_extract_signed__I(I base, uint offset, uint count)
{
    I at_top = __ir_shl(base, I_BITS - offset - count);
    return __ir_select(count != 0, __ir_ashr(at_top, I_BITS - count), (I)0);
}

// Exchanges each run of `width` bits with its neighbour.
U __swap_runs__U(U x, uint width)
{
    U lower_runs = U_MAX / (((U)1 << width) + 1);
    return __ir_shl((U)(x & lower_runs), width) | __ir_lshr(x, width) & lower_runs;
}

I __bit_reverse__I(I base)
{
    I_UNSIGNED x = __swap_runs__I_UNSIGNED(__swap_runs__I_UNSIGNED(base, 1), 2);
    if (I_BITS > 8)
        x = __swap_runs__I_UNSIGNED(x, 4);
    if (I_BITS > 16)
        x = __swap_runs__I_UNSIGNED(x, 8);
    if (I_BITS > 32)
        x = __swap_runs__I_UNSIGNED(x, 16);
    return __ir_rotl(x, I_BITS / 2);
}

// I is the result's type. Four products of bytes cannot overflow it.
I __integer_dot__I__V__V2(V a, V2 b)
{
    I sum = 0;
    EACH(V) sum += a.sK * b.sK;
    return sum;
}

I __dot_acc_sat__I__V__V2(V a, V2 b, I accumulator)
{
    return __add_sat__I(__integer_dot__I__V__V2(a, b), accumulator);
}

I __packed_dot__I__V__V2(uint a, uint b) { return __integer_dot__I__V__V2(as_V(a), as_V2(b)); }

I __packed_dot_acc_sat__I__V__V2(uint a, uint b, I accumulator)
{
    return __dot_acc_sat__I__V__V2(as_V(a), as_V2(b), accumulator);
}
