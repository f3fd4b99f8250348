// Needs a fused stage: see fuse.ts.

kernel void store(int length, global T *out PARAMETERS)
{
    int i = get_global_id(0);
    if (i < length) out[i] = element(i ARGUMENTS);
}
