// Device-side events. A `clk_event_t` is the generation of a row of the table, above the row's index.

bool __is_valid_event(clk_event_t event)
{
    uint index = (uint)(ulong)event;
    if (index >= __family()->event_capacity)
        return false;
    __global __Event *row = __event_at(index);
    return row->references != 0 && row->generation == (ulong)event >> 32;
}

__global __Event *__event_row(clk_event_t event) { return __event_at((uint)(ulong)event); }

// Gives all ones if there is none. Being counted as live first, it is sure to find a free row.
ulong __take_event(uint references, uint is_user)
{
    __global __Family *family = __family();
    if (__ir_atomic_add(&family->live_events, 1) >= family->event_capacity) {
        __ir_atomic_sub(&family->live_events, 1);
        return ~0ul;
    }
    uint index;
    do
        index = (uint)__ir_atomic_add(&family->event_cursor, 1) % family->event_capacity;
    while (__ir_atomic_cmpxchg(&__event_at(index)->references, 0, references) != 0);
    __global __Event *row = __event_at(index);
    row->generation = max(row->generation + 1, 1u);
    row->status = CL_SUBMITTED;
    row->is_user = is_user;
    row->times_target = 0;
    return (ulong)row->generation << 32 | index;
}

clk_event_t __create_user_event(void) { return (clk_event_t)__take_event(1, 1); }

void __retain_event(clk_event_t event)
{
    if (__is_valid_event(event))
        __ir_atomic_add(&__event_row(event)->references, 1);
}

void __release_event(clk_event_t event)
{
    if (__is_valid_event(event) && __ir_atomic_sub(&__event_row(event)->references, 1) == 1)
        __ir_atomic_sub(&__family()->live_events, 1);
}

void __set_user_event_status(clk_event_t event, int status)
{
    if (__is_valid_event(event) && __event_row(event)->is_user && status <= CL_COMPLETE)
        __ir_atomic_cmpxchg(&__event_row(event)->status, CL_SUBMITTED, status);
}

// The times of a command that has yet to complete are stored by the runtime when it does.
void __capture_event_profiling_info(clk_event_t event, int name, __global void *value)
{
    if (!__is_valid_event(event) || name != CLK_PROFILING_COMMAND_EXEC_TIME)
        return;
    __global __Event *row = __event_row(event);
    if (row->status > CL_COMPLETE) {
        row->times_target = (ulong)value;
    } else if (!row->is_user) {
        ((__global ulong *)value)[0] = row->times[0];
        ((__global ulong *)value)[1] = row->times[1];
    }
}
