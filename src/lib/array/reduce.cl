// Needs a fused stage and an operator: see fuse.ts and operators.ts. GROUP is a power of two.

// A work-item adds its elements in short series, so that no float is rounded many times.
#define SERIES 8

T reduce_whole_chunk(int first PARAMETERS)
{
    T total = IDENTITY;
#pragma unroll 1
    for (int step = 0; step < CHUNK; step += SERIES * GROUP) {
        T series = IDENTITY;
        for (int k = 0; k < SERIES; k++) {
            series = combine(series, element(first + step + k * GROUP ARGUMENTS));
        }
        total = combine(total, series);
    }
    return total;
}

T reduce_last_chunk(int first, int length PARAMETERS)
{
    T total = IDENTITY;
#pragma unroll 1
    for (int step = first; step < length; step += SERIES * GROUP) {
        T series = IDENTITY;
#pragma unroll 1
        for (int i = step; i < min(length, step + SERIES * GROUP); i += GROUP) {
            series = combine(series, element(i ARGUMENTS));
        }
        total = combine(total, series);
    }
    return total;
}

// Each group combines one chunk.
kernel void reduce(int length, global T *totals PARAMETERS)
{
    local T shared[GROUP];
    int item = get_local_id(0);
    int start = get_group_id(0) * CHUNK;

    if (start + CHUNK <= length) shared[item] = reduce_whole_chunk(start + item ARGUMENTS);
    else shared[item] = reduce_last_chunk(start + item, length ARGUMENTS);
    for (int span = GROUP / 2; span > 0; span /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < span) shared[item] = combine(shared[item], shared[item + span]);
    }
    if (item == 0) totals[get_group_id(0)] = shared[0];
}
