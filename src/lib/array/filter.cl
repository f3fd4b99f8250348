// Needs scan-group.cl for sums of `int`, and the type VALUE.

// Each group moves the chosen values of one chunk. ends[c] counts those up to the end of chunk c.
kernel void compact(int length, global const VALUE *values, global const uchar *mask,
                    global const int *ends, global VALUE *out)
{
    local int shared[GROUP];
    int chunk = get_group_id(0);
    int end = min(length, (chunk + 1) * CHUNK);

    int passed = chunk > 0 ? ends[chunk - 1] : 0;
    for (int tile = chunk * CHUNK; tile < end; tile += GROUP * RUN) {
        int first = tile + get_local_id(0) * RUN;
        uint chosen = 0;
        for (int k = 0; k < RUN; k++) {
            if (first + k < end) chosen |= (uint)(mask[first + k] != 0) << k;
        }

        int total;
        int place = passed + scan_group(popcount(chosen), shared, &total);
        passed += total;
        // Going by set bits leaves one hard branch for the run, not one for each element.
        for (; chosen != 0; chosen &= chosen - 1) {
            out[place++] = values[first + 31 - (int)clz(chosen & -chosen)];
        }
    }
}
