// Draws the Mandelbrot set by the method of Mariani and Silver. Its bands of equal dwell enclose one
// another, so a tile whose whole border has one dwell can be filled with it. Other tiles are split.

#define GROUP 64
#define SPLIT 4
#define SMALLEST_SIDE 16

typedef struct {
    float left, top, step;
    int side, limit;
} View;

int dwell_at(View view, int x, int y)
{
    float2 c = (float2)(view.left + view.step * x, view.top - view.step * y);
    float2 z = c;
    int dwell = 0;
    for (; dwell < view.limit && z.x * z.x + z.y * z.y < 4; dwell++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    return dwell;
}

global int *own_pixel(global int *dwells, View view)
{
    return dwells + get_global_id(1) * view.side + get_global_id(0);
}

kernel void plain(global int *dwells, View view)
{
    *own_pixel(dwells, view) = dwell_at(view, get_global_id(0), get_global_id(1));
}

// The dwell that the whole border has, or -1. The work-group computes it together.
int border_dwell(View view, int left, int top, int side)
{
    int lowest = INT_MAX, highest = 0;
    for (int i = get_local_id(0); i < 4 * side; i += GROUP) {
        // Neighbouring work-items take neighbouring pixels, which need about as many steps.
        int edge = i / side, along = i % side, across = edge & 1 ? side - 1 : 0;
        int2 at = edge & 2 ? (int2)(along, across) : (int2)(across, along);
        int dwell = dwell_at(view, left + at.x, top + at.y);
        lowest = min(lowest, dwell);
        highest = max(highest, dwell);
    }
    lowest = work_group_reduce_min(lowest);
    return lowest == work_group_reduce_max(highest) ? lowest : -1;
}

// Each work-group takes one tile, and enqueues what is left to do there. `tally` counts the tiles
// that were filled, split and computed, and the commands that the queue refused.
void refine(global int *dwells, global int *tally, View view, int2 corner, int side)
{
    corner += side * (int2)(get_group_id(0), get_group_id(1));
    int dwell = border_dwell(view, corner.x, corner.y, side);
    if (get_local_id(0) != 0)
        return;

    queue_t queue = get_default_queue();
    ndrange_t pixels = ndrange_2D((size_t[]){corner.x, corner.y}, (size_t[]){side, side},
                                  (size_t[]){SMALLEST_SIDE, SMALLEST_SIDE});
    ndrange_t parts = ndrange_2D((size_t[]){SPLIT * GROUP, SPLIT}, (size_t[]){GROUP, 1});
    int status;
    if (dwell >= 0) {
        atomic_inc(&tally[0]);
        status = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, pixels,
                                ^{ *own_pixel(dwells, view) = dwell; });
    } else if (side >= SPLIT * SMALLEST_SIDE) {
        atomic_inc(&tally[1]);
        status = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, parts,
                                ^{ refine(dwells, tally, view, corner, side / SPLIT); });
    } else {
        atomic_inc(&tally[2]);
        status = enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, pixels, ^{ plain(dwells, view); });
    }
    if (status != CLK_SUCCESS)
        atomic_inc(&tally[3]);
}

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void adaptive(global int *dwells, global int *tally, View view)
{
    refine(dwells, tally, view, (int2)(0), view.side / get_num_groups(0));
}
