// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Needs distributions.cl.

uint4 weft_philox_block(uint4 counter, uint2 key)
{
    const uint2 multipliers = (uint2)(0xcd9e8d57u, 0xd2511f53u);
#pragma unroll
    for (int pass = 0; pass < 10; pass++) {
        uint2 high = mul_hi(counter.zx, multipliers);
        uint2 low = counter.zx * multipliers;
        counter = (uint4)(high.x ^ counter.y ^ key.x, low.x, high.y ^ counter.w ^ key.y, low.y);
        key += (uint2)(0x9e3779b9u, 0xbb67ae85u);
    }
    return counter;
}

// Four words of a stream.
uint4 weft_philox_words(ulong seed, ulong stream, ulong block)
{
    uint4 counter = (uint4)((uint)block, (uint)(block >> 32), (uint)stream, (uint)(stream >> 32));
    return weft_philox_block(counter, (uint2)((uint)seed, (uint)(seed >> 32)));
}

typedef struct {
    ulong seed, stream, next_block;
    // The next `left` words, from the first component on.
    uint4 words;
    int left;
} weft_philox;

void weft_philox_open(weft_philox *generator, ulong seed, ulong stream)
{
    generator->seed = seed;
    generator->stream = stream;
    generator->next_block = 0;
    generator->words = 0;
    generator->left = 0;
}

uint weft_philox_next(weft_philox *generator)
{
    if (generator->left == 0) {
        ulong block = generator->next_block++;
        generator->words = weft_philox_words(generator->seed, generator->stream, block);
        generator->left = 4;
    }
    uint word = generator->words.x;
    generator->words = generator->words.yzwx;
    generator->left--;
    return word;
}

WEFT_DRAWS(weft_philox)
