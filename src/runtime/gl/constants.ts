/** The constants of OpenGL that the runtime needs. Each is also a macro in the shim. */

// Targets
/** Stands for buffers, which belong to no target. */
export const GL_BUFFER = 0x82e0;
export const GL_RENDERBUFFER = 0x8d41;
export const GL_TEXTURE_1D = 0x0de0;
export const GL_TEXTURE_2D = 0x0de1;
export const GL_TEXTURE_3D = 0x806f;
export const GL_TEXTURE_RECTANGLE = 0x84f5;
export const GL_TEXTURE_CUBE_MAP = 0x8513;
export const GL_TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515;
export const GL_TEXTURE_CUBE_MAP_NEGATIVE_Z = 0x851a;
export const GL_TEXTURE_1D_ARRAY = 0x8c18;
export const GL_TEXTURE_2D_ARRAY = 0x8c1a;
export const GL_TEXTURE_BUFFER = 0x8c2a;

// Filters that use no mipmaps
export const GL_NEAREST = 0x2600;
export const GL_LINEAR = 0x2601;

// Formats and types of pixels in memory
export const GL_RED = 0x1903;
export const GL_RG = 0x8227;
export const GL_RGBA = 0x1908;
export const GL_BGRA = 0x80e1;
export const GL_RED_INTEGER = 0x8d94;
export const GL_RG_INTEGER = 0x8228;
export const GL_RGBA_INTEGER = 0x8d99;
export const GL_BYTE = 0x1400;
export const GL_UNSIGNED_BYTE = 0x1401;
export const GL_SHORT = 0x1402;
export const GL_UNSIGNED_SHORT = 0x1403;
export const GL_INT = 0x1404;
export const GL_UNSIGNED_INT = 0x1405;
export const GL_FLOAT = 0x1406;
export const GL_HALF_FLOAT = 0x140b;

// Internal formats
export const GL_R8 = 0x8229;
export const GL_RG8 = 0x822b;
export const GL_RGBA8 = 0x8058;
export const GL_R16 = 0x822a;
export const GL_RG16 = 0x822c;
export const GL_RGBA16 = 0x805b;
export const GL_R8_SNORM = 0x8f94;
export const GL_RG8_SNORM = 0x8f95;
export const GL_RGBA8_SNORM = 0x8f97;
export const GL_R16_SNORM = 0x8f98;
export const GL_RG16_SNORM = 0x8f99;
export const GL_RGBA16_SNORM = 0x8f9b;
export const GL_R16F = 0x822d;
export const GL_RG16F = 0x822f;
export const GL_RGBA16F = 0x881a;
export const GL_R32F = 0x822e;
export const GL_RG32F = 0x8230;
export const GL_RGBA32F = 0x8814;
export const GL_R8I = 0x8231;
export const GL_RG8I = 0x8237;
export const GL_RGBA8I = 0x8d8e;
export const GL_R16I = 0x8233;
export const GL_RG16I = 0x8239;
export const GL_RGBA16I = 0x8d88;
export const GL_R32I = 0x8235;
export const GL_RG32I = 0x823b;
export const GL_RGBA32I = 0x8d82;
export const GL_R8UI = 0x8232;
export const GL_RG8UI = 0x8238;
export const GL_RGBA8UI = 0x8d7c;
export const GL_R16UI = 0x8234;
export const GL_RG16UI = 0x823a;
export const GL_RGBA16UI = 0x8d76;
export const GL_R32UI = 0x8236;
export const GL_RG32UI = 0x823c;
export const GL_RGBA32UI = 0x8d70;
