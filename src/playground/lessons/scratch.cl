kernel void hello(global int *out)
{
    int i = get_global_id(0);
    out[i] = i * i;
    if (i < 4)
        printf("Hello from work-item %d\n", i);
}
