// Kernels with one planted fault each. The comment on its line gives the kind of finding.
// Each runs as 4 groups of 16. a, b, fixed and table hold 64 ints, 0 to 63; shared has room for 16;
// fixed is CL_MEM_READ_ONLY; and n is 64.
#define KERNEL(name) \
    kernel void name(global int *a, global int *b, global int *fixed, constant int *table, local int *shared, int n)
#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

constant int primes[4] = {2, 3, 5, 7};
typedef struct { int count; int items[3]; } Bag;

void put(global int *to, int index) { to[index] = 1; } // out-of-bounds in a_helper
void wait_for_all(void) { barrier(CLK_LOCAL_MEM_FENCE); } // divergent-barrier in both_arms

KERNEL(past_the_end) {
    a[I + 1] = I; // out-of-bounds
}
KERNEL(before_the_start) {
    a[I] = b[I - 1]; // out-of-bounds
}
KERNEL(into_another_buffer) {
    long distance = ((long)b - (long)a) / 4;
    a[distance + I] = -1; // out-of-bounds
}
KERNEL(a_helper) { put(a, I + n - 63); }
KERNEL(chosen_pointer) {
    global int *p = I & 1 ? a : b + 2;
    p[I] = 0; // out-of-bounds
}
KERNEL(stored_pointer) {
    global int *both[2] = {a, b};
    both[b[0] & 1][I + 1] = 0; // out-of-bounds
}
KERNEL(half_a_vector) {
    if (I == 0)
        vstore4((int4)-1, 15, a + 2); // out-of-bounds
}
KERNEL(atomic_outside) {
    atomic_inc(a + I + 1); // out-of-bounds
}
KERNEL(constant_argument) {
    a[I] = table[I + 1]; // out-of-bounds
}
KERNEL(constant_variable) {
    a[I] = primes[I % 5]; // out-of-bounds
}
KERNEL(local_argument) {
    shared[L + 1] = I; // out-of-bounds
}
KERNEL(local_variable) {
    local int first[8], second[8];
    if (L < 8)
        second[L] = 0;
    first[L] = I; // out-of-bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = first[0] + second[0];
}
KERNEL(private_array) {
    int few[4] = {n, n, n, n};
    for (int k = 0; k <= n / 16; k++)
        few[k] += b[k]; // out-of-bounds
    a[I] = few[I & 3];
}
KERNEL(private_constant_index) {
    Bag bag = {n, {1, 2, 3}};
    a[I] = bag.items[3]; // out-of-bounds
}

KERNEL(misaligned_read) {
    a[I] = *(global int *)((global char *)b + 1); // misaligned
}
KERNEL(misaligned_write) {
    if (I == 5)
        *(global short *)((global char *)a + I) = 1; // misaligned
}
KERNEL(misaligned_vector) {
    int4 four = *(global int4 *)(b + 1); // misaligned
    a[I] = four.x + four.w;
}
KERNEL(misaligned_local) {
    if (L == 0)
        *(local long *)(shared + 1) = n; // misaligned
}
KERNEL(misaligned_atomic) {
    atomic_inc((global int *)((global char *)a + 2)); // misaligned
}
KERNEL(misaligned_private) {
    int words[4] = {n, n, n, n};
    a[I] = *(int *)((char *)words + (I & 3)); // misaligned
}

KERNEL(write_read_only) {
    fixed[I] = -1; // read-only
}
KERNEL(update_read_only) {
    fixed[I] += n; // read-only
}
KERNEL(atomic_read_only) {
    atomic_add(fixed, 1); // read-only
}
KERNEL(vector_read_only) {
    if (I < 16)
        vstore4((int4)-1, I, fixed); // read-only
}
KERNEL(swapped_read_only) {
    global int *to = a, *spare = fixed;
    for (int k = 0; k < n / 32; k++) {
        to[I] = -1; // read-only
        global int *last = to;
        to = spare;
        spare = last;
    }
}

KERNEL(under_a_condition) {
    if (L < 8)
        barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
    a[I] = 1;
}
KERNEL(after_a_return) {
    if (I >= n - 4)
        return;
    barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
    a[I] = 1;
}
KERNEL(uneven_loop) {
    for (int k = L; k < 20; k += 16) {
        a[I] += k;
        barrier(CLK_GLOBAL_MEM_FENCE); // divergent-barrier
    }
}
KERNEL(both_arms) {
    if (L & 1) {
        a[I] = 1;
        wait_for_all();
    } else {
        wait_for_all();
        b[I] = 2;
    }
}
KERNEL(by_the_data) {
    if (b[I] != 37)
        barrier(CLK_LOCAL_MEM_FENCE); // divergent-barrier
    a[I] = 1;
}

KERNEL(all_write_one) {
    a[0] = I; // data-race
}
KERNEL(plain_increment) {
    a[I & 3]++; // data-race
}
KERNEL(between_groups) {
    a[I] = n;
    barrier(CLK_GLOBAL_MEM_FENCE);
    b[I] = a[0]; // data-race
}
KERNEL(wrong_flag) {
    a[I] = n;
    barrier(CLK_LOCAL_MEM_FENCE);
    b[I] = a[I ^ 1]; // data-race
}
KERNEL(atomic_and_plain) {
    atomic_inc(a);
    if (I == 63)
        b[0] = a[0]; // data-race
}
KERNEL(racing_bytes) {
    ((global uchar *)a)[I / 2] = I; // data-race
}
KERNEL(no_barrier) {
    shared[L] = I;
    a[I] = shared[L / 2]; // data-race
}
KERNEL(overwritten_early) {
    shared[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[min(L + 1, 15)];
    shared[L] = -I; // data-race
}
KERNEL(fence_for_barrier) {
    shared[L] = I;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[0]; // data-race
}
KERNEL(late_in_a_long_loop) {
    shared[L] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 20 * n; k++) {
        shared[k == 1000 ? L / 2 : L] += 1; // data-race
        if (n < 0)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
}
KERNEL(read_between_equal_writes) {
    shared[0] = n;
    if (L == 0)
        a[I] = shared[0]; // data-race
}
KERNEL(copy_not_awaited) {
    event_t copied = async_work_group_copy(shared, b, 16, 0);
    a[I] = shared[0]; // data-race
    wait_group_events(1, &copied);
}

KERNEL(never_written) {
    a[I] = shared[L]; // unwritten
}
KERNEL(half_written) {
    if (L < 8)
        shared[L] = I;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = shared[15 - L]; // unwritten
}
KERNEL(only_the_first_group) {
    local int total;
    if (I == 0)
        total = n;
    barrier(CLK_LOCAL_MEM_FENCE);
    a[I] = total; // unwritten
}
KERNEL(bins_not_cleared) {
    local int bins[4];
    a[I] = atomic_inc(&bins[L & 3]); // unwritten
}
KERNEL(one_byte_of_four) {
    ((local char *)shared)[4 * L] = 1;
    a[I] = shared[L]; // unwritten
}

KERNEL(divide) {
    a[I] = n / b[I]; // division-by-zero
}
KERNEL(unsigned_remainder) {
    a[I] = (uint)n % (uint)L; // division-by-zero
}
KERNEL(long_division) {
    a[I] /= (long)n - 64; // division-by-zero
}
KERNEL(one_component) {
    int2 pair = (int2)n / (int2)(1, I - 9); // division-by-zero
    a[I] = pair.x + pair.y;
}
KERNEL(known_zero) {
    int zero = 0;
    a[I] = 7 / zero; // division-by-zero
}
