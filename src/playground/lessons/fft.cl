// One work-group of n / 2 transforms n samples, n a power of 2.
kernel void fft(global const float *signal, local float2 *z,
                global float *spectrum)
{
    int me = get_local_id(0), n = 2 * get_local_size(0);

    // Each sample starts at its index with the bits reversed.
    for (int i = 2 * me; i < 2 * me + 2; i++) {
        int reversed = 0;
        for (int bit = 1; bit < n; bit *= 2)
            reversed = 2 * reversed + ((i & bit) != 0);
        z[reversed] = (float2)(signal[i], 0);
    }

    // Each round joins transforms in pairs, and doubles their size.
    for (int size = 1; size < n; size *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int k = me & (size - 1);
        int low = 2 * me - k, high = low + size;
        float turn = -(float)k / size;
        float2 a = z[low], b = z[high];
        b = b * cospi(turn) + (float2)(-b.y, b.x) * sinpi(turn);
        z[low] = a + b;
        z[high] = a - b;
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    spectrum[me] = length(z[me]) * 2 / n;
}
