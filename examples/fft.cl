// The Fourier transform of n real samples, as a complex transform of n / 2 points.

float2 multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

float2 conjugate(float2 a)
{
    return (float2)(a.x, -a.y);
}

// exp(-i * pi * k / n)
float2 twiddle(int k, int n)
{
    float angle = -M_PI_F * k / n;
    return (float2)(cos(angle), sin(angle));
}

// One pass of Stockham's algorithm, which needs no bit reversal: it joins pairs of transforms of
// `width` points. One work-item per butterfly.
kernel void join(global const float2 *from, global float2 *to, int width)
{
    int id = get_global_id(0);
    int k = id & (width - 1);
    float2 low = from[id];
    float2 high = multiply(from[id + get_global_size(0)], twiddle(k, width));
    to[2 * id - k] = low + high;
    to[2 * id - k + width] = low - high;
}

// Even samples went in as real parts and odd ones as imaginary parts. This separates their
// transforms by symmetry and joins them into bins 0 to `points` of the real signal's spectrum.
kernel void untangle(global const float2 *packed, global float2 *spectrum, int points)
{
    int k = get_global_id(0);
    float2 bin = packed[k & (points - 1)];
    float2 mirror = conjugate(packed[(points - k) & (points - 1)]);
    float2 even = 0.5f * (bin + mirror);
    float2 odd = multiply(bin - mirror, (float2)(0.0f, -0.5f));
    spectrum[k] = even + multiply(odd, twiddle(k, points));
}
