/*
 * Copies between an OpenGL object and memory, where its pixels lie without padding. An object keeps
 * its store, so the host's contexts need not bind it again. Errors are left for `copy_object`.
 *
 * Some plain ways to read an image give wrong pixels on NVIDIA's driver (580), with no error. Each
 * is named where it is avoided.
 */
#include "gl.h"

#include <string.h>

enum {
  GL_DITHER = 0x0BD0,
  GL_UNPACK_ALIGNMENT = 0x0CF5,
  GL_PACK_ALIGNMENT = 0x0D05,
  GL_TEXTURE_MAG_FILTER = 0x2800,
  GL_COLOR_BUFFER_BIT = 0x4000,
  GL_CLAMP_READ_COLOR = 0x891C,
  GL_READ_FRAMEBUFFER = 0x8CA8,
  GL_DRAW_FRAMEBUFFER = 0x8CA9,
  GL_COLOR_ATTACHMENT0 = 0x8CE0,
  GL_FRAMEBUFFER = 0x8D40,
};

/* Of a pixel that is read as four integers. */
#define WIDE_PIXEL_BYTES 16

void prepare_copies(const struct gl *gl) {
  gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  gl->Disable(GL_DITHER);
  if (!gl->is_es) gl->ClampColor(GL_CLAMP_READ_COLOR, false);
}

static bool has_layers(unsigned target) {
  return target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY;
}

static int64_t layer_bytes(const struct gl_request *request) {
  return request->byte_length / request->depth;
}

static unsigned bind_new_framebuffer(const struct gl *gl, unsigned target) {
  unsigned framebuffer;
  gl->GenFramebuffers(1, &framebuffer);
  gl->BindFramebuffer(target, framebuffer);
  return framebuffer;
}

static void attach_renderbuffer(const struct gl *gl, unsigned framebuffer, unsigned name) {
  gl->FramebufferRenderbuffer(framebuffer, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, name);
}

static void attach_texture(const struct gl *gl, unsigned target, unsigned name, int level,
                           int layer) {
  if (has_layers(target)) {
    gl->FramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, name, level, layer);
  } else {
    gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, target, name, level);
  }
}

/* The texture is complete, and has the size and format of one layer of the request's image. */
static unsigned attach_scratch_texture(const struct gl *gl, const struct gl_request *request,
                                       const void *pixels) {
  unsigned texture;
  gl->GenTextures(1, &texture);
  gl->BindTexture(GL_TEXTURE_2D, texture);
  gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  gl->TexImage2D(GL_TEXTURE_2D, 0, request->internal_format, request->width, request->height, 0,
                 request->format, request->type, pixels);
  attach_texture(gl, GL_TEXTURE_2D, texture, 0, 0);
  return texture;
}

static void copy_layer(const struct gl *gl, const struct gl_request *request, int layer,
                       unsigned to_target, unsigned to_name) {
  unsigned target = binding_target(request->target);
  int face = target == GL_TEXTURE_CUBE_MAP ? request->target - GL_TEXTURE_CUBE_MAP_POSITIVE_X : 0;
  gl->CopyImageSubData(request->name, target, request->level, 0, 0, face + layer, to_name,
                       to_target, 0, 0, 0, 0, request->width, request->height, 1);
}

static void read_attached_layer(const struct gl *gl, const struct gl_request *request, int layer) {
  gl->ReadPixels(0, 0, request->width, request->height, request->format, request->type,
                 memory_of(request) + layer * layer_bytes(request));
}

/* Straight to memory, NVIDIA's driver repeats its last answer though the host has drawn since. */
static void read_through_buffer(const struct gl *gl, const struct gl_request *request) {
  unsigned scratch = bind_scratch_buffer(gl, request->byte_length, NULL);
  gl->GetTexImage(request->target, request->level, request->format, request->type, NULL);
  read_by_mapping(gl, SCRATCH_TARGET, 0, request);
  gl->DeleteBuffers(1, &scratch);
}

static void read_through_texture(const struct gl *gl, const struct gl_request *request) {
  unsigned scratch = attach_scratch_texture(gl, request, NULL);
  for (int layer = 0; layer < request->depth; layer++) {
    copy_layer(gl, request, layer, GL_TEXTURE_2D, scratch);
    read_attached_layer(gl, request, layer);
  }
  gl->DeleteTextures(1, &scratch);
}

static void read_as_framebuffer(const struct gl *gl, const struct gl_request *request) {
  for (int layer = 0; layer < request->depth; layer++) {
    if (request->target == GL_RENDERBUFFER) {
      attach_renderbuffer(gl, GL_READ_FRAMEBUFFER, request->name);
    } else {
      attach_texture(gl, request->target, request->name, request->level, layer);
    }
    read_attached_layer(gl, request, layer);
  }
}

static unsigned integer_format_of(int64_t pixel_bytes) {
  switch (pixel_bytes) {
    case 1:
      return GL_R8UI;
    case 2:
      return GL_R16UI;
    case 4:
      return GL_R32UI;
    case 8:
      return GL_RG32UI;
    default:
      return GL_RGBA32UI;
  }
}

/* Keeps the first bytes of each pixel in the scratch buffer. */
static void narrow_pixels(const struct gl *gl, char *to, int64_t count, int64_t pixel_bytes) {
  const char *wide =
      gl->MapBufferRange(SCRATCH_TARGET, 0, count * WIDE_PIXEL_BYTES, GL_MAP_READ_BIT);
  if (!wide) return;
  for (int64_t i = 0; i < count; i++) {
    memcpy(to + i * pixel_bytes, wide + i * WIDE_PIXEL_BYTES, pixel_bytes);
  }
  gl->UnmapBuffer(SCRATCH_TARGET);
}

/* Copies the bits of each layer to an image of integers, which every driver reads. */
static void read_as_integers(const struct gl *gl, const struct gl_request *request) {
  int64_t count = request->width * request->height;
  int64_t pixel_bytes = layer_bytes(request) / count;
  unsigned scratch = bind_scratch_buffer(gl, count * WIDE_PIXEL_BYTES, NULL);
  unsigned integers;
  gl->GenRenderbuffers(1, &integers);
  gl->BindRenderbuffer(GL_RENDERBUFFER, integers);
  gl->RenderbufferStorage(GL_RENDERBUFFER, integer_format_of(pixel_bytes), request->width,
                          request->height);
  attach_renderbuffer(gl, GL_READ_FRAMEBUFFER, integers);
  for (int layer = 0; layer < request->depth; layer++) {
    copy_layer(gl, request, layer, GL_RENDERBUFFER, integers);
    gl->ReadPixels(0, 0, request->width, request->height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, NULL);
    narrow_pixels(gl, memory_of(request) + layer * layer_bytes(request), count, pixel_bytes);
  }
  gl->DeleteRenderbuffers(1, &integers);
  gl->DeleteBuffers(1, &scratch);
}

static bool is_signed_normalized(const struct gl_request *request) {
  bool is_plain =
      request->format == GL_RED || request->format == GL_RG || request->format == GL_RGBA;
  return is_plain && (request->type == GL_BYTE || request->type == GL_SHORT);
}

static bool succeeds(void (*read)(const struct gl *, const struct gl_request *),
                     const struct gl *gl, const struct gl_request *request) {
  read(gl, request);
  return !take_gl_error(gl);
}

/*
 * Attaching a texture is the last resort: on NVIDIA's driver, a context that keeps it bound then
 * works with old pixels.
 */
static bool read_pixels(const struct gl *gl, const struct gl_request *request) {
  bool can_copy = gl->copies_images && request->target != GL_RENDERBUFFER;
  if (can_copy && succeeds(read_through_texture, gl, request)) return true;
  if (can_copy && succeeds(read_as_integers, gl, request)) return true;
  return succeeds(read_as_framebuffer, gl, request);
}

/*
 * Renderbuffers, and all images of OpenGL ES, are read from a framebuffer. That does not take every
 * format, and may give negative fractions as 0.
 */
static void read_image(const struct gl *gl, struct gl_request *request) {
  if (!gl->is_es && request->target != GL_RENDERBUFFER) {
    read_through_buffer(gl, request);
    return;
  }
  if (!is_signed_normalized(request) && read_pixels(gl, request)) return;
  if (gl->copies_images) {
    read_as_integers(gl, request);
  } else {
    refuse(request, "this format can be read only with glCopyImageSubData");
  }
}

/* Only drawing changes a renderbuffer. */
static void write_renderbuffer(const struct gl *gl, const struct gl_request *request) {
  int width = request->width, height = request->height;
  unsigned texture = attach_scratch_texture(gl, request, memory_of(request));
  unsigned framebuffer = bind_new_framebuffer(gl, GL_DRAW_FRAMEBUFFER);
  attach_renderbuffer(gl, GL_DRAW_FRAMEBUFFER, request->name);
  gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  gl->DeleteFramebuffers(1, &framebuffer);
  gl->DeleteTextures(1, &texture);
}

static void write_image(const struct gl *gl, const struct gl_request *request) {
  unsigned target = request->target, format = request->format, type = request->type;
  int level = request->level, width = request->width, height = request->height;
  const void *pixels = memory_of(request);
  if (target == GL_RENDERBUFFER) {
    write_renderbuffer(gl, request);
  } else if (target == GL_TEXTURE_1D) {
    gl->TexSubImage1D(target, level, 0, width, format, type, pixels);
  } else if (has_layers(target)) {
    gl->TexSubImage3D(target, level, 0, 0, 0, width, height, request->depth, format, type, pixels);
  } else {
    gl->TexSubImage2D(target, level, 0, 0, width, height, format, type, pixels);
  }
}

/*
 * The framebuffer is new each time: on NVIDIA's driver, one that has had layers or faces attached
 * is incomplete with a renderbuffer. Unless it is also bound for drawing, reads there take 50 times
 * as long (512 x 512 pixels of GL_RGBA8).
 */
static void copy_image(const struct gl *gl, struct gl_request *request, bool is_read) {
  unsigned framebuffer = bind_new_framebuffer(gl, GL_FRAMEBUFFER);
  if (is_read) {
    read_image(gl, request);
  } else {
    write_image(gl, request);
  }
  gl->DeleteFramebuffers(1, &framebuffer);
}

/* A read of an image that has grown would overrun the memory. */
static bool has_changed(const struct gl *gl, const struct gl_request *request) {
  struct gl_request now = *request;
  describe_object(gl, &now);
  return now.width != request->width || now.height != request->height ||
         now.depth != request->depth || now.internal_format != request->internal_format;
}

void copy_object(const struct gl *gl, struct gl_request *request) {
  if (has_changed(gl, request)) {
    refuse(request, "its size or format has changed since it was shared");
    return;
  }
  bool is_read = request->operation == GL_OPERATION_READ;
  if (request->target == GL_BUFFER) {
    (is_read ? read_buffer : write_buffer)(gl, request);
  } else {
    copy_image(gl, request, is_read);
  }
  gl->Finish();
  unsigned error = take_gl_error(gl);
  if (error) refuse(request, "OpenGL refused the copy with error %#x", error);
}
