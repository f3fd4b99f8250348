typedef struct {
    char tag;
    float3 place;
    short weights[5];
} Record;

// Gives 1 for each packet that went in.
kernel void put(write_only pipe int sink, global const int *values, global int *went)
{
    size_t i = get_global_id(0);
    went[i] = write_pipe(sink, &values[i]) == 0;
}

// Gives -1 where the pipe was empty.
kernel void take(read_only pipe int source, global int *values)
{
    int value = -1;
    read_pipe(source, &value);
    values[get_global_id(0)] = value;
}

kernel void take_in_order(read_only pipe int source, global int *values, int count)
{
    for (int i = 0; i < count; i++) {
        int value = -1;
        read_pipe(source, &value);
        values[i] = value;
    }
}

kernel void measure(pipe int source, global uint *counts)
{
    counts[0] = get_pipe_num_packets(source);
    counts[1] = get_pipe_max_packets(source);
}

// Two reservations, filled backwards and committed in the other order.
kernel void put_two_runs(write_only pipe int sink, uint first, uint second, global int *valid)
{
    reserve_id_t a = reserve_write_pipe(sink, first), b = CLK_NULL_RESERVE_ID;
    valid[0] = is_valid_reserve_id(a);
    valid[1] = is_valid_reserve_id(b);
    b = reserve_write_pipe(sink, second);
    valid[2] = is_valid_reserve_id(b);
    if (is_valid_reserve_id(b)) {
        for (int i = second - 1; i >= 0; i--)
            write_pipe(sink, b, i, &(int){200 + i});
        commit_write_pipe(sink, b);
    }
    if (is_valid_reserve_id(a)) {
        for (int i = first - 1; i >= 0; i--)
            write_pipe(sink, a, i, &(int){100 + i});
        commit_write_pipe(sink, a);
    }
}

// The lanes of a sub-group run in step here, and each reserves another count, or nothing.
kernel void put_uneven(write_only pipe int sink)
{
    int id = get_global_id(0);
    uint count = get_sub_group_local_id() % 4;
    if (count == 0)
        return;
    reserve_id_t run = reserve_write_pipe(sink, count);
    for (uint i = 0; i < count; i++)
        write_pipe(sink, run, i, &id);
    commit_write_pipe(sink, run);
}

kernel void put_by_group(write_only pipe int sink)
{
    int id = get_global_id(0);
    reserve_id_t run = work_group_reserve_write_pipe(sink, get_local_size(0));
    if (is_valid_reserve_id(run)) {
        write_pipe(sink, run, get_local_id(0), &id);
        work_group_commit_write_pipe(sink, run);
    }
}

kernel void take_by_group(read_only pipe int source, global int *values)
{
    reserve_id_t run = work_group_reserve_read_pipe(source, get_local_size(0));
    if (is_valid_reserve_id(run)) {
        read_pipe(source, run, get_local_id(0), &values[get_global_id(0)]);
        work_group_commit_read_pipe(source, run);
    }
}

kernel void relay_by_sub_group(read_only pipe int source, write_only pipe int sink)
{
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();
    reserve_id_t from = sub_group_reserve_read_pipe(source, size);
    reserve_id_t to = sub_group_reserve_write_pipe(sink, size);
    int value;
    read_pipe(source, from, lane, &value);
    write_pipe(sink, to, size - 1 - lane, &value);
    sub_group_commit_read_pipe(source, from);
    sub_group_commit_write_pipe(sink, to);
}

void send(write_only pipe Record sink, const Record *record) { write_pipe(sink, record); }

kernel void put_records(write_only pipe Record sink)
{
    local Record records[4];
    int i = get_local_id(0);
    Record record = {i, (float3)(i, 2, 3), {1, 2, 3, 4, 10 * i}};
    records[i] = record;
    send(sink, i % 2 ? (Record *)&records[i] : &record);
}

kernel void take_records(read_only pipe Record source, global float *sums)
{
    Record record;
    while (read_pipe(source, &record) == 0)
        sums[record.tag] = record.place.x + record.place.z + record.weights[4];
}
