// workloads/sgemm_tiled.cl in CUDA.
extern "C" __global__ void sgemm(int n, int k, float alpha, const float *__restrict__ a,
                                 const float *__restrict__ b, float beta, float *__restrict__ c)
{
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int col = blockIdx.x * blockDim.x + tx, row = blockIdx.y * blockDim.y + ty;

    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        a_tile[ty][tx] = a[row * k + base + tx];
        b_tile[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();

        for (int i = 0; i < TILE; i++)
            sum += a_tile[ty][i] * b_tile[i][tx];
        __syncthreads();
    }
    c[row * n + col] = alpha * sum + beta * c[row * n + col];
}
