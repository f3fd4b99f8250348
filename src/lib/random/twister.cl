// MT19937 (Matsumoto and Nishimura, 1998). Needs distributions.cl.
//
// A state is the last 624 words of the sequence, before tempering, with the oldest first.

#define WEFT_MT_WORDS 624
#define WEFT_MT_MIDDLE 397

// The word that follows a state, from the state's first two and its middle one.
uint weft_mt_successor(uint first, uint second, uint middle)
{
    uint joined = (first & 0x80000000u) | (second & 0x7fffffffu);
    return middle ^ (joined >> 1) ^ (-(joined & 1) & 0x9908b0dfu);
}

uint weft_mt_temper(uint word)
{
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c5680u;
    word ^= (word << 15) & 0xefc60000u;
    return word ^ (word >> 18);
}

typedef struct {
    // A ring, which starts at `oldest`.
    uint words[WEFT_MT_WORDS];
    int oldest;
} weft_mt;

int weft_mt_place(const weft_mt *generator, int age)
{
    int place = generator->oldest + age;
    return place < WEFT_MT_WORDS ? place : place - WEFT_MT_WORDS;
}

void weft_mt_load(weft_mt *generator, global const uint *states, size_t index)
{
    for (int i = 0; i < WEFT_MT_WORDS; i++) generator->words[i] = states[index * WEFT_MT_WORDS + i];
    generator->oldest = 0;
}

void weft_mt_save(const weft_mt *generator, global uint *states, size_t index)
{
    for (int i = 0; i < WEFT_MT_WORDS; i++) {
        states[index * WEFT_MT_WORDS + i] = generator->words[weft_mt_place(generator, i)];
    }
}

uint weft_mt_next(weft_mt *generator)
{
    uint *words = generator->words;
    int first = generator->oldest;
    int second = weft_mt_place(generator, 1);
    int middle = weft_mt_place(generator, WEFT_MT_MIDDLE);
    uint word = weft_mt_successor(words[first], words[second], words[middle]);
    words[first] = word;
    generator->oldest = second;
    return weft_mt_temper(word);
}

WEFT_DRAWS(weft_mt)
