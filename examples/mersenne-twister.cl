// MT19937 (Matsumoto and Nishimura, 1998), with a generator of its own for each work-item.

#define STATE_WORDS 624
#define MIDDLE_WORD 397

uint temper(uint word)
{
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680u;
    word ^= (word << 15) & 0xefc60000u;
    return word ^ (word >> 18);
}

// Number i of a stream goes to numbers[i * streams + stream], so that neighbouring work-items
// write neighbouring words.
kernel void draw(global const uint *seeds, global uint *numbers, int count)
{
    size_t stream = get_global_id(0);
    size_t streams = get_global_size(0);

    uint state[STATE_WORDS];
    uint word = seeds[stream];
    for (int i = 0; i < STATE_WORDS; i++) {
        state[i] = word;
        word = 1812433253u * (word ^ (word >> 30)) + i + 1;
    }

    for (int i = 0; i < count; i++) {
        int at = i % STATE_WORDS;
        uint joined = (state[at] & 0x80000000u) | (state[(at + 1) % STATE_WORDS] & 0x7fffffffu);
        uint twisted = (joined >> 1) ^ (joined & 1 ? 0x9908b0dfu : 0);
        state[at] = state[(at + MIDDLE_WORD) % STATE_WORDS] ^ twisted;
        numbers[i * streams + stream] = temper(state[at]);
    }
}
