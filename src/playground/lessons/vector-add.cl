// The body of a loop, without the loop.
kernel void add(global const float *a,
                global const float *b,
                global float *c)
{
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];

    // if (i < 4) printf("c[%d] = %f\n", (int)i, c[i]);
}
