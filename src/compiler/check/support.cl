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
    // The phase that the packed stamps belong to.
    ulong packed_phase;
} Order;

typedef struct {
    ulong offset;
    // The object's number above the traits.
    ulong what;
} Access;

typedef struct {
    __constant Object *objects;
    volatile __global Order *order;
    __global Site *sites;
    __global Access *log;
    // Room for the largest vector, twice: zeros, and then bytes that nothing reads.
    __global uchar *decoys;
    // The cells of all packed objects.
    __global ulong *packed;
    uint packed_count;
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
    // The address behind its accesses that wait in the log. The back ends would write a chain of
    // steps of a pointer out again at each use.
    ulong log_end;
    int has_fences;
    int has_packed;
} Item;

// A packed stamp has 32 bits, and in place of its phase only two flags.
#define IS_RECENT (1u << EPOCH_SHIFT) // Made since the last barrier on local memory.
#define IS_OF_GROUP (2u << EPOCH_SHIFT)

// The first work-item to begin a phase of local memory drops what packed stamps said of the last.
static void age_packed_stamps(Item *item, uint kept_bits)
{
    __constant Launch *launch = item->launch;
    if (!item->has_packed || launch->order->packed_phase == item->local_phase)
        return;
    launch->order->packed_phase = item->local_phase;
#pragma unroll 1
    for (uint cell = 0; cell < launch->packed_count; cell++)
        launch->packed[cell] &= (ulong)kept_bits << 32 | kept_bits;
}

static uint pack_stamp(ulong stamp) { return (uint)stamp | IS_RECENT | IS_OF_GROUP; }

static ulong unpack_stamp(Item *item, uint packed)
{
    ulong phase = packed & IS_RECENT ? item->local_phase : packed ? item->first_phase : 0;
    return phase | (packed & (IS_RECENT - 1));
}

void start_item(Item *item, __constant Launch *launch, uint ordered_items, int has_fences,
                int has_packed)
{
    ulong row = get_group_id(2) * get_num_groups(1) + get_group_id(1);
    ulong group = row * get_num_groups(0) + get_group_id(0);
    ulong local_row = get_local_id(2) * get_local_size(1) + get_local_id(1);
    item->launch = launch;
    item->first_phase = (group + 1) << launch->group_shift;
    item->phase = item->local_phase = item->global_phase = item->first_phase;
    item->id = (local_row * get_local_size(0) + get_local_id(0)) << ITEM_SHIFT;
    item->rival_bits = (1ul << EPOCH_SHIFT) - ((ulong)ordered_items << ITEM_SHIFT);
    item->log_end = (ulong)launch->log;
    item->has_fences = has_fences;
    item->has_packed = has_packed;
    age_packed_stamps(item, 0);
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

// How many offsets leave room for an access. All accesses of one size to an object share this.
static ulong room_for(ulong bytes, ulong size) { return size >= bytes ? size - bytes + 1 : 0; }

bool is_allowed(Item *item, uint object, ulong offset, ulong size, ulong bytes, ulong align,
                int may_be_forbidden)
{
    bool is_forbidden = may_be_forbidden & ((item->launch->objects[object].flags & READ_ONLY) != 0);
    return (offset < room_for(bytes, is_forbidden ? 0 : size)) & ((offset & (align - 1)) == 0);
}

// Where a refused access goes instead.
ulong decoy(Item *item, bool writes) { return (ulong)(item->launch->decoys + writes * DECOY_BYTES); }

// Why an access is not allowed.
static uint address_fault(Item *item, uint traits, uint object, ulong offset)
{
    bool fits = offset < room_for(traits >> BYTES_SHIFT, size_of(item, object));
    ulong align = 1ul << (traits >> ALIGN_SHIFT & 7);
    return !fits ? OUTSIDE : offset & (align - 1) ? MISALIGNED : FORBIDDEN;
}

// For memory that no other work-item can reach.
void check_refusal(Item *item, uint traits, uint object, ulong offset, bool is_made)
{
    if (!is_made)
        report(item, traits & (WRITES - 1), address_fault(item, traits, object, offset), object, offset, 0);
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

// Gives the stamp that an access races with, or 0. Writes that leave the value as it is do not race
// with each other.
static ulong find_rival(uint traits, ulong open_write, ulong open_read)
{
    bool meets_write = (open_write != 0) & !(open_write & traits & ATOMIC) & ((traits & CHANGES) != 0);
    bool meets_read = ((traits & WRITES) != 0) & !(open_read & traits & ATOMIC);
    return meets_write ? open_write : meets_read ? open_read : 0;
}

// Single bytes have one cell, which bounds the shadow's size. In a buffer it holds only one stamp.
static uint cells_per_granule(__constant Object *row) { return row->granule_shift != 0 ? 2 : 1; }

static __global ulong *cell_at(__constant Object *row, ulong offset)
{
    return row->shadow + (offset >> row->granule_shift) * cells_per_granule(row);
}

static bool is_packed(Item *item, __constant Object *row)
{
    return item->has_packed & ((row->flags & PACKED) != 0);
}

// Puts an access into the shadow of one granule. Gives the stamp that it races with, or 0.
static ulong note_access(Item *item, __constant Object *row, __global ulong *cell, uint traits,
                         bool *is_unwritten)
{
    bool is_local = row->flags & LOCAL, writes = traits & WRITES;
    uint last = cells_per_granule(row) - 1;
    ulong written = is_packed(item, row) ? unpack_stamp(item, *cell) : *cell;
    ulong read = is_packed(item, row) ? unpack_stamp(item, *cell >> 32) : cell[last];
    *is_unwritten |= is_local & ((traits & READS) != 0) & (written < item->first_phase);
    ulong open_write = ((written & WRITES) != 0) & is_unordered(item, written, is_local) ? written : 0;
    ulong open_read = !(read & WRITES) & is_unordered(item, read, is_local) ? read : 0;

    // Of several reads, or atomic writes, the first is kept: what races with a later one races with it.
    bool keeps_write = open_write & traits & ATOMIC;
    bool keeps_read = (open_read | (read & WRITES)) != 0;
    if (!(writes ? keeps_write : keeps_read)) {
        ulong stamp = item->phase | item->id | (traits & ((1u << ITEM_SHIFT) - 1));
        if (is_packed(item, row))
            ((__global uint *)cell)[!writes] = pack_stamp(stamp);
        else
            cell[writes ? 0 : last] = stamp;
    }
    return find_rival(traits, open_write, open_read);
}

static void judge(Item *item, uint traits, uint object, ulong offset)
{
    __constant Object *row = &item->launch->objects[object];
    ulong rival = 0;
    uint fault;
    if (traits & REFUSED) {
        fault = address_fault(item, traits, object, offset);
    } else {
        if (item->has_fences & ((traits & ATOMIC) != 0))
            item->launch->order->acquired = item->launch->order->released;
        __global ulong *cell = cell_at(row, offset);
        uint left = traits >> BYTES_SHIFT >> row->granule_shift;
        bool is_unwritten = false;
#pragma unroll 1
        do {
            ulong other = note_access(item, row, cell, traits, &is_unwritten);
            rival = rival ? rival : other;
            cell += cells_per_granule(row);
        } while (--left != 0);
        if ((rival == 0) & !is_unwritten)
            return;
        fault = rival ? RACE : UNWRITTEN;
    }
    report(item, traits & (WRITES - 1), fault, object, offset, rival);
}

static bool has_shadow(Item *item, uint object) { return item->launch->objects[object].shadow != 0; }

void judge_access(Item *item, uint traits, uint object, ulong offset, bool is_made, bool changes)
{
    if (!is_made | has_shadow(item, object))
        judge(item, traits | (is_made ? 0 : REFUSED) | (changes ? CHANGES : 0), object, offset);
}

// A kernel has a copy for every access, so it has no branch, and chooses between constants.
void log_access(Item *item, uint traits, uint object, ulong offset, bool is_made, bool changes)
{
    ulong what = (ulong)object << 32 | traits;
    ulong made = changes ? what | CHANGES : what, refused = what | REFUSED;
    ulong step = has_shadow(item, object) * sizeof(Access);
    __global Access *access = (__global Access *)item->log_end;
    access->offset = offset;
    access->what = is_made ? made : refused;
    item->log_end += is_made ? step : sizeof(Access);
}

// Empties the log if it holds at least so many accesses.
void judge_log(Item *item, uint least)
{
    __global Access *access = item->launch->log;
    if (item->log_end < (ulong)(access + least))
        return;
#pragma unroll 1
    do
        judge(item, access->what, access->what >> 32, access->offset);
    while ((ulong)++access != item->log_end);
    item->log_end = (ulong)item->launch->log;
}

// The lanes of a sub-group store at once, and so see each other only afterwards.
void check_overwritten(Item *item, uint site, uint object, ulong offset, bool is_lost)
{
    __constant Object *row = &item->launch->objects[object];
    if (!is_lost || !row->shadow)
        return;
    ulong winner = *(volatile __global ulong *)cell_at(row, offset);
    report(item, site, RACE, object, offset, is_packed(item, row) ? unpack_stamp(item, winner) : winner);
}

void note_fence(Item *item)
{
    volatile __global Order *order = item->launch->order;
    order->released = max(order->released, item->phase | item->id | ((1ul << ITEM_SHIFT) - 1));
}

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
    age_packed_stamps(item, IS_OF_GROUP);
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
