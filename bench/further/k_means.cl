// Assigns each point to its nearest centre. Points are stored one feature after another.
__kernel void assign(__global const float *features, __global const float *centres,
                     __global int *membership, int points, int clusters, int dimensions)
{
    int point = get_global_id(0);
    if (point >= points)
        return;

    int best = 0;
    float least = FLT_MAX;
    for (int c = 0; c < clusters; c++) {
        float distance = 0.0f;
        for (int d = 0; d < dimensions; d++) {
            float difference = features[d * points + point] - centres[c * dimensions + d];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    membership[point] = best;
}
