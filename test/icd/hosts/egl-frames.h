/*
 * The scenarios of egl.c in which OpenGL binds its objects once and then works on them frame after
 * frame. A driver that keeps a second copy of an object has no binding to tell it that this is old.
 *
 * In each frame a shader computes a result from a source, and OpenCL copies it back to the source.
 */

#define FRAMES 4
#define SIDE 5
#define LAYERS 2
#define SOURCE_BYTES 512

static void add_shader(GLuint program, GLenum stage, const char *text) {
  const char *parts[] = {is_es ? "#version 320 es\nprecision highp float;\n" : "#version 430\n",
                         text};
  GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 2, parts, NULL);
  glCompileShader(shader);
  glAttachShader(program, shader);
}

static void link_and_use(GLuint program) {
  glLinkProgram(program);
  glUseProgram(program);
  OK(glGetError());
}

static void use_compute_shader(const char *text) {
  GLuint program = glCreateProgram();
  add_shader(program, GL_COMPUTE_SHADER, text);
  link_and_use(program);
}

static void compute(void) {
  glDispatchCompute(1, 1, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

/* A draw needs a vertex array and a complete framebuffer, also if it uses neither. */
static void prepare_to_draw(void) {
  GLuint array, framebuffer;
  glGenVertexArrays(1, &array);
  glBindVertexArray(array);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                            new_renderbuffer(GL_RGBA8, 0));
  glViewport(0, 0, SIDE, SIDE);
}

/* ---- Buffers ---- */

static void count_in_buffers(GLuint source, GLuint result, void (*add_one)(void)) {
  cl_mem both[] = {share_buffer(source, 0), share_buffer(result, 0)};
  for (int frame = 1; frame <= FRAMES; frame++) {
    add_one();
    OK(glGetError());
    int value;
    OK(clEnqueueAcquireGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, both[1], CL_TRUE, 0, 4, &value, 0, NULL, NULL));
    EQUAL(value, frame);
    OK(clEnqueueCopyBuffer(queue, both[1], both[0], 0, 0, 4, 0, NULL, NULL));
    OK(clEnqueueReleaseGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clFinish(queue));
  }
}

static void feed_back_a_vertex(void) {
  glBeginTransformFeedback(GL_POINTS);
  glDrawArrays(GL_POINTS, 0, 1);
  glEndTransformFeedback();
}

static void bound_vertices(void) {
  prepare_to_draw();
  GLuint program = glCreateProgram();
  add_shader(program, GL_VERTEX_SHADER,
             "layout(location = 0) in int source; flat out int result;"
             "void main() { result = source + 1; }");
  add_shader(program, GL_FRAGMENT_SHADER, "void main() {}");
  glTransformFeedbackVaryings(program, 1, (const char *[]){"result"}, GL_SEPARATE_ATTRIBS);
  link_and_use(program);
  GLuint result = new_gl_buffer(0), source = new_gl_buffer(0);
  glVertexAttribIPointer(0, 1, GL_INT, 0, NULL);
  glEnableVertexAttribArray(0);
  glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, result);
  count_in_buffers(source, result, feed_back_a_vertex);
}

static void bound_blocks(void) {
  use_compute_shader(
      "layout(local_size_x = 1) in;"
      "layout(binding = 0) uniform Source { int source; };"
      "layout(binding = 0) buffer Result { int result; };"
      "void main() { result = source + 1; }");
  GLuint source = new_gl_buffer(0), result = new_gl_buffer(0);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, source);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, result);
  count_in_buffers(source, result, compute);
}

/* ---- Textures ---- */

struct texture_kind {
  GLenum target;
  /* The target that is shared. */
  GLenum image;
  /* How the names of its types end in a shader. */
  const char *suffix;
  /* A place in the first pixel, for a sampler and for an image. */
  const char *sampled_at;
  const char *stored_at;
  bool is_in_es;
};

static const struct texture_kind texture_kinds[] = {
    {GL_TEXTURE_2D, GL_TEXTURE_2D, "2D", "vec2(0)", "ivec2(0)", true},
    {GL_TEXTURE_3D, GL_TEXTURE_3D, "3D", "vec3(0)", "ivec3(0)", true},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_2D_ARRAY, "2DArray", "vec3(0)", "ivec3(0)", true},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_CUBE_MAP_POSITIVE_X, "Cube", "vec3(1.001, 1, 1)", "ivec3(0)",
     true},
    {GL_TEXTURE_1D, GL_TEXTURE_1D, "1D", "0.0", "0", false},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_1D_ARRAY, "1DArray", "vec2(0)", "ivec2(0)", false},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_RECTANGLE, "2DRect", "vec2(0)", "ivec2(0)", false},
};

static const char black[16 * SIDE * SIDE * LAYERS];

static GLuint new_black_texture(const struct texture_kind *kind, GLenum internal) {
  GLenum target = kind->target, type = internal == GL_RGBA8 ? GL_UNSIGNED_BYTE : GL_BYTE;
  GLuint name = new_texture(target);
  if (target == GL_TEXTURE_1D) {
    glTexStorage1D(target, 1, internal, SIDE);
    glTexSubImage1D(target, 0, 0, SIDE, GL_RGBA, type, black);
  } else if (target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY) {
    glTexStorage3D(target, 1, internal, SIDE, SIDE, LAYERS);
    glTexSubImage3D(target, 0, 0, 0, 0, SIDE, SIDE, LAYERS, GL_RGBA, type, black);
  } else {
    glTexStorage2D(target, 1, internal, SIDE, SIDE);
    glTexSubImage2D(kind->image, 0, 0, 0, SIDE, SIDE, GL_RGBA, type, black);
  }
  return name;
}

static void blink(GLenum target, GLuint source, GLuint result, void (*invert)(void)) {
  const size_t origin[3] = {0}, region[] = {1, 1, 1};
  cl_mem both[] = {share_texture(target, 0, source), share_texture(target, 0, result)};
  for (int frame = 1; frame <= FRAMES; frame++) {
    invert();
    OK(glGetError());
    char pixel[16] = {0};
    OK(clEnqueueAcquireGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clEnqueueReadImage(queue, both[1], CL_TRUE, origin, region, 0, 0, pixel, 0, NULL, NULL));
    bool is_lit = memcmp(pixel, black, sizeof pixel);
    EQUAL(is_lit, frame % 2);
    OK(clEnqueueCopyImage(queue, both[1], both[0], origin, origin, region, 0, NULL, NULL));
    OK(clEnqueueReleaseGLObjects(queue, 2, both, 0, NULL, NULL));
    OK(clFinish(queue));
  }
}

static void draw_a_triangle(void) {
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* The source is bound. The prefix is that of the shader's types for its channels. */
static void blink_by_drawing(const struct texture_kind *kind, const char *prefix, GLuint source,
                             GLuint result) {
  char text[SOURCE_BYTES];
  snprintf(text, sizeof text,
           "uniform highp %ssampler%s source; out %svec4 result;"
           "void main() { result = %svec4(!bool(texture(source, %s).x)); }",
           prefix, kind->suffix, prefix, prefix, kind->sampled_at);
  GLuint program = glCreateProgram();
  add_shader(program, GL_VERTEX_SHADER,
             "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1,"
             "                                 gl_VertexID / 2 * 4 - 1, 0, 1); }");
  add_shader(program, GL_FRAGMENT_SHADER, text);
  link_and_use(program);
  prepare_to_draw();
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, result, 0);
  blink(kind->image, source, result, draw_a_triangle);
}

static void draw_to_texture(const struct texture_kind *kind) {
  GLuint result = new_black_texture(kind, GL_RGBA8), source = new_black_texture(kind, GL_RGBA8);
  blink_by_drawing(kind, "", source, result);
}

static const char *shader_prefix(cl_channel_type type) {
  if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32) return "i";
  return type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? "u" : "";
}

static void draw_in_format(GLenum internal, GLenum format, GLenum type, cl_image_format image) {
  GLuint result = new_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, internal, SIDE, SIDE, 0, format, type, NULL);
  GLuint source = new_texture(GL_TEXTURE_2D);
  glTexImage2D(GL_TEXTURE_2D, 0, internal, SIDE, SIDE, 0, format, type, black);
  blink_by_drawing(&texture_kinds[0], shader_prefix(image.image_channel_data_type), source, result);
}

static void store_to_texture(const struct texture_kind *kind) {
  char text[SOURCE_BYTES];
  snprintf(text, sizeof text,
           "layout(local_size_x = 1) in; uniform highp sampler%s source;"
           "layout(rgba8_snorm) writeonly uniform highp image%s result;"
           "void main() { imageStore(result, %s, 1.0 - texture(source, %s)); }",
           kind->suffix, kind->suffix, kind->stored_at, kind->sampled_at);
  use_compute_shader(text);
  GLuint result = new_black_texture(kind, GL_RGBA8_SNORM);
  GLuint source = new_black_texture(kind, GL_RGBA8_SNORM);
  glBindImageTexture(0, result, 0, GL_TRUE, 0, GL_WRITE_ONLY, GL_RGBA8_SNORM);
  blink(kind->image, source, result, compute);
}

static void for_each_kind(void (*check)(const struct texture_kind *)) {
  for (size_t i = 0; i < sizeof texture_kinds / sizeof *texture_kinds; i++) {
    if (!is_es || texture_kinds[i].is_in_es) check(&texture_kinds[i]);
  }
}

static void bound_attachments(void) {
  for_each_kind(draw_to_texture);
}

static void bound_images(void) {
  for_each_kind(store_to_texture);
}

static void bound_formats(void) {
  for_each_format(draw_in_format);
  draw_in_format(GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, (cl_image_format){CL_RGBA, CL_UNORM_INT8});
  if (!is_es) return;
  draw_in_format(GL_BGRA, GL_BGRA, GL_UNSIGNED_BYTE, (cl_image_format){CL_BGRA, CL_UNORM_INT8});
}
