// Needs twister.cl and a distribution: see distributions.ts. With UNTEMPERED, the output is the
// sequence itself, which starts with the state's own words.

// A word needs none of the 226 before it, so a third of a state can be made at once.
#define THIRD (WEFT_MT_WORDS / 3)
#define VALUES_PER_ROUND (WEFT_MT_WORDS / WORDS)
#define FOR_EACH_INDEX(i, count) \
    for (int base = 0, i = get_local_id(0); base < (count); base += GROUP, i += GROUP) \
        if ((count) % GROUP == 0 || i < (count))

VALUE value_at(local const uint *sequence, int index)
{
    uint words[WORDS];
    for (int k = 0; k < WORDS; k++) {
        int place = index * WORDS + k;
        words[k] = UNTEMPERED ? sequence[place] : weft_mt_temper(sequence[WEFT_MT_WORDS + place]);
    }
    return value_of(words);
}

// Group g makes segment g of the output from state `first_state + g`. The last group writes the
// state that it ends in, unless `end_state` is null.
kernel void draw(int length, global VALUE *out, int segment_length, global const uint *states,
                 int first_state, global uint *end_state)
{
    // A state, and then the words that follow it.
    local uint sequence[2 * WEFT_MT_WORDS];
    int segment = get_group_id(0);
    int next = segment * segment_length;
    int end = next + min(segment_length, length - next);

    states += (size_t)(first_state + segment) * WEFT_MT_WORDS;
    FOR_EACH_INDEX(i, WEFT_MT_WORDS) sequence[i] = states[i];
    for (;; next += VALUES_PER_ROUND) {
        for (local uint *from = sequence; from < sequence + WEFT_MT_WORDS; from += THIRD) {
            barrier(CLK_LOCAL_MEM_FENCE);
            FOR_EACH_INDEX(i, THIRD) {
                uint word = weft_mt_successor(from[i], from[i + 1], from[i + WEFT_MT_MIDDLE]);
                from[i + WEFT_MT_WORDS] = word;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (end - next <= VALUES_PER_ROUND) break;
        FOR_EACH_INDEX(i, VALUES_PER_ROUND) out[next + i] = value_at(sequence, i);
        FOR_EACH_INDEX(i, WEFT_MT_WORDS) sequence[i] = sequence[i + WEFT_MT_WORDS];
    }

    int left = end - next;
    for (int i = get_local_id(0); i < left; i += GROUP) out[next + i] = value_at(sequence, i);
    if (end_state && end == length) {
        FOR_EACH_INDEX(i, WEFT_MT_WORDS) end_state[i] = sequence[left * WORDS + i];
    }
}
