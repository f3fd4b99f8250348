/* The scenarios of egl.c about textures and renderbuffers. */

#define WIDTH 5
#define HEIGHT 3
#define MAX_BYTES 4096

/* No channel of any size is a NaN, a subnormal, or the second way to say -1. */
static void fill_pattern(unsigned char *bytes, size_t size, int seed) {
  for (size_t i = 0; i < size; i++) bytes[i] = (4 + (i * 37 + seed) % 119) | (i % 3 ? 0 : 0x80);
}

static GLuint new_texture(GLenum target) {
  GLuint name;
  glGenTextures(1, &name);
  glBindTexture(target, name);
  if (target == GL_TEXTURE_BUFFER) return name;
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return name;
}

static GLuint new_rgba_texture(void) {
  GLuint name = new_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, WIDTH, HEIGHT, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  return name;
}

static GLuint new_renderbuffer(GLenum format, int samples) {
  GLuint name;
  glGenRenderbuffers(1, &name);
  glBindRenderbuffer(GL_RENDERBUFFER, name);
  glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, WIDTH, HEIGHT);
  return name;
}

static cl_mem share_texture(GLenum target, int level, GLuint name) {
  cl_mem mem = clCreateFromGLTexture(context, CL_MEM_READ_WRITE, target, level, name, &status);
  OK(status);
  return mem;
}

static cl_mem share_renderbuffer(GLuint name, cl_mem_flags flags) {
  cl_mem mem = clCreateFromGLRenderbuffer(context, flags, name, &status);
  OK(status);
  return mem;
}

/* Finds the pattern of one seed in the image, and gives OpenGL that of the next. */
static void exchange(cl_mem image, const size_t region[3], int seed) {
  size_t origin[3] = {0}, size;
  unsigned char got[MAX_BYTES], want[MAX_BYTES];
  OK(clGetMemObjectInfo(image, CL_MEM_SIZE, sizeof size, &size, NULL));
  acquire(image);
  OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, got, 0, NULL, NULL));
  fill_pattern(want, size, seed);
  EQUAL(memcmp(got, want, size), 0);
  fill_pattern(want, size, seed + 1);
  OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, want, 0, NULL, NULL));
  give_back(image);
}

/* The second exchange shows that the first has reached OpenGL, where alone it was kept. */
static void exchange_by_two(cl_mem first, cl_mem second, const size_t region[3]) {
  exchange(first, region, 0);
  exchange(second, region, 1);
  OK(clReleaseMemObject(first));
  OK(clReleaseMemObject(second));
}

static void check_format(GLenum internal, GLenum format, GLenum type, cl_image_format want) {
  const size_t region[] = {WIDTH, HEIGHT, 1};
  unsigned char pixels[MAX_BYTES];
  fill_pattern(pixels, sizeof pixels, 0);
  GLuint texture = new_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, internal, WIDTH, HEIGHT, 0, format, type, pixels);
  OK(glGetError());
  GLuint renderbuffer = new_renderbuffer(internal, 0);
  if (glGetError() == GL_NO_ERROR) {
    glCopyImageSubData(texture, GL_TEXTURE_2D, 0, 0, 0, 0, renderbuffer, GL_RENDERBUFFER, 0, 0, 0,
                       0, WIDTH, HEIGHT, 1);
    exchange_by_two(share_renderbuffer(renderbuffer, 0), share_renderbuffer(renderbuffer, 0),
                    region);
  } else {
    TRUE(is_es);
  }
  cl_mem image = share_texture(GL_TEXTURE_2D, 0, texture);
  cl_image_format got;
  OK(clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof got, &got, NULL));
  EQUAL(got.image_channel_order, want.image_channel_order);
  EQUAL(got.image_channel_data_type, want.image_channel_data_type);
  exchange_by_two(image, share_texture(GL_TEXTURE_2D, 0, texture), region);
}

#define CHECK_FORMATS(size, kind, type, channel)                            \
  check(GL_R##size, GL_RED##kind, type, (cl_image_format){CL_R, channel});  \
  check(GL_RG##size, GL_RG##kind, type, (cl_image_format){CL_RG, channel}); \
  check(GL_RGBA##size, GL_RGBA##kind, type, (cl_image_format){CL_RGBA, channel})

static void for_each_format(void (*check)(GLenum, GLenum, GLenum, cl_image_format)) {
  CHECK_FORMATS(8, , GL_UNSIGNED_BYTE, CL_UNORM_INT8);
  CHECK_FORMATS(16, , GL_UNSIGNED_SHORT, CL_UNORM_INT16);
  CHECK_FORMATS(8_SNORM, , GL_BYTE, CL_SNORM_INT8);
  CHECK_FORMATS(16_SNORM, , GL_SHORT, CL_SNORM_INT16);
  CHECK_FORMATS(16F, , GL_HALF_FLOAT, CL_HALF_FLOAT);
  CHECK_FORMATS(32F, , GL_FLOAT, CL_FLOAT);
  CHECK_FORMATS(8I, _INTEGER, GL_BYTE, CL_SIGNED_INT8);
  CHECK_FORMATS(16I, _INTEGER, GL_SHORT, CL_SIGNED_INT16);
  CHECK_FORMATS(32I, _INTEGER, GL_INT, CL_SIGNED_INT32);
  CHECK_FORMATS(8UI, _INTEGER, GL_UNSIGNED_BYTE, CL_UNSIGNED_INT8);
  CHECK_FORMATS(16UI, _INTEGER, GL_UNSIGNED_SHORT, CL_UNSIGNED_INT16);
  CHECK_FORMATS(32UI, _INTEGER, GL_UNSIGNED_INT, CL_UNSIGNED_INT32);
}

/* Only OpenGL ES has this internal format. */
static void check_bgra(void) {
  unsigned char pixels[MAX_BYTES];
  fill_pattern(pixels, sizeof pixels, 0);
  GLuint name = new_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_BGRA, WIDTH, HEIGHT, 0, GL_BGRA, GL_UNSIGNED_BYTE, pixels);
  exchange_by_two(share_texture(GL_TEXTURE_2D, 0, name), share_texture(GL_TEXTURE_2D, 0, name),
                  (size_t[]){WIDTH, HEIGHT, 1});
}

static void formats(void) {
  for_each_format(check_format);
  if (is_es) check_bgra();
}

/* Shares a level of the bound texture, which holds the first pattern. */
static void check_level(GLenum target, int level, GLuint name, cl_gl_object_type type,
                        const size_t region[3]) {
  OK(glGetError());
  cl_mem image = share_texture(target, level, name);
  cl_uint got[2];
  OK(clGetGLObjectInfo(image, &got[0], &got[1]));
  EQUAL(got[0], type);
  EQUAL(got[1], name);
  OK(clGetGLTextureInfo(image, CL_GL_TEXTURE_TARGET, 4, &got[0], NULL));
  OK(clGetGLTextureInfo(image, CL_GL_MIPMAP_LEVEL, 4, &got[1], NULL));
  EQUAL(got[0], target);
  EQUAL(got[1], level);
  exchange_by_two(image, share_texture(target, level, name), region);
}

/* Level 1 of textures whose level 0 has 10 x 6 x 4 pixels, and a face's 6 x 6. */
static void check_targets(GLenum internal, GLenum type) {
  unsigned char pixels[MAX_BYTES];
  fill_pattern(pixels, sizeof pixels, 0);

  GLuint name = new_texture(GL_TEXTURE_3D);
  glTexStorage3D(GL_TEXTURE_3D, 3, internal, 10, 6, 4);
  glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
  glTexSubImage3D(GL_TEXTURE_3D, 1, 0, 0, 0, 5, 3, 2, GL_RGBA, type, pixels);
  check_level(GL_TEXTURE_3D, 1, name, CL_GL_OBJECT_TEXTURE3D, (size_t[]){5, 3, 2});

  name = new_texture(GL_TEXTURE_2D_ARRAY);
  glTexStorage3D(GL_TEXTURE_2D_ARRAY, 4, internal, 10, 6, 4);
  glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
  glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 1, 0, 0, 0, 5, 3, 4, GL_RGBA, type, pixels);
  check_level(GL_TEXTURE_2D_ARRAY, 1, name, CL_GL_OBJECT_TEXTURE2D_ARRAY, (size_t[]){5, 3, 4});

  name = new_texture(GL_TEXTURE_CUBE_MAP);
  glTexStorage2D(GL_TEXTURE_CUBE_MAP, 2, internal, 6, 6);
  for (GLenum face = GL_TEXTURE_CUBE_MAP_POSITIVE_X; face <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
       face++) {
    glTexSubImage2D(face, 1, 0, 0, 3, 3, GL_RGBA, type, pixels);
    check_level(face, 1, name, CL_GL_OBJECT_TEXTURE2D, (size_t[]){3, 3, 1});
  }
  if (is_es) return;

  name = new_texture(GL_TEXTURE_1D);
  glTexStorage1D(GL_TEXTURE_1D, 2, internal, 10);
  glTexSubImage1D(GL_TEXTURE_1D, 1, 0, 5, GL_RGBA, type, pixels);
  check_level(GL_TEXTURE_1D, 1, name, CL_GL_OBJECT_TEXTURE1D, (size_t[]){5, 1, 1});

  name = new_texture(GL_TEXTURE_1D_ARRAY);
  glTexStorage2D(GL_TEXTURE_1D_ARRAY, 2, internal, 10, 6);
  glTexSubImage2D(GL_TEXTURE_1D_ARRAY, 1, 0, 0, 5, 6, GL_RGBA, type, pixels);
  check_level(GL_TEXTURE_1D_ARRAY, 1, name, CL_GL_OBJECT_TEXTURE1D_ARRAY, (size_t[]){5, 6, 1});

  name = new_texture(GL_TEXTURE_RECTANGLE);
  glTexImage2D(GL_TEXTURE_RECTANGLE, 0, internal, 5, 3, 0, GL_RGBA, type, pixels);
  check_level(GL_TEXTURE_RECTANGLE, 0, name, CL_GL_OBJECT_TEXTURE2D, (size_t[]){5, 3, 1});
}

static void targets(void) {
  check_targets(GL_RGBA8, GL_UNSIGNED_BYTE);
  check_targets(GL_RGBA16_SNORM, GL_SHORT);
}

static void buffer_texture(void) {
  unsigned char pixels[40];
  fill_pattern(pixels, sizeof pixels, 0);
  GLuint buffer = new_gl_buffer(0);
  glBufferSubData(GL_ARRAY_BUFFER, 256, sizeof pixels, pixels);
  GLuint name = new_texture(GL_TEXTURE_BUFFER);
  glTexBufferRange(GL_TEXTURE_BUFFER, GL_RGBA8, buffer, 256, sizeof pixels);
  check_level(GL_TEXTURE_BUFFER, 0, name, CL_GL_OBJECT_TEXTURE_BUFFER, (size_t[]){10, 1, 1});
  EQUAL(gl_int_at(buffer, 63), 63);
  EQUAL(gl_int_at(buffer, 74), 74);
  REFUSED(clCreateFromGLTexture(context, 0, GL_TEXTURE_BUFFER, 1, name, &status),
          CL_INVALID_MIP_LEVEL);
}

/* OpenGL is never told to finish, and its framebuffer stays bound throughout. */
static void shade(cl_mem source, GLuint source_framebuffer, cl_mem target) {
  cl_kernel kernel = new_kernel(
      "kernel void run(read_only image2d_t from, write_only image2d_t to) {"
      "  int2 at = (int2)(get_global_id(0), get_global_id(1));"
      "  write_imagef(to, at, read_imagef(from, at) + (float4)(at.x, at.y, 0, 0) / 255);"
      "}",
      "");
  cl_mem both[] = {source, target};
  size_t range[] = {WIDTH, HEIGHT};
  OK(clSetKernelArg(kernel, 0, sizeof source, &source));
  OK(clSetKernelArg(kernel, 1, sizeof target, &target));
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, source_framebuffer);
  for (int frame = 1; frame <= 3; frame++) {
    glClearColor(0, 0, frame * 50 / 255.0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    OK(clEnqueueAcquireGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL));
    OK(clEnqueueReleaseGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clFinish(queue));
    unsigned pixels[HEIGHT][WIDTH];
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (unsigned y = 0; y < HEIGHT; y++) {
      for (unsigned x = 0; x < WIDTH; x++) {
        EQUAL(pixels[y][x], 0xff000000 | frame * 50 << 16 | y << 8 | x);
      }
    }
  }
}

static void pixels_of_a_kernel(void) {
  GLuint texture = new_rgba_texture(), renderbuffer = new_renderbuffer(GL_RGBA8, 0);
  GLuint of_texture, of_renderbuffer;
  glGenFramebuffers(1, &of_texture);
  glGenFramebuffers(1, &of_renderbuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, of_texture);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  glBindFramebuffer(GL_FRAMEBUFFER, of_renderbuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
  cl_mem from_texture = clCreateFromGLTexture2D(context, 0, GL_TEXTURE_2D, 0, texture, &status);
  OK(status);
  cl_mem from_renderbuffer = share_renderbuffer(renderbuffer, CL_MEM_READ_WRITE);
  shade(from_texture, of_texture, from_renderbuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, of_texture);
  shade(from_renderbuffer, of_renderbuffer, from_texture);
}

#define REFUSED_TEXTURE(target, level, name, code) \
  REFUSED(clCreateFromGLTexture(context, 0, target, level, name, &status), code)

static void wrong_images(void) {
  GLuint name = new_rgba_texture();
  REFUSED_TEXTURE(GL_TEXTURE_2D, 0, 0, CL_INVALID_GL_OBJECT);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 0, 54321, CL_INVALID_GL_OBJECT);
  TRUE(!glIsTexture(54321));
  REFUSED_TEXTURE(GL_TEXTURE_3D, 0, name, CL_INVALID_GL_OBJECT);
  REFUSED_TEXTURE(GL_TEXTURE_CUBE_MAP, 0, name, CL_INVALID_VALUE);
  REFUSED_TEXTURE(GL_RENDERBUFFER, 0, name, CL_INVALID_VALUE);
  REFUSED(clCreateFromGLTexture3D(context, 0, GL_TEXTURE_2D, 0, name, &status), CL_INVALID_VALUE);
  REFUSED_TEXTURE(GL_TEXTURE_2D, -1, name, CL_INVALID_MIP_LEVEL);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 3, name, CL_INVALID_MIP_LEVEL);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 2, name, CL_INVALID_GL_OBJECT);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 0, name, CL_INVALID_GL_OBJECT);
  glTexImage2D(GL_TEXTURE_2D, 1, GL_RGBA, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  glTexImage2D(GL_TEXTURE_2D, 2, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
  cl_mem image = share_texture(GL_TEXTURE_2D, 2, name);
  EQUAL(clGetGLTextureInfo(image, CL_GL_MIPMAP_LEVEL, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clGetGLTextureInfo(image, CL_GL_NUM_SAMPLES, 4, &name, NULL), CL_INVALID_VALUE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 1);
  clCreateFromGLTexture(context, 0, GL_TEXTURE_2D, 0, name, &status);
  EQUAL(status, is_es ? CL_SUCCESS : CL_INVALID_MIP_LEVEL);

  name = new_texture(GL_TEXTURE_CUBE_MAP);
  glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, 0);
  REFUSED_TEXTURE(GL_TEXTURE_CUBE_MAP_POSITIVE_X, 0, name, CL_INVALID_GL_OBJECT);
  name = new_texture(GL_TEXTURE_2D);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 0, name, CL_INVALID_GL_OBJECT);
  glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT16, 2, 2);
  REFUSED_TEXTURE(GL_TEXTURE_2D, 0, name, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);

  REFUSED(clCreateFromGLRenderbuffer(context, 0, 54321, &status), CL_INVALID_GL_OBJECT);
  REFUSED(clCreateFromGLRenderbuffer(context, 0, new_renderbuffer(GL_RGBA8, 4), &status),
          CL_INVALID_OPERATION);
  OK(glGetError());
}

static void changed_texture(void) {
  GLuint name = new_rgba_texture();
  cl_mem image = share_texture(GL_TEXTURE_2D, 0, name);
  for (int round = 0; round < 2; round++) {
    if (round == 0)
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 99, 99, 0, GL_RGBA, GL_UNSIGNED_BYTE, 0);
    if (round == 1) glDeleteTextures(1, &name);
    cl_event event;
    OK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, &event));
    EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    give_back(image);
  }
}
