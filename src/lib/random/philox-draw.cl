// Needs philox.cl and a distribution: see distributions.ts.

#define VALUES_PER_ITEM (4 / WORDS)

// The draw starts at word `skipped` of block `first_block`. Each work-item uses four words.
kernel void draw(int length, global VALUE *out, ulong seed, ulong stream, ulong first_block,
                 int skipped)
{
    int item = get_global_id(0);
    uint4 own = weft_philox_words(seed, stream, first_block + item);
    if (skipped > 0) {
        uint4 next = weft_philox_words(seed, stream, first_block + item + 1);
        if (skipped == 1) own = (uint4)(own.yzw, next.x);
        else if (skipped == 2) own = (uint4)(own.zw, next.xy);
        else own = (uint4)(own.w, next.xyz);
    }

    uint words[4] = {own.x, own.y, own.z, own.w};
    VALUE values[VALUES_PER_ITEM];
#pragma unroll
    for (int k = 0; k < VALUES_PER_ITEM; k++) values[k] = value_of(words + k * WORDS);

    int first = item * VALUES_PER_ITEM;
    bool is_whole_group = (get_group_id(0) + 1) * GROUP * VALUES_PER_ITEM <= length;
    if (is_whole_group) {
        for (int k = 0; k < VALUES_PER_ITEM; k++) out[first + k] = values[k];
    } else {
        for (int k = 0; k < VALUES_PER_ITEM; k++) {
            if (first + k < length) out[first + k] = values[k];
        }
    }
}
