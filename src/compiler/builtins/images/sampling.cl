// The specification's "Addressing and Filter Modes". W is the count of axes that the sampler acts
// on. Where it is less than three, z is an array layer.

uint __addressing(uint sampler)
{
    return sampler & ~(CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | CLK_FILTER_LINEAR);
}

float __unnormalize(uint sampler, float s, int size)
{
    if (__addressing(sampler) == CLK_ADDRESS_REPEAT)
        s -= __ir_floor(s);
    else if (__addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        s = __ir_fabs(s - 2 * __ir_rint(0.5f * s));
    return sampler & CLK_NORMALIZED_COORDS_TRUE ? s * size : s;
}

// Any number, NaN too, is held to where it and its right neighbour are both outside the image.
int __to_index(float whole, int size)
{
    whole = __ir_select(whole > -2, whole, -2.0f);
    return (int)__ir_select(whole < size, whole, (float)size);
}

// Only CLK_ADDRESS_CLAMP gives an index outside the image, so no coordinate reads other memory.
int __address(uint sampler, int index, int size)
{
    if (__addressing(sampler) == CLK_ADDRESS_CLAMP)
        return index;
    if (__addressing(sampler) == CLK_ADDRESS_REPEAT)
        index += __ir_select(index < 0, size, __ir_select(index >= size, -size, 0));
    return __clamp__int(index, 0, size - 1);
}

int __layer(__image image, float z)
{
    int size = image->array_size;
    return __clamp__int(__to_index(__ir_rint(z), size), 0, size - 1);
}

uint4 __sampled_channels(__image image, uint sampler, int2 shifts, int3 at)
{
    int present = __addressing(sampler) != CLK_ADDRESS_CLAMP || __is_inside(image, at);
    return __load_channels(image, shifts, at, present);
}

int __nearest_index(uint sampler, float s, int size)
{
    return __address(sampler, __to_index(__ir_floor(__unnormalize(sampler, s, size)), size), size);
}

V __sample_nearest__V__W(__image image, uint sampler, float3 at)
{
    int x = __nearest_index(sampler, at.x, image->width);
    int y = W > 1 ? __nearest_index(sampler, at.y, image->height) : 0;
    int z = W > 2 ? __nearest_index(sampler, at.z, image->depth) : __layer(image, at.z);
    int2 shifts = __size_shifts(image);
    return __decode__V(image, shifts, __sampled_channels(image, sampler, shifts, (int3)(x, y, z)));
}

// The two texels along one axis that a linear filter blends, and the weight of the second.
typedef struct {
    int first;
    int second;
    float weight;
} __taps;

__taps __linear_taps(uint sampler, float s, int size)
{
    float u = __unnormalize(sampler, s, size) - 0.5f;
    float whole = __ir_floor(u);
    int index = __to_index(whole, size);
    __taps taps = {__address(sampler, index, size), __address(sampler, index + 1, size), u - whole};
    return taps;
}

float4 __blend(float4 first, float4 second, float weight)
{
    float4 result = first * (1 - weight);
    EACH(float4) result.sK = __ir_mad(second.sK, weight, result.sK);
    return result;
}

float4 __tap(__image image, uint sampler, int2 shifts, int3 at)
{
    return __unscaled_channels(image, shifts, __sampled_channels(image, sampler, shifts, at));
}

float4 __filter_row(__image image, uint sampler, int2 shifts, __taps x, int y, int z)
{
    float4 first = __tap(image, sampler, shifts, (int3)(x.first, y, z));
    return __blend(first, __tap(image, sampler, shifts, (int3)(x.second, y, z)), x.weight);
}

float4 __filter_slice(__image image, uint sampler, int2 shifts, __taps x, __taps y, int z)
{
    float4 first = __filter_row(image, sampler, shifts, x, y.first, z);
    return __blend(first, __filter_row(image, sampler, shifts, x, y.second, z), y.weight);
}

float4 __filter__1(__image image, uint sampler, int2 shifts, float3 at)
{
    __taps x = __linear_taps(sampler, at.x, image->width);
    return __filter_row(image, sampler, shifts, x, 0, __layer(image, at.z));
}

float4 __filter__2(__image image, uint sampler, int2 shifts, float3 at)
{
    __taps x = __linear_taps(sampler, at.x, image->width);
    __taps y = __linear_taps(sampler, at.y, image->height);
    return __filter_slice(image, sampler, shifts, x, y, __layer(image, at.z));
}

float4 __filter__3(__image image, uint sampler, int2 shifts, float3 at)
{
    __taps x = __linear_taps(sampler, at.x, image->width);
    __taps y = __linear_taps(sampler, at.y, image->height);
    __taps z = __linear_taps(sampler, at.z, image->depth);
    float4 first = __filter_slice(image, sampler, shifts, x, y, z.first);
    return __blend(first, __filter_slice(image, sampler, shifts, x, y, z.second), z.weight);
}

// A test of the bounds, unlike a clamp, leaves neighbouring work-items with neighbouring addresses.
V __read_texel__V(__image image, int3 at)
{
    int2 shifts = __size_shifts(image);
    return __decode__V(image, shifts, __load_channels(image, shifts, at, __is_inside(image, at)));
}

// A read with a sampler, by the types of its result and of its coordinates.

V __sample__V__int__W(__image image, uint sampler, int3 at)
{
    int to_edge = __addressing(sampler) == CLK_ADDRESS_CLAMP_TO_EDGE;
    if (to_edge) {
        at.x = __clamp__int(at.x, 0, image->width - 1);
        at.y = __clamp__int(at.y, 0, image->height - 1);
    }
    if (to_edge | (W < 3))
        at.z = __clamp__int(at.z, 0, image->depth * image->array_size - 1);
    int2 shifts = __size_shifts(image);
    int present = to_edge || __is_inside(image, at);
    return __decode__V(image, shifts, __load_channels(image, shifts, at, present));
}

float4 __sample__float4__float__W(__image image, uint sampler, float3 at)
{
    if (!(sampler & CLK_FILTER_LINEAR))
        return __sample_nearest__float4__W(image, sampler, at);
    int2 shifts = __size_shifts(image);
    return __scaled_color(image, shifts, __filter__W(image, sampler, shifts, at));
}

// Integer channels are never filtered.
V __sample__V__float__W(__image image, uint sampler, float3 at)
{
    return __sample_nearest__V__W(image, sampler, at);
}
