// Gravity between all pairs of bodies, advanced by leapfrog steps: drift, kick, drift.

typedef struct {
    float3 position;
    float3 velocity;
    float mass;
    uchar galaxy;
} Body;

typedef struct {
    float timeStep;
    // Added to every distance in quadrature, so that a close pass stays finite.
    float softening;
} Physics;

// Half a step at the present velocity.
kernel void drift(global Body *bodies, Physics physics) {
    global Body *body = &bodies[get_global_id(0)];
    body->position += 0.5f * physics.timeStep * body->velocity;
}

// A whole step of acceleration. It reads others' positions and writes only its own velocity.
kernel void kick(global Body *bodies, int count, Physics physics) {
    global Body *body = &bodies[get_global_id(0)];
    float3 position = body->position;
    float3 acceleration = 0.0f;
    for (int other = 0; other < count; other++) {
        float3 apart = bodies[other].position - position;
        float inverse = rsqrt(dot(apart, apart) + physics.softening * physics.softening);
        acceleration += bodies[other].mass * inverse * inverse * inverse * apart;
    }
    body->velocity += physics.timeStep * acceleration;
}
