// The pull of a unit mass. The 0.01f softens close encounters.
float2 gravity(float2 way)
{
    float near = rsqrt(dot(way, way) + 0.01f);
    return way * (near * near * near);
}

// A star is a float4: its position in .xy, its velocity in .zw.
kernel void orbit(global const float4 *stars, float dt,
                  global float4 *next)
{
    int me = get_global_id(0), count = get_global_size(0);
    float4 star = stars[me];

    float2 pull = gravity(-star.xy); // A core of mass 1.
    for (int other = 0; other < count; other++)
        pull += gravity(stars[other].xy - star.xy) * (0.1f / count);

    star.zw += pull * dt;
    star.xy += star.zw * dt;
    next[me] = star;
}

// The formula that fills `stars`: two straight arms, in orbit.
float4 galaxy(int i, float along, float aside)
{
    float r = 0.1f + 0.85f * along;
    float angle = M_PI_F * (i % 2) + 1.2f * aside * aside;
    float2 out = (float2)(cos(angle), sin(angle));
    float speed = r * pow(r * r + 0.01f, -0.75f) * (1 + 0.05f * r);
    return (float4)(r * out, speed * (float2)(-out.y, out.x));
}
