// One step of Floyd and Warshall's algorithm: paths may now pass through vertex k.
__kernel void relax(__global uint *distance, uint n, uint k)
{
    uint to = get_global_id(0);
    uint from = get_global_id(1);
    uint through = distance[from * n + k] + distance[k * n + to];
    if (through < distance[from * n + to])
        distance[from * n + to] = through;
}
