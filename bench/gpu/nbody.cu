// workloads/nbody.cl in CUDA.
extern "C" __global__ void nbody(const float4 *__restrict__ pos, const float4 *__restrict__ vel,
                                 float4 *__restrict__ new_pos, float4 *__restrict__ new_vel,
                                 float gravity, float softening, float dt)
{
    extern __shared__ float4 tile[];
    int gid = blockIdx.x * blockDim.x + threadIdx.x;
    int n = gridDim.x * blockDim.x;
    int tile_size = blockDim.x;

    float4 p = pos[gid];
    float3 acc = {0, 0, 0};
    for (int base = 0; base < n; base += tile_size) {
        tile[threadIdx.x] = pos[base + threadIdx.x];
        __syncthreads();

        for (int j = 0; j < tile_size; j++) {
            float4 other = tile[j];
            float3 d = {other.x - p.x, other.y - p.y, other.z - p.z};
            float inv = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            float pull = other.w * inv * inv * inv;
            acc = {acc.x + d.x * pull, acc.y + d.y * pull, acc.z + d.z * pull};
        }
        __syncthreads();
    }

    float4 v = vel[gid];
    float kick = gravity * dt;
    v = {v.x + acc.x * kick, v.y + acc.y * kick, v.z + acc.z * kick, v.w};
    new_pos[gid] = {p.x + v.x * dt, p.y + v.y * dt, p.z + v.z * dt, p.w};
    new_vel[gid] = v;
}
