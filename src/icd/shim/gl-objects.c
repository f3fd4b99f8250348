/* Finds buffers, textures and renderbuffers, and tells what OpenGL says of them. */
#include "gl.h"

enum {
  GL_TEXTURE_WIDTH = 0x1000,
  GL_TEXTURE_HEIGHT = 0x1001,
  GL_TEXTURE_INTERNAL_FORMAT = 0x1003,
  GL_TEXTURE_BORDER = 0x1005,
  GL_TEXTURE_RED_SIZE = 0x805C,
  GL_TEXTURE_DEPTH = 0x8071,
  GL_TEXTURE_BASE_LEVEL = 0x813C,
  GL_TEXTURE_MAX_LEVEL = 0x813D,
  GL_TEXTURE_IMMUTABLE_LEVELS = 0x82DF,
  GL_BUFFER_SIZE = 0x8764,
  GL_TEXTURE_BUFFER_DATA_STORE_BINDING = 0x8C2D,
  GL_RENDERBUFFER_SAMPLES = 0x8CAB,
  GL_RENDERBUFFER_WIDTH = 0x8D42,
  GL_RENDERBUFFER_HEIGHT = 0x8D43,
  GL_RENDERBUFFER_INTERNAL_FORMAT = 0x8D44,
  GL_RENDERBUFFER_RED_SIZE = 0x8D50,
  GL_TEXTURE_BUFFER_OFFSET = 0x919D,
};

/* A driver may keep a flag for each kind of error, and a lost context may never clear its own. */
#define ERROR_KINDS 8

unsigned take_gl_error(const struct gl *gl) {
  unsigned first = gl->GetError();
  for (int i = 0; first && i < ERROR_KINDS; i++) gl->GetError();
  return first;
}

unsigned binding_target(unsigned target) {
  bool is_face =
      target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
  return is_face ? GL_TEXTURE_CUBE_MAP : target;
}

static void bind_name(const struct gl *gl, unsigned target, unsigned name) {
  if (target == GL_BUFFER) {
    gl->BindBuffer(BUFFER_TARGET, name);
  } else if (target == GL_RENDERBUFFER) {
    gl->BindRenderbuffer(target, name);
  } else {
    gl->BindTexture(binding_target(target), name);
  }
}

static bool exists(const struct gl *gl, unsigned target, unsigned name) {
  if (target == GL_BUFFER) return gl->IsBuffer(name);
  return target == GL_RENDERBUFFER ? gl->IsRenderbuffer(name) : gl->IsTexture(name);
}

/* Binding an unused name would make an object, and binding a texture of another target fails. */
bool bind_object(const struct gl *gl, const struct gl_request *request) {
  if (!exists(gl, request->target, request->name)) return false;
  take_gl_error(gl);
  bind_name(gl, request->target, request->name);
  return !take_gl_error(gl);
}

void unbind_object(const struct gl *gl, const struct gl_request *request) {
  bind_name(gl, request->target, 0);
}

/* Each of these gives 0 for what the object, or this version of OpenGL, does not have. */

static int of_renderbuffer(const struct gl *gl, unsigned parameter) {
  int value = 0;
  gl->GetRenderbufferParameteriv(GL_RENDERBUFFER, parameter, &value);
  return value;
}

static int of_texture(const struct gl *gl, const struct gl_request *request, unsigned parameter) {
  int value = 0;
  gl->GetTexParameteriv(binding_target(request->target), parameter, &value);
  return value;
}

static int of_level(const struct gl *gl, const struct gl_request *request, unsigned parameter) {
  int value = 0;
  gl->GetTexLevelParameteriv(request->target, request->level, parameter, &value);
  return value;
}

static void describe_renderbuffer(const struct gl *gl, struct gl_request *request) {
  request->width = of_renderbuffer(gl, GL_RENDERBUFFER_WIDTH);
  request->height = of_renderbuffer(gl, GL_RENDERBUFFER_HEIGHT);
  request->depth = 1;
  request->internal_format = of_renderbuffer(gl, GL_RENDERBUFFER_INTERNAL_FORMAT);
  request->red_bits = of_renderbuffer(gl, GL_RENDERBUFFER_RED_SIZE);
  request->samples = of_renderbuffer(gl, GL_RENDERBUFFER_SAMPLES);
}

static void describe_texture(const struct gl *gl, struct gl_request *request) {
  request->width = of_level(gl, request, GL_TEXTURE_WIDTH);
  request->height = of_level(gl, request, GL_TEXTURE_HEIGHT);
  request->depth = of_level(gl, request, GL_TEXTURE_DEPTH);
  request->internal_format = of_level(gl, request, GL_TEXTURE_INTERNAL_FORMAT);
  request->red_bits = of_level(gl, request, GL_TEXTURE_RED_SIZE);
  if (request->target == GL_TEXTURE_BUFFER) {
    request->buffer = of_level(gl, request, GL_TEXTURE_BUFFER_DATA_STORE_BINDING);
    request->offset = of_level(gl, request, GL_TEXTURE_BUFFER_OFFSET);
    return;
  }
  request->border = of_level(gl, request, GL_TEXTURE_BORDER);
  request->base_level = of_texture(gl, request, GL_TEXTURE_BASE_LEVEL);
  request->max_level = of_texture(gl, request, GL_TEXTURE_MAX_LEVEL);
  request->immutable_levels = of_texture(gl, request, GL_TEXTURE_IMMUTABLE_LEVELS);
  request->min_filter = of_texture(gl, request, GL_TEXTURE_MIN_FILTER);
}

void describe_object(const struct gl *gl, struct gl_request *request) {
  if (request->target == GL_BUFFER) {
    gl->GetBufferParameteri64v(BUFFER_TARGET, GL_BUFFER_SIZE, &request->width);
  } else if (request->target == GL_RENDERBUFFER) {
    describe_renderbuffer(gl, request);
  } else {
    describe_texture(gl, request);
  }
  take_gl_error(gl);
}
