// Spheres under one light, with shadows and up to three reflections.
typedef struct {
    float3 origin, direction;
} Ray;

float3 centre(float4 sphere) { return sphere.xyz * 8.0f + (float3)(-4.0f, -4.0f, 6.0f); }

// The nearest sphere that the ray meets, or -1.
int trace(Ray ray, __constant float4 *spheres, int count, float *nearest)
{
    int hit = -1;
    *nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        float3 offset = centre(spheres[i]) - ray.origin;
        float radius = 0.3f + spheres[i].w;
        float along = dot(offset, ray.direction);
        float inside = along * along - dot(offset, offset) + radius * radius;
        if (inside > 0.0f) {
            float t = along - sqrt(inside);
            if (t > 0.01f && t < *nearest) {
                *nearest = t;
                hit = i;
            }
        }
    }
    return hit;
}

__kernel void ray_trace(__constant float4 *spheres, int count, __global float *picture)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0);
    float3 light = normalize((float3)(0.5f, 1.0f, -0.7f));
    float3 towards = (float3)(x - width / 2, y - (int)get_global_size(1) / 2, width);
    Ray ray = {(float3)(0.0f), normalize(towards)};

    float brightness = 0.0f, share = 1.0f;
    for (int bounce = 0; bounce < 4; bounce++) {
        float t;
        int hit = trace(ray, spheres, count, &t);
        if (hit < 0)
            break;
        float3 point = ray.origin + t * ray.direction;
        float3 normal = normalize(point - centre(spheres[hit]));
        Ray shadow = {point, light};
        if (trace(shadow, spheres, count, &t) < 0)
            brightness += share * fmax(dot(normal, light), 0.0f);
        ray.origin = point;
        ray.direction -= 2.0f * dot(ray.direction, normal) * normal;
        share *= 0.5f;
    }
    picture[y * width + x] = brightness;
}
