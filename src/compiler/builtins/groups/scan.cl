// Scans and reductions across a sub-group, in steps that each double the lanes that a value covers.
// W names the operation. The steps are written out, since quick code has few loops unrolled.

I __combine__add__I(I a, I b) { return __ir_add(a, b); }
I __combine__mul__I(I a, I b) { return __ir_mul(a, b); }
I __combine__min__I(I a, I b) { return min(a, b); }
I __combine__max__I(I a, I b) { return max(a, b); }
I __combine__and__I(I a, I b) { return __ir_and(a, b); }
I __combine__or__I(I a, I b) { return __ir_or(a, b); }
I __combine__xor__I(I a, I b) { return __ir_xor(a, b); }
T __combine__add__T(T a, T b) { return a + b; }
T __combine__mul__T(T a, T b) { return a * b; }
T __combine__min__T(T a, T b) { return fmin(a, b); }
T __combine__max__T(T a, T b) { return fmax(a, b); }

I __identity__min__I(void) { return I_MAX; }
I __identity__max__I(void) { return I_MIN; }
I __identity__and__I(void) { return -1; }
T __identity__min__T(void) { return INFINITY; }
T __identity__max__T(void) { return -INFINITY; }
T __identity__mul__T(void) { return 1; }
T __identity__W__T(void) { return 0; }

// For the whole sub-group. A lane reads only those below it, so the last sub-group may be short.

T __scan_step__W__T(T x, uint distance)
{
    if (distance >= __ir_sub_group_width())
        return x;
    uint lane = __ir_sub_group_lane();
    T below = __ir_sub_group_shuffle(x, lane - distance);
    return __ir_select(lane < distance, x, __combine__W__T(below, x));
}

T __whole_scan_inclusive__W__T(T x)
{
    x = __scan_step__W__T(x, 1);
    x = __scan_step__W__T(x, 2);
    x = __scan_step__W__T(x, 4);
    x = __scan_step__W__T(x, 8);
    return __scan_step__W__T(x, 16);
}

// What the lane below has, and `first` in lane 0.
T __shift_lanes__T(T x, T first)
{
    uint lane = __ir_sub_group_lane();
    return __ir_select(lane == 0, first, __ir_sub_group_shuffle(x, lane - 1));
}

T __whole_scan_exclusive__W__T(T x)
{
    return __shift_lanes__T(__whole_scan_inclusive__W__T(x), __identity__W__T());
}

T __last_active__T(T x) { return __ir_sub_group_broadcast(x, __highest_lane(__lanes__active())); }
T __whole_reduce__W__T(T x) { return __last_active__T(__whole_scan_inclusive__W__T(x)); }

// For any set of lanes. `from` is the member at the step's distance below, or negative. It is
// doubled by asking that member for its own.

T __member_step__W__T(T x, int *from, uint distance, uint span)
{
    if (distance >= min(span, __ir_sub_group_width()))
        return x;
    int source = *from;
    T below = __ir_sub_group_shuffle(x, source);
    *from = __ir_select(source < 0, source, __ir_sub_group_shuffle(source, source));
    return __ir_select(source < 0, x, __combine__W__T(below, x));
}

// There are at most `span` members.
T __scan_members__W__T(T x, uint members, uint span)
{
    int from = __highest_lane(members & __lanes__lt());
    x = __member_step__W__T(x, &from, 1, span);
    x = __member_step__W__T(x, &from, 2, span);
    x = __member_step__W__T(x, &from, 4, span);
    x = __member_step__W__T(x, &from, 8, span);
    return __member_step__W__T(x, &from, 16, span);
}

// Both ways combine the values in the same order.
T __active_scan_inclusive__W__T(T x)
{
    uint active = __lanes__active();
    bool hasGaps = active & (active + 1);
    if (hasGaps)
        return __scan_members__W__T(x, active, 32);
    return __whole_scan_inclusive__W__T(x);
}

T __active_scan_exclusive__W__T(T x)
{
    int from = __highest_lane(__lanes__active() & __lanes__lt());
    T below = __ir_sub_group_shuffle(__active_scan_inclusive__W__T(x), from);
    return __ir_select(from < 0, __identity__W__T(), below);
}

T __active_reduce__W__T(T x) { return __last_active__T(__active_scan_inclusive__W__T(x)); }

T __cluster_reduce__W__T(T x, uint size)
{
    uint members = __lanes__active() & __cluster_lanes(size);
    return __ir_sub_group_shuffle(__scan_members__W__T(x, members, size), __highest_lane(members));
}
