// Enqueuing on a device queue, which appends a record to the family's log.

queue_t __get_default_queue(void) { return (queue_t)__family()->default_queue; }

// Gives -1 for a queue that the launch does not have.
int __find_queue(queue_t queue)
{
    int found = -1;
    for (uint index = 0; index < __family()->queue_count; index++)
        found = __queue_row(index)->handle == (ulong)queue ? (int)index : found;
    return found;
}

int __enqueue_status(int status)
{
    return status == CLK_SUCCESS || __family()->tells_errors ? status : CLK_ENQUEUE_FAILURE;
}

bool __is_valid_wait_list(uint count, const __generic clk_event_t *events)
{
    if ((count == 0) != (events == 0))
        return false;
    bool is_valid = true;
    for (uint i = 0; i < count; i++)
        is_valid &= __is_valid_event(events[i]);
    return is_valid;
}

int __check_local_sizes(const __generic ulong *sizes, uint count)
{
    ulong limit = __family()->local_memory_bytes;
    ulong total = 0;
    bool has_empty = false;
    for (uint i = 0; i < count; i++) {
        has_empty |= sizes[i] == 0;
        total += min(sizes[i], limit + 1);
    }
    return has_empty ? CLK_INVALID_ARG_SIZE : total > limit ? CLK_OUT_OF_RESOURCES : CLK_SUCCESS;
}

// Takes room and an event for a command, and fills in all but its kernel, range and arguments. It
// leaves no trace if it fails. `argument_bytes` is a multiple of 8.
int __append_record(int queue, uint wait_count, const __generic clk_event_t *wait_list,
                    __generic clk_event_t *event, uint argument_bytes, __private uint *offset)
{
    long bytes = sizeof(__Record) + argument_bytes + ((ulong)wait_count + 1) / 2 * 8;
    int status = CLK_SUCCESS;
    ulong own_event = ~0ul;
    if (__ir_atomic_sub(&__queue_row(queue)->room, bytes) < bytes) {
        status = CLK_DEVICE_QUEUE_FULL;
    } else if (event) {
        own_event = __take_event(2, 0);
        status = own_event == ~0ul ? CLK_EVENT_ALLOCATION_FAILURE : CLK_SUCCESS;
    }
    if (status != CLK_SUCCESS) {
        __ir_atomic_add(&__queue_row(queue)->room, bytes);
        return status;
    }
    *offset = __family()->log_offset + __ir_atomic_add(&__family()->log_bytes, (uint)bytes);
    __global __Record *record = (__global __Record *)__in_family(*offset);
    record->bytes = bytes;
    record->queue = queue;
    record->launch = __launch_number();
    record->event = (int)own_event;
    record->wait_count = wait_count;
    record->argument_bytes = argument_bytes;
    __global uint *awaited = (__global uint *)((__global uchar *)(record + 1) + argument_bytes);
    for (uint i = 0; i < wait_count; i++) {
        awaited[i] = (uint)(ulong)wait_list[i];
        __ir_atomic_add(&__event_at(awaited[i])->references, 1);
    }
    // Only now, since this may be one of the wait list's own places.
    if (event)
        *event = (clk_event_t)own_event;
    return CLK_SUCCESS;
}

int __enqueue_marker(queue_t queue, uint wait_count, const __generic clk_event_t *wait_list,
                     __generic clk_event_t *event)
{
    int index = __find_queue(queue);
    if (index < 0)
        return __enqueue_status(CLK_INVALID_QUEUE);
    if (wait_count == 0 || !__is_valid_wait_list(wait_count, wait_list))
        return __enqueue_status(CLK_INVALID_EVENT_WAIT_LIST);
    if (!event)
        return CLK_SUCCESS;
    uint offset;
    int status = __append_record(index, wait_count, wait_list, event, 0, &offset);
    if (status == CLK_SUCCESS)
        ((__global __Record *)__in_family(offset))->kernel_index = -1;
    return __enqueue_status(status);
}

// A child starts only when its parent has ended, which satisfies all `flags`.
int __enqueue_kernel(queue_t queue, int flags, const __generic ndrange_t *range, uint wait_count,
                     const __generic clk_event_t *wait_list, __generic clk_event_t *event,
                     __constant uint *handle, const __generic void *arguments, uint argument_bytes,
                     uint local_count)
{
    const __generic ulong *words = arguments;
    uint word_count = (argument_bytes + 7) / 8;
    int index = __find_queue(queue);
    int status = index < 0                                      ? CLK_INVALID_QUEUE
                 : !__is_valid_range(range)                     ? CLK_INVALID_NDRANGE
                 : !__is_valid_wait_list(wait_count, wait_list) ? CLK_INVALID_EVENT_WAIT_LIST
                 : __check_local_sizes(words + word_count - local_count, local_count);
    uint offset;
    if (status == CLK_SUCCESS)
        status = __append_record(index, wait_count, wait_list, event, 8 * word_count, &offset);
    if (status != CLK_SUCCESS)
        return __enqueue_status(status);

    __global __Record *record = (__global __Record *)__in_family(offset);
    record->kernel_index = *handle;
    record->work_dim = range->workDimension;
    for (uint d = 0; d < 3; d++) {
        record->global_offset[d] = range->globalWorkOffset[d];
        record->global_size[d] = range->globalWorkSize[d];
        record->local_size[d] = range->localWorkSize[d];
    }
    for (uint i = 0; i < word_count; i++)
        ((__global ulong *)(record + 1))[i] = words[i];
    return CLK_SUCCESS;
}
