// Each group adds up its share. The local size is a power of 2.
kernel void sum(global const float *values, local float *partial,
                global float *sums)
{
    int me = get_local_id(0);
    partial[me] = values[get_global_id(0)];

    // In each round, the lower half takes over the upper half.
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            partial[me] += partial[me + reach];
    }

    if (me == 0)
        sums[get_group_id(0)] = partial[0];
}
