// Needs scan-group.cl, and EXCLUSIVE as 0 or 1.

// prefixes[k] combines the first k elements of the run.
void load_run(global const T *in, int first, int count, T *prefixes)
{
    prefixes[0] = IDENTITY;
    prefixes[1] = count > 0 ? in[first] : IDENTITY;
#pragma unroll
    for (int k = 1; k < RUN; k++) {
        prefixes[k + 1] = k < count ? combine(prefixes[k], in[first + k]) : prefixes[k];
    }
}

void store_run(global T *out, int first, int count, T before, const T *prefixes)
{
#pragma unroll
    for (int k = 0; k < RUN; k++) {
        if (k < count) out[first + k] = combine(before, prefixes[k + 1 - EXCLUSIVE]);
    }
}

// Each group scans one chunk. starts[c] combines all before chunk c. `out` may be `in`.
kernel void scan(int length, global const T *in, global const T *starts, global T *out)
{
    local T shared[GROUP];
    int chunk = get_group_id(0);
    int end = min(length, (chunk + 1) * CHUNK);

    // The chunk's own total is kept apart from its start, beside which small floats would vanish.
    T start = chunk > 0 ? starts[chunk] : IDENTITY;
    T passed = IDENTITY;
    for (int tile = chunk * CHUNK; tile < end; tile += GROUP * RUN) {
        int first = tile + get_local_id(0) * RUN;
        bool is_whole = tile + GROUP * RUN <= end;
        T prefixes[RUN + 1];
        if (is_whole) load_run(in, first, RUN, prefixes);
        else load_run(in, first, end - first, prefixes);

        T total;
        T before = combine(start, combine(passed, scan_group(prefixes[RUN], shared, &total)));
        passed = combine(passed, total);
        if (is_whole) store_run(out, first, RUN, before, prefixes);
        else store_run(out, first, end - first, before, prefixes);
    }
}
