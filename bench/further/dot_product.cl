// A dot product as written for a GPU: a loop that strides by the whole range, then a tree.
__kernel void dot_product(__global const float *a, __global const float *b, __global float *sums,
                          __local float *partial, int n)
{
    int lid = get_local_id(0);
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    partial[lid] = sum;

    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < half_size)
            partial[lid] += partial[lid + half_size];
    }
    if (lid == 0)
        sums[get_group_id(0)] = partial[0];
}
