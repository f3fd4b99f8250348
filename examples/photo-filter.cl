// The bilateral filter (Tomasi and Manduchi, 1998): a blur in which a neighbour counts less the
// more its colour differs, so that nothing is mixed across an edge.

#define RADIUS 5
#define SPATIAL_SIGMA 3.0f

kernel void bilateral(global const uchar4 *in, global uchar4 *out, int width, int height,
                      float color_sigma)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    float4 own = convert_float4(in[y * width + x]);

    float3 sum = 0;
    float weights = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        int row = clamp(y + dy, 0, height - 1) * width;
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            float4 other = convert_float4(in[row + clamp(x + dx, 0, width - 1)]);
            float3 difference = other.xyz - own.xyz;
            float apart = (dx * dx + dy * dy) / (SPATIAL_SIGMA * SPATIAL_SIGMA);
            float unlike = dot(difference, difference) / (color_sigma * color_sigma);
            // The hidden colour of a transparent pixel must not seep out.
            float weight = other.w * native_exp(-0.5f * (apart + unlike));
            sum += weight * other.xyz;
            weights += weight;
        }
    }
    float4 result = own.w > 0 ? (float4)(sum / weights, own.w) : own;
    out[y * width + x] = convert_uchar4_sat_rte(result);
}
