/* What the hosts that share with OpenGL have in common. Each prints the scenarios that held. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define GL_GLEXT_PROTOTYPES
#include "host.h"

#include <CL/cl_gl.h>
#include <GL/gl.h>
#include <stdbool.h>

/* For the calls that make an object. */
#define REFUSED(call, code) (TRUE((call) == NULL), EQUAL(status, code))

#define GL_PROPERTIES(gl_context, display_key, display)                                           \
  ((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform,                \
                             CL_GL_CONTEXT_KHR, (cl_context_properties)(gl_context), display_key, \
                             (cl_context_properties)(display), 0})

#define INTS 1000

static GLuint new_gl_buffer(int first) {
  int values[INTS];
  for (int i = 0; i < INTS; i++) values[i] = first + i;
  GLuint name;
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, sizeof values, values, GL_STATIC_DRAW);
  return name;
}

static int gl_int_at(GLuint buffer, int index) {
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  int value = *(int *)glMapBufferRange(GL_ARRAY_BUFFER, 4 * index, 4, GL_MAP_READ_BIT);
  glUnmapBuffer(GL_ARRAY_BUFFER);
  return value;
}

static cl_mem share_buffer(GLuint name, cl_mem_flags flags) {
  cl_mem mem = clCreateFromGLBuffer(context, flags, name, &status);
  OK(status);
  return mem;
}

static void acquire(cl_mem mem) {
  OK(clEnqueueAcquireGLObjects(queue, 1, &mem, 0, NULL, NULL));
}

static void give_back(cl_mem mem) {
  OK(clEnqueueReleaseGLObjects(queue, 1, &mem, 0, NULL, NULL));
  OK(clFinish(queue));
}

#define DOUBLING_ALL "kernel void run(global int *x) { x[get_global_id(0)] *= 2; }"

static cl_int launch(cl_command_queue on, cl_kernel kernel, size_t count) {
  return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
}

static void run_all(const struct scenario *scenario) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (; scenario->name; scenario++) {
    scenario->run();
    puts(scenario->name);
  }
}
