// Repeats z = z * z + c, and colours c by how soon z escapes.
kernel void mandelbrot(float2 center, float span, int limit,
                       global uchar4 *pixels)
{
    int x = get_global_id(0), width = get_global_size(0);
    int y = get_global_id(1), height = get_global_size(1);
    float2 offset = (float2)(x - width / 2, height / 2 - y);
    float2 c = center + offset * (span / width);

    float2 z = 0;
    int n = 0;
    while (n < limit && dot(z, z) < 256) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        n++;
    }

    float3 color = 0;
    if (n < limit) {
        float time = sqrt(n + 4 - log2(log2(dot(z, z))));
        float3 phase = (float3)(1.9f, 1.4f, 0.7f);
        color = 127.5f * (1 - cos(time - phase));
    }
    pixels[y * width + x] = (uchar4)(convert_uchar3(color), 255);
}
