// Breadth-first search from vertex 0 of a graph in compressed rows, one launch for each level.
__kernel void start(__global int *level)
{
    int vertex = get_global_id(0);
    level[vertex] = vertex == 0 ? 0 : -1;
}

__kernel void expand(__global const int *edge_start, __global const int *edges, __global int *level,
                     int current)
{
    int vertex = get_global_id(0);
    if (level[vertex] != current)
        return;
    for (int e = edge_start[vertex]; e < edge_start[vertex + 1]; e++) {
        int neighbour = edges[e];
        if (level[neighbour] < 0)
            level[neighbour] = current + 1;
    }
}
