// One pass of a radix sort. Each work-item takes one run of neighbouring keys, in their order.
//
// Needs the types KEY and VALUE, HAS_VALUES, DIGITS, and RANK(key): an unsigned integer that
// orders as the keys should. `flip` is DIGITS - 1 to reverse the order, and otherwise 0.

int digit_of(KEY key, int shift, int flip)
{
    return ((int)(RANK(key) >> shift) & (DIGITS - 1)) ^ flip;
}

// Asking for the group keeps a group of one from being run in the lanes of a vector.
int run_index(void)
{
    return get_group_id(0) * GROUP + get_local_id(0);
}

// A scan of `counts` gives the place of each run's first key with each digit.
kernel void count_digits(int length, int runs, int run_length, int shift, int flip,
                         global const KEY *keys, global int *counts)
{
    int run = run_index();
    if (run >= runs) return;
    int first = run * run_length;
    int end = first + min(run_length, length - first);

    int own[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++) own[digit] = 0;
    for (int i = first; i < end; i++) own[digit_of(keys[i], shift, flip)]++;
    for (int digit = 0; digit < DIGITS; digit++) counts[digit * runs + run] = own[digit];
}

kernel void distribute(int length, int runs, int run_length, int shift, int flip,
                       global const KEY *keys, global const int *starts, global KEY *keys_out,
                       global const VALUE *values, global VALUE *values_out)
{
    int run = run_index();
    if (run >= runs) return;
    int first = run * run_length;
    int end = first + min(run_length, length - first);

    int places[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++) places[digit] = starts[digit * runs + run];
    for (int i = first; i < end; i++) {
        KEY key = keys[i];
        int place = places[digit_of(key, shift, flip)]++;
        keys_out[place] = key;
        if (HAS_VALUES) values_out[place] = values[i];
    }
}
