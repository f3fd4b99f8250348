// Sobel's filter: how fast does the colour change here?
kernel void edges(read_only image2d_t photo, sampler_t sampler,
                  float gain, write_only image2d_t result)
{
    int2 here = (int2)(get_global_id(0), get_global_id(1));

    float4 across = 0, down = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            int2 near = here + (int2)(dx, dy);
            float4 color = read_imagef(photo, sampler, near);
            across += color * (dx * (dy == 0 ? 2 : 1));
            down += color * (dy * (dx == 0 ? 2 : 1));
        }
    }

    float4 edge = gain * sqrt(across * across + down * down);
    write_imagef(result, here, (float4)(edge.xyz, 1));
}
