// A `half` is kept as its bits, since only its conversions are in every OpenCL.

ushort to_half(float value)
{
    ushort bits;
    vstore_half_rte(value, 0, (private half *)&bits);
    return bits;
}

float from_half(ushort bits)
{
    return vload_half(0, (private const half *)&bits);
}
