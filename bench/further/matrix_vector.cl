// y = A * x for a dense row-major matrix, one work-item for each row.
__kernel void matrix_vector(__global const float *a, __global const float *x, __global float *y,
                            int columns)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int j = 0; j < columns; j++)
        sum += a[row * columns + j] * x[j];
    y[row] = sum;
}
