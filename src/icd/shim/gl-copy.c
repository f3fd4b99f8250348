/*
 * Copies between an OpenGL object and memory, where its pixels lie without padding. An object keeps
 * its store, so the host's contexts need not bind it again. Errors are left for `copy_object`.
 */
#include "gl.h"

#include <string.h>

enum {
  GL_MAP_READ_BIT = 0x1,
  GL_DITHER = 0x0BD0,
  GL_UNPACK_ALIGNMENT = 0x0CF5,
  GL_PACK_ALIGNMENT = 0x0D05,
  GL_COLOR_BUFFER_BIT = 0x4000,
  GL_STREAM_READ = 0x88E1,
  GL_PIXEL_PACK_BUFFER = 0x88EB,
  GL_CLAMP_READ_COLOR = 0x891C,
  GL_READ_FRAMEBUFFER = 0x8CA8,
  GL_DRAW_FRAMEBUFFER = 0x8CA9,
  GL_COLOR_ATTACHMENT0 = 0x8CE0,
};

#define SCRATCH_TARGET GL_PIXEL_PACK_BUFFER
/* Of a pixel that is read as four integers. */
#define WIDE_PIXEL_BYTES 16

void prepare_copies(const struct gl *gl) {
  unsigned framebuffers[2];
  gl->GenFramebuffers(2, framebuffers);
  gl->BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffers[0]);
  gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffers[1]);
  gl->PixelStorei(GL_PACK_ALIGNMENT, 1);
  gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
  gl->Disable(GL_DITHER);
  if (!gl->is_es) gl->ClampColor(GL_CLAMP_READ_COLOR, false);
}

static char *memory_of(const struct gl_request *request) {
  return (char *)request->address;
}

/* ---- Buffers ---- */

static unsigned bind_scratch_buffer(const struct gl *gl, int64_t size, const void *bytes) {
  unsigned scratch;
  gl->GenBuffers(1, &scratch);
  gl->BindBuffer(SCRATCH_TARGET, scratch);
  gl->BufferData(SCRATCH_TARGET, size, bytes, GL_STREAM_READ);
  return scratch;
}

static bool read_by_mapping(const struct gl *gl, unsigned target, int64_t offset,
                            const struct gl_request *request) {
  const void *mapped = gl->MapBufferRange(target, offset, request->byte_length, GL_MAP_READ_BIT);
  if (!mapped) return false;
  memcpy(memory_of(request), mapped, request->byte_length);
  gl->UnmapBuffer(target);
  return true;
}

/* An immutable store may deny maps and updates, but never a copy from one buffer to another. */
static void read_buffer(const struct gl *gl, const struct gl_request *request) {
  if (read_by_mapping(gl, BUFFER_TARGET, request->offset, request)) return;
  take_gl_error(gl);
  unsigned scratch = bind_scratch_buffer(gl, request->byte_length, NULL);
  gl->CopyBufferSubData(BUFFER_TARGET, SCRATCH_TARGET, request->offset, 0, request->byte_length);
  read_by_mapping(gl, SCRATCH_TARGET, 0, request);
  gl->DeleteBuffers(1, &scratch);
}

static void write_buffer(const struct gl *gl, const struct gl_request *request) {
  gl->BufferSubData(BUFFER_TARGET, request->offset, request->byte_length, memory_of(request));
  if (!take_gl_error(gl)) return;
  unsigned scratch = bind_scratch_buffer(gl, request->byte_length, memory_of(request));
  gl->CopyBufferSubData(SCRATCH_TARGET, BUFFER_TARGET, 0, request->offset, request->byte_length);
  gl->DeleteBuffers(1, &scratch);
}

/* ---- Images ---- */

static bool has_layers(unsigned target) {
  return target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY;
}

static int64_t layer_bytes(const struct gl_request *request) {
  return request->byte_length / request->depth;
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

static void detach_images(const struct gl *gl) {
  attach_renderbuffer(gl, GL_READ_FRAMEBUFFER, 0);
  attach_renderbuffer(gl, GL_DRAW_FRAMEBUFFER, 0);
}

static void read_as_framebuffer(const struct gl *gl, const struct gl_request *request) {
  for (int layer = 0; layer < request->depth; layer++) {
    if (request->target == GL_RENDERBUFFER) {
      attach_renderbuffer(gl, GL_READ_FRAMEBUFFER, request->name);
    } else {
      attach_texture(gl, request->target, request->name, request->level, layer);
    }
    gl->ReadPixels(0, 0, request->width, request->height, request->format, request->type,
                   memory_of(request) + layer * layer_bytes(request));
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
  unsigned target = binding_target(request->target);
  int face = target == GL_TEXTURE_CUBE_MAP ? request->target - GL_TEXTURE_CUBE_MAP_POSITIVE_X : 0;
  unsigned scratch = bind_scratch_buffer(gl, count * WIDE_PIXEL_BYTES, NULL);
  unsigned integers;
  gl->GenRenderbuffers(1, &integers);
  gl->BindRenderbuffer(GL_RENDERBUFFER, integers);
  gl->RenderbufferStorage(GL_RENDERBUFFER, integer_format_of(pixel_bytes), request->width,
                          request->height);
  attach_renderbuffer(gl, GL_READ_FRAMEBUFFER, integers);
  for (int layer = 0; layer < request->depth; layer++) {
    gl->CopyImageSubData(request->name, target, request->level, 0, 0, face + layer, integers,
                         GL_RENDERBUFFER, 0, 0, 0, 0, request->width, request->height, 1);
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

/* OpenGL ES reads only framebuffers: not of every format, and with negative fractions as 0. */
static void read_image(const struct gl *gl, struct gl_request *request) {
  if (!gl->is_es && request->target != GL_RENDERBUFFER) {
    gl->GetTexImage(request->target, request->level, request->format, request->type,
                    memory_of(request));
    return;
  }
  if (!gl->is_es || !is_signed_normalized(request)) {
    read_as_framebuffer(gl, request);
    if (!take_gl_error(gl)) return;
  }
  if (gl->CopyImageSubData) {
    read_as_integers(gl, request);
  } else {
    refuse(request, "this format can be read only with glCopyImageSubData");
  }
}

/* Only drawing changes a renderbuffer. */
static void write_renderbuffer(const struct gl *gl, const struct gl_request *request) {
  int width = request->width, height = request->height;
  unsigned texture;
  gl->GenTextures(1, &texture);
  gl->BindTexture(GL_TEXTURE_2D, texture);
  gl->TexImage2D(GL_TEXTURE_2D, 0, request->internal_format, width, height, 0, request->format,
                 request->type, memory_of(request));
  attach_texture(gl, GL_TEXTURE_2D, texture, 0, 0);
  attach_renderbuffer(gl, GL_DRAW_FRAMEBUFFER, request->name);
  gl->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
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
  } else if (is_read) {
    read_image(gl, request);
  } else {
    write_image(gl, request);
  }
  detach_images(gl);
  gl->Finish();
  unsigned error = take_gl_error(gl);
  if (error) refuse(request, "OpenGL refused the copy with error %#x", error);
}
