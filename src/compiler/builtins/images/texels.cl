// Loads and stores texels, and converts between their channels and colors.
//
// A position is x, y, and the slice or array layer. "Channels" are in the order of memory, and a
// "color" is red, green, blue, alpha. Every branch on the format is the same for all work-items.

// The layout of image-layout.ts.
typedef struct {
    __global uchar *data;
    ulong row_pitch;
    ulong slice_pitch;
    int order;
    int type;
    int width;
    int height;
    int depth;
    int array_size;
} __image_descriptor;

typedef __constant __image_descriptor *__image;

// The base-two logarithms of the bytes in a channel (x) and in a texel (y).
int2 __size_shifts(__image image)
{
    int type = image->type;
    int order = image->order;
    int is_byte = (type == CLK_UNORM_INT8) | (type == CLK_SNORM_INT8) | (type == CLK_SIGNED_INT8)
        | (type == CLK_UNSIGNED_INT8);
    int is_word = (type == CLK_FLOAT) | (type == CLK_SIGNED_INT32) | (type == CLK_UNSIGNED_INT32);
    int has_four = (order == CLK_RGBA) | (order == CLK_BGRA) | (order == CLK_ARGB);
    int channel = 1 - is_byte + is_word;
    return (int2)(channel, channel + 2 * has_four + (order == CLK_RG));
}

int __is_inside(__image image, int3 at)
{
    return ((uint)at.x < (uint)image->width) & ((uint)at.y < (uint)image->height)
        & ((uint)at.z < (uint)(image->depth * image->array_size));
}

__global uchar *__slice_of(__image image, int3 at) { return image->data + at.z * image->slice_pitch; }

// Texels within a slice are counted in 32 bits, so that one instruction gathers a whole vector.
int __index_in_slice(__image image, int2 shifts, int3 at)
{
    return at.y * (int)(image->row_pitch >> shifts.y) + at.x;
}

// Each channel's bits. Where the texel is not present they are zeros, which is the border color.
uint4 __load_channels(__image image, int2 shifts, int3 at, int present)
{
    __global uchar *slice = __slice_of(image, at);
    int index = __index_in_slice(image, shifts, at);
    uint4 words = 0;
    if (present) {
        if (shifts.y == 2)
            words.x = ((__global uint *)slice)[index];
        else if (shifts.y == 0)
            words.x = slice[index];
        else if (shifts.y == 1)
            words.x = ((__global ushort *)slice)[index];
        else if (shifts.y == 3)
            words.xy = ((__global uint2 *)slice)[index];
        else
            words = ((__global uint4 *)slice)[index];
    }
    if (shifts.x == 0)
        return (uint4)(words.x & 0xff, words.x >> 8 & 0xff, words.x >> 16 & 0xff, words.x >> 24);
    if (shifts.x == 1)
        return (uint4)(words.x & 0xffff, words.x >> 16, words.y & 0xffff, words.y >> 16);
    return words;
}

// Each channel must fit its size. A position outside the image stores nothing.
void __store_channels(__image image, int2 shifts, int3 at, uint4 channels)
{
    uint4 words = channels;
    if (shifts.x == 0)
        words.x = channels.x | channels.y << 8 | channels.z << 16 | channels.w << 24;
    else if (shifts.x == 1)
        words.xy = channels.even | channels.odd << 16;

    __global uchar *slice = __slice_of(image, at);
    int index = __index_in_slice(image, shifts, at);
    if (!__is_inside(image, at))
        return;
    if (shifts.y == 2)
        ((__global uint *)slice)[index] = words.x;
    else if (shifts.y == 0)
        slice[index] = words.x;
    else if (shifts.y == 1)
        ((__global ushort *)slice)[index] = words.x;
    else if (shifts.y == 3)
        ((__global uint2 *)slice)[index] = words.xy;
    else
        ((__global uint4 *)slice)[index] = words;
}

// The channels that the image lacks must be zero.
V __color_of__V(__image image, V channels)
{
    int order = image->order;
    if (order == CLK_RGBA)
        return channels;
    if (order == CLK_BGRA)
        return channels.zyxw;
    if (order == CLK_ARGB)
        return channels.yzwx;
    if (order == CLK_A)
        return (V)(0, 0, 0, channels.x);
    if (order == CLK_INTENSITY)
        return channels.xxxx;
    return (V)(order == CLK_LUMINANCE ? channels.xxx : channels.xyz, 1);
}

V __channels_of__V(__image image, V color)
{
    int order = image->order;
    if (order == CLK_BGRA)
        return color.zyxw;
    if ((order == CLK_ARGB) | (order == CLK_A))
        return color.wxyz;
    return color;
}

uint __channel_mask(int2 shifts) { return UINT_MAX >> (32 - (8 << shifts.x)); }

int4 __extend_sign(uint4 channels, int2 shifts)
{
    int unused = 32 - (8 << shifts.x);
    return as_int4(channels << unused) >> unused;
}

int __is_unorm(__image image)
{
    return (image->type == CLK_UNORM_INT8) | (image->type == CLK_UNORM_INT16);
}

int __is_normalized(__image image)
{
    return (image->type != CLK_FLOAT) & (image->type != CLK_HALF_FLOAT);
}

// The integer that stands for 1.0 in a normalized channel.
int __full_scale(__image image, int2 shifts) { return __channel_mask(shifts) >> !__is_unorm(image); }

// Normalized channels are left unscaled, so that a filter scales only its result.
float4 __unscaled_channels(__image image, int2 shifts, uint4 bits)
{
    if (image->type == CLK_FLOAT)
        return as_float4(bits);
    float4 result;
    if (image->type == CLK_HALF_FLOAT) {
        EACH(float4) result.sK = as_half((ushort)bits.sK);
        return result;
    }
    int4 values = as_int4(bits);
    if (!__is_unorm(image)) {
        values = __extend_sign(bits, shifts);
        int least = -__full_scale(image, shifts);
        EACH(int4) values.sK = __ir_smax(values.sK, least);
    }
    EACH(float4) result.sK = values.sK;
    return result;
}

// For each of the four scales, the rounded reciprocal still takes the full scale to exactly 1.0.
float4 __scaled_color(__image image, int2 shifts, float4 channels)
{
    if (__is_normalized(image))
        channels *= 1.0f / __full_scale(image, shifts);
    return __color_of__float4(image, channels);
}

// A texel's bits to a color, for each kind of read_image.

float4 __decode__float4(__image image, int2 shifts, uint4 bits)
{
    return __scaled_color(image, shifts, __unscaled_channels(image, shifts, bits));
}

int4 __decode__int4(__image image, int2 shifts, uint4 bits)
{
    return __color_of__int4(image, __extend_sign(bits, shifts));
}

uint4 __decode__uint4(__image image, int2 shifts, uint4 bits)
{
    return __color_of__uint4(image, bits);
}

// Channels to their bits, for each kind of write_image.

uint __normalized_bits(__image image, int2 shifts, float channel)
{
    float full = __full_scale(image, shifts);
    float value = channel * full;
    if (__is_unorm(image))
        value = __ir_select(value > 0, value, 0.0f);
    else
        value = __ir_select(value == value, __max__float(value, -full - 1), 0.0f);
    return (int)__ir_rint(__ir_select(value < full, value, full));
}

uint4 __encode__float4(__image image, int2 shifts, float4 channels)
{
    uint4 bits = as_uint4(channels);
    if (image->type == CLK_HALF_FLOAT) {
        EACH(uint4) bits.sK = __to_half__rte__float(channels.sK);
    } else if (image->type != CLK_FLOAT) {
        EACH(uint4) bits.sK = __normalized_bits(image, shifts, channels.sK);
        if (!__is_unorm(image))
            bits &= __channel_mask(shifts);
    }
    return bits;
}

uint4 __encode__int4(__image image, int2 shifts, int4 channels)
{
    uint mask = __channel_mask(shifts);
    int largest = mask >> 1;
    EACH(int4) channels.sK = __clamp__int(channels.sK, ~largest, largest);
    return as_uint4(channels) & mask;
}

uint4 __encode__uint4(__image image, int2 shifts, uint4 channels)
{
    uint mask = __channel_mask(shifts);
    EACH(uint4) channels.sK = __ir_umin(channels.sK, mask);
    return channels;
}
