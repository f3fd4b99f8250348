// A Chebyshev series by Clenshaw's recurrence, written with float8 as for a CPU.
__kernel void chebyshev8(__global const float8 *points, __constant float *coefficients, int count,
                         __global float8 *values)
{
    size_t id = get_global_id(0);
    float8 x = points[id];
    float8 last = 0.0f, before = 0.0f;
    for (int i = count - 1; i > 0; i--) {
        float8 next = mad(2.0f * x, last, coefficients[i] - before);
        before = last;
        last = next;
    }
    values[id] = mad(x, last, coefficients[0] - before);
}
