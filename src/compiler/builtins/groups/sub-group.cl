// Sub-groups: queries, votes, ballots and shuffles. A set of lanes is a uint with a bit for each.

uint __group_items(void) { return __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2); }
uint __sub_groups_for(uint items) { return (items + __ir_sub_group_width() - 1) / __ir_sub_group_width(); }

uint __get_max_sub_group_size(void) { return __ir_sub_group_width(); }
uint __get_sub_group_id(void) { return __ir_sub_group_id(); }
uint __get_sub_group_local_id(void) { return __ir_sub_group_lane(); }
uint __get_num_sub_groups(void) { return __sub_groups_for(__group_items()); }

uint __get_enqueued_num_sub_groups(void)
{
    return __sub_groups_for(
        __ir_enqueued_local_size(0) * __ir_enqueued_local_size(1) * __ir_enqueued_local_size(2));
}

uint __get_sub_group_size(void)
{
    uint width = __ir_sub_group_width(), items = __group_items();
    // The test folds where the local size is known.
    return __ir_select(items % width == 0, width, min(width, items - __ir_sub_group_id() * width));
}

void __sub_group_barrier(uint flags) { __ir_sub_group_sync(); }

void __scoped_sub_group_barrier(uint flags, int scope)
{
    if (scope != memory_scope_sub_group)
        __ordered_fence(memory_order_acq_rel, scope);
    __ir_sub_group_sync();
}

// Sets of lanes.

uint __lanes__all(void) { return ~0U >> (32 - __ir_sub_group_width()); }
uint __lanes__active(void) { return __ir_sub_group_ballot(1); }
uint __lanes__eq(void) { return 1U << __ir_sub_group_lane(); }
uint __lanes__lt(void) { return __lanes__eq() - 1; }
uint __lanes__le(void) { return (2U << __ir_sub_group_lane()) - 1; }
uint __lanes__gt(void) { return __lanes__all() & ~__lanes__le(); }
uint __lanes__ge(void) { return __lanes__all() & ~__lanes__lt(); }

// The size is a power of two. One that is too large stands for the whole sub-group.
uint __cluster_lanes(uint size)
{
    size = min(size, __ir_sub_group_width());
    return ~0U >> (32 - size) << (__ir_sub_group_lane() & -size);
}

uint __lowest_lane(uint lanes) { return ctz(lanes); }
// Of no lanes, it is negative.
int __highest_lane(uint lanes) { return 31 - (int)clz(lanes); }

// Votes. The logical operations take the work-items among the given lanes.

int __logical__and(int predicate, uint lanes) { return (__ir_sub_group_ballot(!predicate) & lanes) == 0; }
int __logical__or(int predicate, uint lanes) { return (__ir_sub_group_ballot(predicate) & lanes) != 0; }
int __logical__xor(int predicate, uint lanes) { return popcount(__ir_sub_group_ballot(predicate) & lanes) & 1; }

int __logical_among__W__W2(int predicate) { return __logical__W(predicate, __lanes__W2()); }
int __logical_in_cluster__W(int predicate, uint size) { return __logical__W(predicate, __cluster_lanes(size)); }

int __sub_group_elect(void) { return __ir_sub_group_lane() == __lowest_lane(__lanes__active()); }

int __sub_group_non_uniform_all_equal__T(T x)
{
    return __ir_sub_group_ballot(x != __sub_group_broadcast_first__T(x)) == 0;
}

// Ballots.

uint4 __ballot_of__W(void) { return (uint4)(__lanes__W(), 0, 0, 0); }
uint4 __sub_group_ballot(int predicate) { return (uint4)(__ir_sub_group_ballot(predicate), 0, 0, 0); }
int __sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }
int __sub_group_inverse_ballot(uint4 ballot) { return ballot.x >> __ir_sub_group_lane() & 1; }
uint __count_votes__W(uint4 ballot) { return popcount(ballot.x & __lanes__W()); }
uint __sub_group_ballot_find_lsb(uint4 ballot) { return __lowest_lane(ballot.x); }
uint __sub_group_ballot_find_msb(uint4 ballot) { return __highest_lane(ballot.x & __lanes__all()); }

// Moving values. The instructions take a lane modulo the width.

T __sub_group_broadcast__T(T x, uint lane) { return __ir_sub_group_broadcast(x, lane); }

T __sub_group_broadcast_first__T(T x)
{
    return __ir_sub_group_broadcast(x, __lowest_lane(__lanes__active()));
}

T __sub_group_shuffle__T(T x, uint lane) { return __ir_sub_group_shuffle(x, lane); }
T __sub_group_shuffle_xor__T(T x, uint bits) { return __ir_sub_group_shuffle(x, __ir_sub_group_lane() ^ bits); }
T __sub_group_shuffle_up__T(T x, uint delta) { return __ir_sub_group_shuffle(x, __ir_sub_group_lane() - delta); }
T __sub_group_shuffle_down__T(T x, uint delta) { return __ir_sub_group_shuffle(x, __ir_sub_group_lane() + delta); }
T __sub_group_rotate__T(T x, int delta) { return __sub_group_shuffle_down__T(x, delta); }

T __sub_group_clustered_rotate__T(T x, int delta, uint size)
{
    uint lane = __ir_sub_group_lane();
    return __ir_sub_group_shuffle(x, (lane & -size) | ((lane + delta) & (size - 1)));
}
