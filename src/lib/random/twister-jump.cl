// Needs twister.cl, and SEQUENCE_WORDS: the length of each untempered sequence.

// The state that lies a jump ahead is the sum of the states at the terms of the jump's polynomial
// (Haramoto, Matsumoto, Nishimura, Panneton and L'Ecuyer, 2008). GROUP divides 624.
kernel void jump(global const uint *sequences, global const int *terms, int term_count,
                 global uint *states, int first_state)
{
    int index = get_group_id(0) / (WEFT_MT_WORDS / GROUP);
    int word = get_group_id(0) % (WEFT_MT_WORDS / GROUP) * GROUP + get_local_id(0);
    global const uint *sequence = sequences + index * SEQUENCE_WORDS + word;
    uint sum = 0;
    for (int term = 0; term < term_count; term++) sum ^= sequence[terms[term]];
    states[(size_t)(first_state + index) * WEFT_MT_WORDS + word] = sum;
}
