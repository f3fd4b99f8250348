// Needs the type T and an operator: see operators.ts.

// A work-item takes this many neighbouring elements at a time.
#define RUN 8

// Combines the values of the work-items before this one. `total` gets those of the whole group.
T scan_group(T value, local T *shared, T *total)
{
#if GROUP == 1
    *total = value;
    return IDENTITY;
#else
    int item = get_local_id(0);
    for (int span = 1;; span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (span == GROUP) break;
        if (item >= span) value = combine(shared[item - span], value);
    }
    *total = shared[GROUP - 1];
    return item > 0 ? shared[item - 1] : IDENTITY;
#endif
}
