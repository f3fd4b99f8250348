// The collective functions of a work-group. Each passes two barriers. Outside those, a sub-group
// touches only its own part and reads the total, so one call can follow another at once.

// One for each sub-group: a CPU's largest work-group has 256.
__local T __group_parts__T[256];
__local T __group_total__T;

// Replaces each part by the combination of those before it. The first sub-group runs this.
void __scan_parts__W__T(void)
{
    uint count = __get_num_sub_groups(), width = __ir_sub_group_width();
    T before = __identity__W__T();
    for (uint start = 0; start < count; start += width) {
        uint i = start + __ir_sub_group_lane();
        T part = __identity__W__T();
        if (i < count)
            part = __group_parts__T[i];
        T through = __combine__W__T(before, __whole_scan_inclusive__W__T(part));
        T earlier = __shift_lanes__T(through, before);
        if (i < count)
            __group_parts__T[i] = earlier;
        before = __last_active__T(through);
    }
    if (__ir_sub_group_lane() == 0)
        __group_total__T = before;
}

// Takes the sub-group's inclusive scan. Gives the combination of the earlier sub-groups.
T __share_parts__W__T(T scanned)
{
    uint id = __ir_sub_group_id();
    T part = __last_active__T(scanned);
    // An earlier call's part may not have been read yet.
    __ir_sub_group_sync();
    __group_parts__T[id] = part;
    __ir_barrier();
    if (id == 0)
        __scan_parts__W__T();
    __ir_barrier();
    return __group_parts__T[id];
}

T __group_reduce__W__T(T x)
{
    __share_parts__W__T(__whole_scan_inclusive__W__T(x));
    return __group_total__T;
}

T __group_scan_inclusive__W__T(T x)
{
    T scanned = __whole_scan_inclusive__W__T(x);
    return __combine__W__T(__share_parts__W__T(scanned), scanned);
}

T __group_scan_exclusive__W__T(T x)
{
    T scanned = __whole_scan_inclusive__W__T(x);
    T before = __share_parts__W__T(scanned);
    return __shift_lanes__T(__combine__W__T(before, scanned), before);
}

int __work_group_all(int predicate) { return __group_reduce__and__int(predicate != 0); }
int __work_group_any(int predicate) { return __group_reduce__or__int(predicate != 0); }

T __group_broadcast3__T(T value, size_t x, size_t y, size_t z)
{
    __ir_barrier();
    if (__ir_local_id(0) == x && __ir_local_id(1) == y && __ir_local_id(2) == z)
        __group_total__T = value;
    __ir_barrier();
    return __group_total__T;
}

T __group_broadcast2__T(T value, size_t x, size_t y) { return __group_broadcast3__T(value, x, y, 0); }
T __group_broadcast1__T(T value, size_t x) { return __group_broadcast3__T(value, x, 0, 0); }
