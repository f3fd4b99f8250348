// Work-item queries, synchronization, and the copies that a work-group makes together.

uint __get_work_dim(void) { return __ir_work_dim(); }

size_t __query__W(uint dimension) { return __ir_W(dimension); }

size_t __get_global_linear_id(void)
{
    size_t x = __ir_global_id(0) - __ir_global_offset(0);
    size_t y = __ir_global_id(1) - __ir_global_offset(1);
    size_t z = __ir_global_id(2) - __ir_global_offset(2);
    return (z * __ir_global_size(1) + y) * __ir_global_size(0) + x;
}

size_t __get_local_linear_id(void)
{
    size_t row = __ir_local_id(2) * __ir_local_size(1) + __ir_local_id(1);
    return row * __ir_local_size(0) + __ir_local_id(0);
}

// The IR's barrier and fence order all memory, so flags ask for nothing more.
void __barrier(uint flags) { __ir_barrier(); }
void __mem_fence(uint flags) { __ir_fence(); }

// Each work-item copies its share at once, and waiting is a barrier.
void __copy_share__V__A__A2(
    __A V *target, size_t target_stride, const __A2 V *source, size_t source_stride, size_t count)
{
    size_t group_size = __ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2);
    // All work-items loop equally often, so the loop does not diverge.
    for (size_t start = 0; start < count; start += group_size) {
        size_t i = start + __get_local_linear_id();
        if (i < count)
            target[i * target_stride] = source[i * source_stride];
    }
}

// The stride is that of the side in global memory.
event_t __strided_copy__V__local__global(
    __local V *target, const __global V *source, size_t count, size_t stride, event_t event)
{
    __copy_share__V_PADDED__local__global(
        (__local V_PADDED *)target, 1, (const __global V_PADDED *)source, stride, count);
    return event;
}

event_t __strided_copy__V__global__local(
    __global V *target, const __local V *source, size_t count, size_t stride, event_t event)
{
    __copy_share__V_PADDED__global__local(
        (__global V_PADDED *)target, stride, (const __local V_PADDED *)source, 1, count);
    return event;
}

event_t __copy__V__A__A2(__A V *target, const __A2 V *source, size_t count, event_t event)
{
    return __strided_copy__V__A__A2(target, source, count, 1, event);
}

void __wait_group_events__A(int count, __A event_t *events) { __ir_barrier(); }

// A hint, which the specification lets have no effect.
void __prefetch__V(const __global V *p, size_t count) {}
