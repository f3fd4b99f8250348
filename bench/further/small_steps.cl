// A chain of masses and springs, so small that launching is most of the work.
__kernel void accelerate(__global const float *position, __global float *velocity, float dt, int n)
{
    int i = get_global_id(0);
    if (i > 0 && i < n - 1)
        velocity[i] += dt * (position[i - 1] - 2.0f * position[i] + position[i + 1]);
}

__kernel void move(__global float *position, __global const float *velocity, float dt)
{
    int i = get_global_id(0);
    position[i] += dt * velocity[i];
}
