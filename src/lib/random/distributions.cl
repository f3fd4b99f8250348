// From random words to uniform and normal values.
//
// Devices differ in `log` and `sin`, in float division and `sqrt`, and in what they fuse. So all
// here is made of operations that every device rounds alike, and gives the same bits on each.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

float weft_uniform_from(uint word)
{
    return (float)(int)(word >> 8) * 0x1p-24f;
}

// With x = m 2^e and m near 1, log m is 2 atanh(s) for s = (m - 1) / (m + 1).
float weft_log(float x)
{
#pragma OPENCL FP_CONTRACT OFF
    int e = (as_int(x) - as_int(M_SQRT1_2_F)) >> 23;
    float m = as_float(as_int(x) - e * (1 << 23));
    float sum = m + 1;
    float inverse = 0.985f - 0.239f * sum;
    for (int step = 0; step < 2; step++) inverse += inverse * (1 - sum * inverse);
    float s = (m - 1) * inverse;
    float z = s * s;
    float tail = z * (0.33333334f + z * (0.2f + z * (0.14285715f + z * 0.11111111f)));
    return (float)e * M_LN2_F + 2 * (s + s * tail);
}

// Newton's method on the inverse root, from a guess that halves the exponent.
float weft_sqrt(float x)
{
#pragma OPENCL FP_CONTRACT OFF
    float inverse = as_float(0x5f376000 - (as_int(x) >> 1));
    for (int step = 0; step < 2; step++) inverse *= 1.5f - 0.5f * x * inverse * inverse;
    float root = x * inverse;
    return root + 0.5f * inverse * (x - root * root);
}

// Taylor's series, for |x| up to pi / 2.
float weft_sin(float x)
{
#pragma OPENCL FP_CONTRACT OFF
    float z = x * x;
    float tail = 2.7557319e-6f - z * (2.5052108e-8f - z * 1.6059044e-10f);
    tail = 0.16666667f - z * (8.3333333e-3f - z * (1.9841270e-4f - z * tail));
    return x - x * z * tail;
}

// Box and Muller's method. Only one value of its pair is used, so that each has its own words.
float weft_normal_from(uint first, uint second)
{
#pragma OPENCL FP_CONTRACT OFF
    float u = fmin(((float)first + 0.5f) * 0x1p-32f, 0x1.fffffep-1f);
    float angle = ((float)as_int(second) + 0.5f) * (0x1p-32f * M_PI_F);
    return weft_sqrt(-2 * weft_log(u)) * weft_sin(angle);
}

#ifdef cl_khr_fp64

// As `genrand_res53` of the Mersenne Twister's reference code.
double weft_uniform_double_from(uint first, uint second)
{
    return (double)(int)(first >> 5) * 0x1p-27 + (double)(int)(second >> 6) * 0x1p-53;
}

// Every device rounds a double's quotient and root correctly.
double weft_log_double(double x)
{
#pragma OPENCL FP_CONTRACT OFF
    long e = (as_long(x) - as_long(M_SQRT1_2)) >> 52;
    double m = as_double(as_long(x) - e * (1L << 52));
    double s = (m - 1) / (m + 1);
    double tail = 0;
#pragma unroll
    for (int power = 21; power > 1; power -= 2) tail = s * s * (1.0 / power + tail);
    return (double)(int)e * M_LN2 + 2 * (s + s * tail);
}

double weft_sin_double(double x)
{
#pragma OPENCL FP_CONTRACT OFF
    double factor = 1;
#pragma unroll
    for (int power = 21; power > 1; power -= 2) {
        factor = 1 - x * x * (1.0 / (power * (power - 1))) * factor;
    }
    return x * factor;
}

double weft_normal_double_from(uint first, uint second, uint third, uint fourth)
{
#pragma OPENCL FP_CONTRACT OFF
    double u = 1 - weft_uniform_double_from(first, second);
    double angle = (weft_uniform_double_from(third, fourth) - 0.5) * M_PI;
    return sqrt(-2 * weft_log_double(u)) * weft_sin_double(angle);
}

#define WEFT_DOUBLE_DRAWS(G)                                            \
    double G##_uniform_double(G *generator)                             \
    {                                                                   \
        uint first = G##_next(generator);                               \
        return weft_uniform_double_from(first, G##_next(generator));    \
    }                                                                   \
    double G##_normal_double(G *generator)                              \
    {                                                                   \
        uint words[4];                                                  \
        for (int k = 0; k < 4; k++) words[k] = G##_next(generator);     \
        return weft_normal_double_from(words[0], words[1], words[2], words[3]); \
    }
#else
#define WEFT_DOUBLE_DRAWS(G)
#endif

// The draws of a generator of type G, from its function G_next.
#define WEFT_DRAWS(G)                                                   \
    float G##_uniform(G *generator)                                     \
    {                                                                   \
        return weft_uniform_from(G##_next(generator));                  \
    }                                                                   \
    float G##_normal(G *generator)                                      \
    {                                                                   \
        uint first = G##_next(generator);                               \
        return weft_normal_from(first, G##_next(generator));            \
    }                                                                   \
    WEFT_DOUBLE_DRAWS(G)
