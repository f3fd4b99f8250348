// The image builtins as a program calls them. W is the image's type, and W3 its access qualifier.

// Coordinates of any image type, as x, y, and the slice or array layer.
T_TRIPLE __position__W__T(T at) { return (T_TRIPLE)(at, 0, 0); }
V_TRIPLE __position__image1d_array_t__V(V at) { return (V_TRIPLE)(at.x, 0, at.y); }
V_TRIPLE __position__image2d_t__V(V at) { return (V_TRIPLE)(at, 0); }
V_TRIPLE __position__image2d_depth_t__V(V at) { return (V_TRIPLE)(at, 0); }
V_TRIPLE __position__W__V(V at) { return at.xyz; }

// A color of halves is read and written as floats.
half4 __read_image__half4__W__V__W3(__W3 W image, V at)
{
    return convert_half4(__read_image__float4__W__V__W3(image, at));
}

half4 __sample_image__half4__W__V__W2(__read_only W image, sampler_t sampler, V at)
{
    return convert_half4(__sample_image__float4__W__V__W2(image, sampler, at));
}

void __write_image__half4__W__V__W3(__W3 W image, V at, half4 color)
{
    __write_image__float4__W__V__W3(image, at, convert_float4(color));
}

// A depth is the first channel of a color.
float __read_image__float__W__V__W3(__W3 W image, V at)
{
    return __read_image__float4__W__V__W3(image, at).x;
}

float __sample_image__float__W__V__W2(__read_only W image, sampler_t sampler, V at)
{
    return __sample_image__float4__W__V__W2(image, sampler, at).x;
}

void __write_image__float__W__V__W3(__W3 W image, V at, float depth)
{
    __write_image__float4__W__V__W3(image, at, (float4)depth);
}

V __read_image__V__W__V2__W3(__W3 W image, V2 at)
{
    return __read_texel__V((__image)__ir_image_descriptor(image), __position__W__V2(at));
}

// W2 is the count of axes that the sampler acts on.
V __sample_image__V__W__V2__W2(__read_only W image, sampler_t sampler, V2 at)
{
    return __sample__V__V2_ELEMENT__W2(
        (__image)__ir_image_descriptor(image), __ir_sampler_bits(sampler), __position__W__V2(at));
}

void __write_image__V__W__V2__W3(__W3 W image, V2 at, V color)
{
    __image target = (__image)__ir_image_descriptor(image);
    int2 shifts = __size_shifts(target);
    uint4 channels = __encode__V(target, shifts, __channels_of__V(target, color));
    __store_channels(target, shifts, __position__W__V2(at), channels);
}

// Here W2 is the access qualifier, and W3 a field of the descriptor.
T __image_field__W__W2__T__W3(__W2 W image) { return ((__image)__ir_image_descriptor(image))->W3; }

int4 __get_image_dim__image3d_t__W2(__W2 image3d_t image)
{
    __image source = (__image)__ir_image_descriptor(image);
    return (int4)(source->width, source->height, source->depth, 0);
}

int2 __get_image_dim__W__W2(__W2 W image)
{
    __image source = (__image)__ir_image_descriptor(image);
    return (int2)(source->width, source->height);
}
