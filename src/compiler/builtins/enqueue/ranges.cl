// The ranges of child kernels, and what a kernel can ask about a block. A local size of 0 is not given.

ndrange_t __ndrange(uint dimensions, const __generic size_t *offset, const __generic size_t *size,
                    const __generic size_t *group)
{
    ndrange_t range;
    range.workDimension = dimensions;
    for (uint d = 0; d < 3; d++) {
        range.globalWorkOffset[d] = offset && d < dimensions ? offset[d] : 0;
        range.globalWorkSize[d] = d < dimensions ? size[d] : 1;
        range.localWorkSize[d] = group && d < dimensions ? group[d] : 0;
    }
    return range;
}

ndrange_t __ndrange_1D_of_size(size_t size) { return __ndrange(1, 0, &size, 0); }
ndrange_t __ndrange_1D_in_groups(size_t size, size_t group) { return __ndrange(1, 0, &size, &group); }

ndrange_t __ndrange_1D_with_offset(size_t offset, size_t size, size_t group)
{
    return __ndrange(1, &offset, &size, &group);
}

ndrange_t __ndrange_of_size__W(const __generic size_t *size) { return __ndrange(W, 0, size, 0); }

ndrange_t __ndrange_in_groups__W(const __generic size_t *size, const __generic size_t *group)
{
    return __ndrange(W, 0, size, group);
}

ndrange_t __ndrange_with_offset__W(const __generic size_t *offset, const __generic size_t *size,
                                   const __generic size_t *group)
{
    return __ndrange(W, offset, size, group);
}

// Ids pass through the runtime as doubles, so they stay below 2^53.
bool __is_valid_range(const __generic ndrange_t *range)
{
    ulong limit = 1ul << 53;
    ulong max_group_size = __family()->max_group_size;
    bool has_groups = range->localWorkSize[0] != 0;
    bool is_valid = range->workDimension - 1 < 3;
    double items = 1;
    ulong group_items = 1;
    for (uint d = 0; d < 3; d++) {
        bool is_used = d < range->workDimension;
        ulong offset = is_used ? range->globalWorkOffset[d] : 0;
        ulong size = is_used ? range->globalWorkSize[d] : 1;
        ulong group = is_used && has_groups ? range->localWorkSize[d] : 1;
        is_valid &= (offset | size | (offset + size)) < limit;
        is_valid &= group - 1 < max_group_size;
        if (__family()->needs_uniform_groups)
            is_valid &= size % group == 0;
        items *= size;
        group_items *= group;
    }
    return is_valid & (items < limit) & (group_items <= max_group_size);
}

uint __block_work_group_size(void) { return __family()->max_group_size; }
uint __block_preferred_multiple(void) { return __family()->preferred_multiple; }

// A range without a local size gets the largest groups that divide it, as in the runtime's `records.ts`.
uint __items_in_group(const __generic ndrange_t *range)
{
    uint items = 1;
    for (uint d = 0; d < min(range->workDimension, 3u); d++) {
        ulong size = range->localWorkSize[d];
        if (range->localWorkSize[0] == 0) {
            size = clamp(range->globalWorkSize[d], 1ul, (ulong)(__family()->chosen_group_size / items));
            while (range->globalWorkSize[d] % size != 0)
                size--;
        }
        items *= size;
    }
    return items;
}

uint __block_max_sub_group_size(const __generic ndrange_t *range) { return __family()->sub_group_size; }

uint __block_sub_group_count(const __generic ndrange_t *range)
{
    uint size = __family()->sub_group_size;
    return (__items_in_group(range) + size - 1) / size;
}
