// One step of heat flow on a plate whose edges keep their temperature, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void heat(__global const double *now, __global double *next, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    int at = y * width + x;
    if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
        next[at] = now[at];
        return;
    }
    double around = now[at - 1] + now[at + 1] + now[at - width] + now[at + width];
    next[at] = now[at] + 0.2 * (around - 4.0 * now[at]);
}
