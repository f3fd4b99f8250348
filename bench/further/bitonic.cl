// Each work-group sorts its keys in local memory with a bitonic network.
__kernel void bitonic(__global const uint *in, __global uint *out, __local uint *keys)
{
    uint lid = get_local_id(0);
    uint size = get_local_size(0);
    keys[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint run = 2; run <= size; run <<= 1) {
        for (uint distance = run >> 1; distance > 0; distance >>= 1) {
            uint partner = lid ^ distance;
            if (partner > lid) {
                uint mine = keys[lid], other = keys[partner];
                if ((mine > other) == ((lid & run) == 0)) {
                    keys[lid] = other;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[lid];
}
