// The specification's "Vector Data Load and Store Functions". In the half forms W is the count of
// elements from one offset to the next, which is 4 for an aligned vector of three.

V __vload__V__A(size_t offset, const __A V_ELEMENT *p)
{
    V result;
    p += offset * V_LENGTH;
    EACH(V) result.sK = p[K];
    return result;
}

void __vstore__V__A(V data, size_t offset, __A V_ELEMENT *p)
{
    p += offset * V_LENGTH;
    EACH(V) p[K] = data.sK;
}

V __vload_half__V__A__W(size_t offset, const __A half *p)
{
    V result;
    p += offset * W;
    EACH(V) result.sK = p[K];
    return result;
}

void __vstore_half__V__A__W__W2(V data, size_t offset, __A half *p)
{
    __A ushort *bits = (__A ushort *)p + offset * W;
    EACH(V) bits[K] = __to_half__W2__V_ELEMENT(data.sK);
}
