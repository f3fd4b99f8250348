// Pipes: a ring of slots in global memory, which layout.ts lays out. Nothing here waits for another
// work-item. A reservation is tried again only when another has just succeeded.
//
// Each end has a position: its lap in the high word, and its slot in the low one. A reservation moves
// the position on. Each slot has a stamp, which counts the commits that it has seen: it is
// 2 * lap + end when that end may reserve the slot in that lap. So reservations can be committed in
// any order, and laps and stamps may wrap.
//
// A reservation's id is its count of packets in the high word, and its first slot plus 1 in the low
// one. An invalid id is 0, and so has no packets.

typedef struct {
    uint max_packets;
    uint packet_bytes;
    uint slot_bytes;
    uint slots_offset;
    // The ends keep to cache lines of their own.
    struct __attribute__((aligned(128))) { volatile ulong position; } ends[2];
    // Not volatile, so that lanes take many at once. None is read twice without a new position.
    uint stamps[];
} __pipe_state;

uint __end_of_pipe__write(void) { return 0; }
uint __end_of_pipe__read(void) { return 1; }

// The count is at most that of the slots.
ulong __pipe_position_after(ulong position, uint count, uint slots)
{
    ulong to_next_lap = (1UL << 32) - slots;
    return position + count + ((uint)position + count >= slots ? to_next_lap : 0);
}

// A reservation is made and committed by one work-item, or by a sub-group that shares out its slots.

uint __pipe_rank__item(void) { return 0; }
uint __pipe_rank__sub_group(void) { return __ir_sub_group_lane(); }
uint __pipe_ranks__item(void) { return 1; }
uint __pipe_ranks__sub_group(void) { return __get_sub_group_size(); }
bool __pipe_any__item(bool is_so) { return is_so; }
bool __pipe_any__sub_group(bool is_so) { return __ir_sub_group_ballot(is_so) != 0; }
ulong __pipe_first__item(ulong value) { return value; }
ulong __pipe_first__sub_group(ulong value) { return __ir_sub_group_broadcast(value, 0); }
void __pipe_meet__item(void) {}
void __pipe_meet__sub_group(void) { __ir_sub_group_sync(); }

// Whether the other end has yet to commit one of these slots. A stamp that is ahead shows that the
// position is stale, which the exchange will find.
bool __pipe_lags__W__W2(__global __pipe_state *state, ulong position, uint count, uint slots)
{
    bool lags = false;
    for (uint i = __pipe_rank__W(); i < count && !lags; i += __pipe_ranks__W()) {
        ulong at = __pipe_position_after(position, i, slots);
        uint wanted = 2 * (uint)(at >> 32) + __end_of_pipe__W2();
        lags = (int)(state->stamps[(uint)at] - wanted) < 0;
    }
    return __pipe_any__W(lags);
}

// The first sub-group acts for a work-group.
ulong __reserve_pipe__work_group__W(__global __pipe_state *state, uint count)
{
    ulong id = 0;
    if (__ir_sub_group_id() == 0)
        id = __reserve_pipe__sub_group__W(state, count);
    return __group_broadcast1__ulong(id, 0);
}

ulong __reserve_pipe__W__W2(__global __pipe_state *state, uint count)
{
    volatile __global ulong *position = &state->ends[__end_of_pipe__W2()].position;
    uint slots = state->max_packets;
    ulong found = __pipe_first__W(*position), start;
    do {
        start = found;
        if (count > slots || __pipe_lags__W__W2(state, start, count, slots))
            return 0;
        if (__pipe_rank__W() == 0)
            found = __ir_atomic_cmpxchg(position, start, __pipe_position_after(start, count, slots));
        found = __pipe_first__W(found);
    } while (found != start);
    __ir_fence_acq_rel();
    return (ulong)count << 32 | ((uint)start + 1);
}

bool __is_valid_reserve_id(ulong id) { return id != 0; }
uint __reserved_packets(ulong id) { return id >> 32; }

uint __reserved_slot(ulong id, uint index, uint slots)
{
    return __pipe_position_after((uint)id - 1, index, slots);
}

void __commit_pipe__work_group(__global __pipe_state *state, ulong id)
{
    __ir_barrier();
    if (__ir_sub_group_id() == 0)
        __commit_pipe__sub_group(state, id);
    __ir_barrier();
}

void __commit_pipe__W(__global __pipe_state *state, ulong id)
{
    uint slots = state->max_packets;
    __pipe_meet__W();
    __ir_fence_acq_rel();
    for (uint i = __pipe_rank__W(); i < __reserved_packets(id); i += __pipe_ranks__W())
        state->stamps[__reserved_slot(id, i, slots)]++;
}

// Packets, which are moved in units of U.

void __move_packet__write__U__A(__global U *slot, __A U *packet, uint bytes)
{
    for (uint i = 0; i < bytes / sizeof(U); i++)
        slot[i] = packet[i];
}

void __move_packet__read__U__A(__global U *slot, __A U *packet, uint bytes)
{
    for (uint i = 0; i < bytes / sizeof(U); i++)
        packet[i] = slot[i];
}

// The host can compare sizes only where it knows the packets' type, and SPIR-V does not give it.
int __use_reserved__W__U__A(__global __pipe_state *state, ulong id, uint index, __A U *packet, uint bytes)
{
    if (index >= __reserved_packets(id) || bytes > state->packet_bytes)
        return -1;
    uint slot = __reserved_slot(id, index, state->max_packets);
    uint offset = state->slots_offset + slot * state->slot_bytes;
    __move_packet__W__U__A((__global U *)((__global uchar *)state + offset), packet, bytes);
    return 0;
}

int __use_pipe__W__U__A(__global __pipe_state *state, __A U *packet, uint bytes)
{
    ulong id = bytes > state->packet_bytes ? 0 : __reserve_pipe__item__W(state, 1);
    int status = __use_reserved__W__U__A(state, id, 0, packet, bytes);
    __commit_pipe__item(state, id);
    return status;
}

// Queries.

uint __get_pipe_max_packets(__global __pipe_state *state) { return state->max_packets; }

// The two positions are not read at one instant, so their distance can be anything.
uint __get_pipe_num_packets(__global __pipe_state *state)
{
    ulong written = state->ends[__end_of_pipe__write()].position;
    ulong read = state->ends[__end_of_pipe__read()].position;
    long slots = state->max_packets;
    int laps = (uint)(written >> 32) - (uint)(read >> 32);
    return clamp(laps * slots + (uint)written - (uint)read, 0L, slots);
}
