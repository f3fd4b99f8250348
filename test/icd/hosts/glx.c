/* Sharing with GLX, on the X display of the environment. */
#include "gl-host.h"

#include <GL/glx.h>

static Display *display;
static GLXContext gl_context;
static cl_mem mem;

#define PROPERTIES GL_PROPERTIES(gl_context, CL_GLX_DISPLAY_KHR, display)

static void open_gl(void) {
  display = XOpenDisplay(NULL);
  TRUE(display);
  int count;
  int wanted[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None};
  int size[] = {GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
  GLXFBConfig config = *glXChooseFBConfig(display, DefaultScreen(display), wanted, &count);
  GLXPbuffer drawable = glXCreatePbuffer(display, config, size);
  gl_context = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
  TRUE(glXMakeContextCurrent(display, drawable, drawable, gl_context));
}

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = 0;
  while (readdir(tasks)) count++;
  closedir(tasks);
  return count;
}

static void buffer(void) {
  context = clCreateContext(PROPERTIES, 1, &device, NULL, NULL, &status);
  OK(status);
  queue = new_queue(0);
  GLuint name = new_gl_buffer(0);
  mem = share_buffer(name, 0);
  acquire(mem);
  OK(clEnqueueCopyBuffer(queue, mem, mem, 36, 0, 4, 0, NULL, NULL));
  give_back(mem);
  EQUAL(gl_int_at(name, 0), 9);
  TRUE(glXGetCurrentContext() == gl_context);
}

static void wrong_context(void) {
  REFUSED(clCreateContext(GL_PROPERTIES(&mem, CL_GLX_DISPLAY_KHR, display), 1, &device, NULL, NULL,
                          &status),
          CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
}

/* The last context's thread may still be on its way out. */
static void released_contexts(void) {
  int before = count_threads();
  for (int i = 0; i < 4; i++) {
    OK(clReleaseContext(clCreateContext(PROPERTIES, 1, &device, NULL, NULL, &status)));
  }
  TRUE(count_threads() < before + 4);
}

static void closed_display(void) {
  glXMakeContextCurrent(display, None, None, NULL);
  glXDestroyContext(display, gl_context);
  XCloseDisplay(display);
  acquire(mem);
  EQUAL(clFinish(queue), CL_INVALID_GL_OBJECT);
  OK(clReleaseMemObject(mem));
  OK(clReleaseCommandQueue(queue));
  OK(clReleaseContext(context));
}

static const struct scenario scenarios[] = {
    {"a buffer", buffer},
    {"a wrong context", wrong_context},
    {"released contexts", released_contexts},
    {"a display that is closed first", closed_display},
    {NULL, NULL},
};

int main(void) {
  find_device();
  open_gl();
  run_all(scenarios);
}
