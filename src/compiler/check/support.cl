// The checks that a checked kernel calls. layout.ts describes the structures and gives the constants.
//
// One thread runs the launch: group after group, and between barriers one work-item or sub-group
// after another. So the shadow needs no locks, and a later access has a greater stamp.

typedef struct {
    ulong base;
    ulong size;
    // For each granule the stamps of a write and of a read. Null where no race is possible.
    __global ulong *shadow;
    uint granule_shift;
    uint flags;
} Object;

typedef struct {
    uint count;
    uint object;
    ulong stamp;
    long offset;
    // The other side's stamp, how many work-items reached a barrier, or an image's third coordinate.
    ulong detail;
} Finding;

typedef struct {
    ulong phase;
    uint count;
} Arrivals;

typedef struct {
    Finding findings[5];
    // A work-item may be back at a barrier before the last has left it, so visits take turns.
    Arrivals arrivals[2];
} Site;

// What fences and atomics have ordered. All accesses up to `acquired` count as visible to everyone.
typedef struct {
    ulong released;
    ulong acquired;
} Order;

typedef struct {
    __constant Object *objects;
    volatile __global Order *order;
    __global Site *sites;
    uint object_count;
    uint group_shift;
} Launch;

// A work-item's own state. A phase is the least stamp of a group between two barriers.
typedef struct {
    __constant Launch *launch;
    ulong first_phase;
    ulong phase;
    // Those that began at the last barrier with each flag.
    ulong local_phase;
    ulong global_phase;
    ulong id;
    // The bits of stamps that tell apart work-items which can race.
    ulong rival_bits;
    int has_fences;
} Item;

void start_item(Item *item, __constant Launch *launch, uint ordered_items, int has_fences)
{
    ulong row = get_group_id(2) * get_num_groups(1) + get_group_id(1);
    ulong group = row * get_num_groups(0) + get_group_id(0);
    ulong local_row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    item->launch = launch;
    item->first_phase = (group + 1) << launch->group_shift;
    item->phase = item->local_phase = item->global_phase = item->first_phase;
    item->id = (local_row * get_local_size(0) + get_local_id(0)) << ITEM_SHIFT;
    item->rival_bits = (1ul << EPOCH_SHIFT) - ((ulong)ordered_items << ITEM_SHIFT);
    item->has_fences = has_fences;
}

static void report(Item *item, uint site, uint fault, uint object, long offset, ulong detail)
{
    __global Finding *finding = &item->launch->sites[site].findings[fault];
    if (atomic_inc(&finding->count) != 0)
        return;
    finding->object = object;
    finding->stamp = item->phase | item->id | site;
    finding->offset = offset;
    finding->detail = detail;
}

// Addresses

ulong size_of(Item *item, uint object) { return item->launch->objects[object].size; }

long offset_in(Item *item, uint object, ulong address, ulong program_data)
{
    __constant Object *row = &item->launch->objects[object];
    return address - row->base - (row->flags & IN_PROGRAM ? program_data : 0);
}

// The object that holds a global address, or else the nearest that ends shortly before it, or 0.
uint find_object(Item *item, ulong address, ulong program_data)
{
    uint nearest = 0;
    ulong least_gap = 4096;
    for (uint object = 0; object < item->launch->object_count; object++) {
        __constant Object *row = &item->launch->objects[object];
        if (!(row->flags & (ALLOCATED | IN_PROGRAM)))
            continue;
        ulong offset = offset_in(item, object, address, program_data);
        if (offset < row->size)
            return object;
        if (offset - row->size < least_gap) {
            least_gap = offset - row->size;
            nearest = object;
        }
    }
    return nearest;
}

// Tells whether the access may be made.
bool check_address(Item *item, uint site, uint object, ulong offset, ulong size, ulong bytes,
                   ulong align, int may_be_forbidden)
{
    __constant Object *row = &item->launch->objects[object];
    bool is_inside = (offset < size) & (offset + bytes <= size);
    bool is_aligned = (offset & (align - 1)) == 0;
    bool is_forbidden = may_be_forbidden && (row->flags & READ_ONLY);
    bool is_good = is_inside & is_aligned & !is_forbidden;
    if (!is_good)
        report(item, site, !is_inside ? OUTSIDE : !is_aligned ? MISALIGNED : FORBIDDEN, object, offset, 0);
    return is_good;
}

// Races, and local memory that nothing wrote

// Whether nothing orders an earlier access before what this work-item does now.
static bool is_unordered(Item *item, ulong other, bool is_local)
{
    ulong visible = item->has_fences ? item->launch->order->acquired : 0;
    ulong phase = is_local ? item->local_phase : item->global_phase;
    bool is_rival = (other >= phase) & (((other ^ item->id) & item->rival_bits) != 0);
    bool is_other_group = !is_local & (other < item->first_phase);
    return (other > visible) & (is_rival | is_other_group);
}

// Of several reads the first is kept: any write that races with a later one races with it too.
// Gives the stamp that the read races with, or 0.
static ulong note_read(Item *item, __global ulong *writer, __global ulong *reader, ulong stamp,
                       bool is_local)
{
    ulong written = *writer, read = *reader;
    if (!(((read & WRITES) != 0) | is_unordered(item, read, is_local)))
        *reader = stamp;
    bool conflicts = ((written & WRITES) != 0) & !(written & stamp & ATOMIC);
    return conflicts & is_unordered(item, written, is_local) ? written : 0;
}

// Writes that leave the value as it is do not race with each other.
static ulong note_write(Item *item, __global ulong *writer, __global ulong *reader, ulong stamp,
                        bool is_local, bool changes)
{
    ulong written = *writer, read = *reader;
    bool meets_write = ((written & WRITES) != 0) & is_unordered(item, written, is_local);
    bool meets_read = !(read & WRITES) & is_unordered(item, read, is_local);
    bool both_atomic = written & stamp & ATOMIC;
    if (!(meets_write & both_atomic))
        *writer = stamp;
    ulong racing_read = meets_read & !(read & stamp & ATOMIC) ? read : 0;
    return meets_write & changes & !both_atomic ? written : racing_read;
}

// Single bytes of a buffer have one cell for both stamps, which bounds the shadow's size.
static uint cells_per_granule(__constant Object *row, bool is_local)
{
    return is_local | (row->granule_shift != 0) ? 2 : 1;
}

static ulong note_access(Item *item, __global ulong *writer, __global ulong *reader, ulong stamp,
                         uint flags, bool is_local, bool changes)
{
    if (flags & WRITES)
        return note_write(item, writer, reader, stamp, is_local, changes);
    return note_read(item, writer, reader, stamp, is_local);
}

bool is_local_object(Item *item, uint object)
{
    return item->launch->objects[object].flags & LOCAL;
}

void check_shadow(Item *item, uint site, uint object, ulong offset, ulong bytes, uint flags,
                  bool is_local, bool reads, bool changes)
{
    __constant Object *row = &item->launch->objects[object];
    if (!row->shadow)
        return;
    uint cells = cells_per_granule(row, is_local);
    __global ulong *cell = row->shadow + (offset >> row->granule_shift) * cells;
    ulong stamp = item->phase | item->id | flags | site;
    ulong rival = 0, left = bytes >> row->granule_shift;
    bool is_unwritten = false;
#pragma unroll 1
    do {
        is_unwritten |= is_local & reads & (*cell < item->first_phase);
        ulong other = note_access(item, cell, cell + cells - 1, stamp, flags, is_local, changes);
        rival = rival ? rival : other;
        cell += cells;
    } while (--left != 0);
    if ((rival != 0) | is_unwritten)
        report(item, site, rival ? RACE : UNWRITTEN, object, offset, rival);
}

// The lanes of a sub-group store at once, and so see each other only afterwards.
void check_overwritten(Item *item, uint site, uint object, ulong offset, bool is_local, bool is_lost)
{
    __constant Object *row = &item->launch->objects[object];
    if (!is_lost || !row->shadow)
        return;
    volatile __global ulong *shadow = row->shadow;
    ulong winner = shadow[(offset >> row->granule_shift) * cells_per_granule(row, is_local)];
    report(item, site, RACE, object, offset, winner);
}

void note_fence(Item *item)
{
    volatile __global Order *order = item->launch->order;
    order->released = max(order->released, item->phase | item->id | ((1ul << ITEM_SHIFT) - 1));
}

void note_atomic(Item *item) { item->launch->order->acquired = item->launch->order->released; }

// Barriers

static volatile __global Arrivals *arrivals_at(Item *item, uint site)
{
    return &item->launch->sites[site].arrivals[item->phase >> EPOCH_SHIFT & 1];
}

void reach_barrier(Item *item, uint site)
{
    volatile __global Arrivals *arrivals = arrivals_at(item, site);
    if (arrivals->phase != item->phase) {
        arrivals->phase = item->phase;
        arrivals->count = 0;
    }
    atomic_inc(&arrivals->count);
}

// The work-items that did reach a barrier go on from it, and the first of them tells of the others.
void leave_barrier(Item *item, uint site, uint flags)
{
    volatile __global Arrivals *arrivals = arrivals_at(item, site);
    uint group_size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    if (arrivals->count != group_size) {
        uint count = atomic_xchg(&arrivals->count, group_size);
        if (count != group_size)
            report(item, site, 0, 0, 0, count);
    }
    item->phase += 1ul << EPOCH_SHIFT;
    item->local_phase = flags & CLK_LOCAL_MEM_FENCE ? item->phase : item->local_phase;
    item->global_phase = flags & CLK_GLOBAL_MEM_FENCE ? item->phase : item->global_phase;
}

// Divisions and images

void check_divisor(Item *item, uint site, bool is_zero)
{
    if (is_zero)
        report(item, site, 0, 0, 0, 0);
}

// The extents of image-layout.ts.
typedef struct {
    uint width;
    uint height;
    uint depth;
    uint array_size;
} Extents;

void check_texel(Item *item, uint site, uint object, __constant Extents *image, uint x, uint y, uint z)
{
    if ((x >= image->width) | (y >= image->height) | (z >= image->depth * image->array_size))
        report(item, site, 0, object, upsample(y, x), z);
}

// Any other addressing mode gives every coordinate a meaning, and an array's layer is always clamped.
void check_int_sample(Item *item, uint site, uint object, __constant Extents *image, uint sampler,
                      uint axes, uint x, uint y, uint z)
{
    uint addressing = sampler & ~(CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_FILTER_LINEAR);
    if (addressing == CLK_ADDRESS_NONE)
        check_texel(item, site, object, image, x, y, axes == 3 ? z : 0);
}

static int texel_index(uint sampler, float coordinate, uint extent)
{
    float scale = sampler & CLK_NORMALIZED_COORDS_TRUE ? extent : 1;
    return isnan(coordinate) ? INT_MIN : convert_int_sat_rtn(coordinate * scale);
}

void check_float_sample(Item *item, uint site, uint object, __constant Extents *image, uint sampler,
                        uint axes, float x, float y, float z)
{
    check_int_sample(item, site, object, image, sampler, axes, texel_index(sampler, x, image->width),
                     texel_index(sampler, y, image->height), texel_index(sampler, z, image->depth));
}
