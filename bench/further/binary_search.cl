// For each key, the first place in a sorted array whose value is not less.
__kernel void binary_search(__global const int *sorted, int n, __global const int *keys,
                            __global int *places)
{
    int id = get_global_id(0);
    int key = keys[id];
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[id] = low;
}
