#define WORDS 624

// Number n of MT19937. Call it with n = 0, 1, 2 and so on.
uint draw(uint *state, int n)
{
    int at = n % WORDS;
    uint y = state[at] & 0x80000000;
    y |= state[(at + 1) % WORDS] & 0x7fffffff;
    y = state[(at + 397) % WORDS] ^ (y >> 1) ^ (y & 1) * 0x9908b0df;
    state[at] = y;

    y ^= y >> 11;
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return y ^ (y >> 18);
}

kernel void roll(uint seed, int dice, int throws,
                 global uint *histogram, int bins)
{
    uint state[WORDS];
    uint word = state[0] = seed + get_global_id(0);
    for (int i = 1; i < WORDS; i++)
        word = state[i] = 1812433253 * (word ^ (word >> 30)) + i;

    for (int t = 0; t < throws; t++) {
        int total = 0;
        for (int die = 0; die < dice; die++)
            total += 1 + mul_hi(draw(state, t * dice + die), 6u);
        if (total < bins)
            atomic_inc(&histogram[total]);
    }
}
