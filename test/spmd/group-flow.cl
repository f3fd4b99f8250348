// Which work-items come to a sub-group function together. Each kernel is compared with the interpreter.

#define ID get_global_linear_id()
#define ACTIVE sub_group_ballot(1).x

kernel void branches(global uint *out, global const uint *in)
{
    uint x = in[ID], seen = ACTIVE;
    if (x % 3 == 0)
        seen += sub_group_broadcast_first(x);
    else if (x % 3 == 1)
        seen += sub_group_broadcast_first(x) ^ ACTIVE;
    seen = seen * 31 + ACTIVE;
    if (x % 5 == 0) {
        out[ID] = seen;
        return;
    }
    out[ID] = seen * 31 + sub_group_non_uniform_scan_exclusive_add(x);
}

kernel void loops(global uint *out, global const uint *in)
{
    uint x = in[ID], seen = 0;
    for (uint i = 0; i < x % 23; i++)
        seen = seen * 31 + ACTIVE;
    for (uint i = 0; i < 4; i++) {
        if (x >> i & 1)
            continue;
        seen = seen * 31 + sub_group_non_uniform_reduce_max(x);
    }
    // Work-items with one key leave together.
    for (bool isDone = false; !isDone;) {
        isDone = x % 4 == sub_group_broadcast_first(x % 4);
        if (isDone)
            seen += ACTIVE;
    }
    out[ID] = seen * 31 + ACTIVE;
}

// Only some of the paths from a branch meet. The loads keep the conditions from being merged.
kernel void meetings(global uint *out, global const uint *in)
{
    uint x = in[ID], seen = 0;
    if (x & 1 || in[x % 7] < 100000)
        seen = sub_group_reduce_add(x);
    if (x & 2 && in[x % 5] & 1)
        seen += 3;
    else
        seen = seen * 31 + ACTIVE;
    for (uint i = 0; i < 9; i++) {
        if (x >> i & 1) {
            if (in[(x + i) % 11] % 3 == 0)
                break;
            seen += sub_group_broadcast_first(x);
        }
        seen = seen * 31 + ACTIVE;
        if (seen % 11 == 0) {
            out[ID] = ACTIVE;
            return;
        }
    }
    out[ID] = seen * 31 + ACTIVE;
}

uint countOdd(uint x) { return x & 1 ? sub_group_non_uniform_reduce_add(1) : 0; }

kernel void memory(global uint *out, global const uint *in)
{
    local uint tile[256];
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();
    local uint *own = tile + get_sub_group_id() * get_max_sub_group_size();
    uint x = in[ID] + countOdd(in[ID]) + countOdd(in[ID] >> 1);
    for (int round = 0; round < 2; round++) {
        own[lane] = x;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        x += own[size - 1 - lane] * 3 + own[0];
        sub_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    }
    x += work_group_scan_exclusive_add(x) + work_group_reduce_max(x);
    x += work_group_broadcast(x, 0, get_local_size(1) - 1, 0);
    x += work_group_all(x % 64) + 2 * work_group_any(x % 64 == 0);
    out[ID] = x + get_local_id(0) + 100 * get_local_id(1) + 10000 * get_local_id(2);
}

// Each sub-group waits for the next, and twice, with a barrier between. The interpreter would hang.
kernel void relay(global uint *out, global const uint *in)
{
    local atomic_uint turn;
    uint count = get_num_sub_groups(), before = count - 1 - get_sub_group_id(), sum = in[ID];
    if (get_local_linear_id() == 0)
        atomic_init(&turn, 0);
    for (uint round = 0; round < 2; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint ticket = 0;
        if (sub_group_elect()) {
            while (atomic_load(&turn) != round * count + before)
                ;
            ticket = atomic_fetch_add(&turn, 1);
        }
        sum += sub_group_broadcast(ticket, 0);
    }
    out[ID] = sum;
}
