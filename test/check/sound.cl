// Kernels with no fault, launched as those of faults.cl are. Each leaves a[i] = i + 1.
#define KERNEL(name) \
    kernel void name(global int *a, global int *b, global int *fixed, constant int *table, local int *shared, int n)
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

global int ones[2] = {1, 1};
global int *global second_one = &ones[1];

int get(const int *anywhere, int index) { return anywhere[index]; }

KERNEL(barriers_in_a_loop) {
    int value = I;
    for (int k = 0; k < n / 4; k++) {
        shared[L] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = shared[(L + 1) % 16];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    a[I ^ 1] = (value ^ 1) + 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[I] = a[I];
}
KERNEL(same_value_and_atomics) {
    b[0] = 7;
    atomic_inc(&b[1]);
    atomic_store_explicit((global atomic_int *)&b[2], I, memory_order_relaxed);
    ((global char *)b)[64 + I] = I;
    a[I] = (I ? table[I] * I / I : fixed[0]) + 1;
}
KERNEL(handed_on_by_an_atomic) {
    b[I] = I;
    a[I] = I + 1;
    if (atomic_fetch_add((global atomic_int *)&ones[0], 1) % 64 == 0)
        b[0] = b[n - 2];
}
KERNEL(pointers_that_rest_outside) {
    int own[2] = {I, 1};
    global int *from_one[2] = {a - 1, b - 1};
    int *ends[2] = {own + 2, own + 1};
    from_one[fixed[0]][I + 1] = ends[fixed[0]][-2] + *second_one;
}
KERNEL(generic_pointers) {
    int own[2] = {0, I};
    shared[L] = I;
    const int *choices[3] = {own + 1, shared + L, fixed + I};
    a[I] = get(choices[I % 3], 0) + get(I & 1 ? (int *)ones : (int *)fixed, 1);
}
KERNEL(copies_and_builtins) {
    event_t copied = async_work_group_copy(shared, fixed + I - L, 16, 0);
    wait_group_events(1, &copied);
    float cosine, whole;
    float zero = sincos(1e9f * I, &cosine) * fract(1.0f * n, &whole);
    a[I] = shared[15 - L] - 15 + 2 * L + (int)zero + 1;
}
KERNEL(collectives) {
    shared[L] = I;
    b[0] = 7;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = work_group_broadcast(shared[0], 3) + work_group_scan_inclusive_add(1);
}
KERNEL(a_long_cycle_with_two_entries) {
    int turns = 0;
    if (I & 1)
        goto second;
first:
    b[I] = turns;
second:
    a[I] = I + 1;
    if (++turns < 50 * n)
        goto first;
}
