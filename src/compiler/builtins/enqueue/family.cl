// The memory that a launch shares with its descendants. `enqueue/layout.ts` has the same structures.
// The runtime reads and writes it only between launches, so nothing here needs a fence.

typedef struct {
    ulong default_queue;
    uint queue_count;
    uint events_offset;
    uint event_capacity;
    uint log_offset;
    uint max_group_size;
    uint chosen_group_size;
    uint preferred_multiple;
    uint sub_group_size;
    uint local_memory_bytes;
    uint needs_uniform_groups;
    uint tells_errors;
    uint log_bytes;
    uint live_events;
    ulong event_cursor;
} __Family;

typedef struct {
    ulong handle;
    long room;
} __QueueRow;

// Commands hold references too, which the runtime gives back.
typedef struct {
    uint references;
    uint generation;
    int status;
    uint is_user;
    ulong times_target;
    ulong times[2];
} __Event;

typedef struct {
    uint bytes;
    uint queue;
    uint launch;
    int kernel_index;
    int event;
    uint wait_count;
    uint argument_bytes;
    uint work_dim;
    ulong global_offset[3];
    ulong global_size[3];
    ulong local_size[3];
} __Record;

typedef struct {
    __global __Family *family;
    uint launch;
} __Context;

// Linking gives a context to the kernels that reach this.
__global __Family *__family(void) { return ((__constant __Context *)__ir_arguments())->family; }

uint __launch_number(void) { return ((__constant __Context *)__ir_arguments())->launch; }

__global uchar *__in_family(uint offset) { return (__global uchar *)__family() + offset; }

__global __QueueRow *__queue_row(uint index) { return (__global __QueueRow *)(__family() + 1) + index; }

__global __Event *__event_at(uint index)
{
    return (__global __Event *)__in_family(__family()->events_offset) + index;
}
