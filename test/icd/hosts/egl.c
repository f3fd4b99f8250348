/* Sharing with EGL, without a window. Usage: egl opengl|es [gpu] */
#include "gl-host.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

static bool is_es;
static EGLDisplay display;
static EGLContext gl_context;

#include "egl-images.h"

#include "egl-frames.h"

#define PROPERTIES GL_PROPERTIES(gl_context, CL_EGL_DISPLAY_KHR, display)

/* Mesa has the surfaceless platform, and NVIDIA that of devices. */
static void open_display(void) {
  display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  if (eglInitialize(display, NULL, NULL)) return;
  PFNEGLQUERYDEVICESEXTPROC query = (void *)eglGetProcAddress("eglQueryDevicesEXT");
  EGLDeviceEXT first;
  EGLint count = 0;
  TRUE(query && query(1, &first, &count) && count == 1);
  display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, first, NULL);
  TRUE(eglInitialize(display, NULL, NULL));
}

static EGLContext new_gl_context(EGLint on_reset) {
  EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                         is_es ? 3 : 4,
                         EGL_CONTEXT_MINOR_VERSION,
                         is_es ? 2 : 3,
                         EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                         on_reset,
                         EGL_NONE};
  if (!on_reset) attributes[4] = EGL_NONE;
  TRUE(eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API));
  EGLContext made = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
  TRUE(made);
  return made;
}

static void make_current(EGLContext wanted) {
  TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, wanted));
}

static cl_kernel doubling;

static void set_doubled(cl_mem mem) {
  OK(clSetKernelArg(doubling, 0, sizeof mem, &mem));
}

static void double_ints(cl_mem mem, size_t count) {
  set_doubled(mem);
  acquire(mem);
  OK(launch(queue, doubling, count));
  give_back(mem);
}

static void queries(void) {
  char extensions[4096];
  OK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  TRUE(strstr(extensions, "cl_khr_gl_sharing"));
  clGetGLContextInfoKHR_fn ask =
      clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR");
  cl_device_id got[16], want[16];
  cl_uint count;
  size_t size;
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, want, &count));
  OK(ask(PROPERTIES, CL_DEVICES_FOR_GL_CONTEXT_KHR, sizeof got, got, &size));
  EQUAL(size, count * sizeof *got);
  EQUAL(memcmp(got, want, size), 0);
  OK(ask(PROPERTIES, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof *got, got, NULL));
  TRUE(got[0] == want[0]);
  EQUAL(ask(PROPERTIES, CL_CONTEXT_DEVICES, 0, NULL, &size), CL_INVALID_VALUE);
  EQUAL(ask(GL_PROPERTIES(NULL, CL_EGL_DISPLAY_KHR, NULL), CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, NULL,
            &size),
        CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
  EQUAL(ask(GL_PROPERTIES(&size, CL_EGL_DISPLAY_KHR, display), CL_DEVICES_FOR_GL_CONTEXT_KHR, 0,
            NULL, &size),
        CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR);
}

static void buffers(void) {
  GLuint name = new_gl_buffer(1);
  cl_mem mem = share_buffer(name, CL_MEM_WRITE_ONLY);
  int seven = 7;
  acquire(mem);
  OK(clEnqueueFillBuffer(queue, mem, &seven, 4, 0, 8, 0, NULL, NULL));
  give_back(mem);
  EQUAL(gl_int_at(name, 1), 7);
  EQUAL(gl_int_at(name, 2), 3);

  mem = share_buffer(name, CL_MEM_READ_WRITE);
  cl_buffer_region region = {512, 8};
  cl_mem part = clCreateSubBuffer(mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  set_doubled(part);
  EQUAL(launch(queue, doubling, 2), CL_INVALID_OPERATION);
  EQUAL(clEnqueueAcquireGLObjects(queue, 1, &part, 0, NULL, NULL), CL_INVALID_GL_OBJECT);
  acquire(mem);
  OK(launch(queue, doubling, 2));
  acquire(mem);
  give_back(mem);
  EQUAL(gl_int_at(name, 129), 260);
  EQUAL(gl_int_at(name, 130), 131);
}

static void immutable_buffer(void) {
  int values[] = {1, 2, 3};
  GLuint name;
  glGenBuffers(1, &name);
  glBindBuffer(GL_COPY_READ_BUFFER, name);
  PFNGLBUFFERSTORAGEPROC allocate =
      (void *)eglGetProcAddress(is_es ? "glBufferStorageEXT" : "glBufferStorage");
  allocate(GL_COPY_READ_BUFFER, sizeof values, values, 0);
  double_ints(share_buffer(name, 0), 3);
  GLuint readable = new_gl_buffer(0);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_ARRAY_BUFFER, 0, 0, sizeof values);
  EQUAL(gl_int_at(readable, 2), 6);
}

static void read_only(void) {
  GLuint name = new_gl_buffer(0);
  cl_mem mem = share_buffer(name, CL_MEM_READ_ONLY);
  int value;
  acquire(mem);
  OK(clEnqueueReadBuffer(queue, mem, CL_TRUE, 20, 4, &value, 0, NULL, NULL));
  EQUAL(value, 5);
  cl_kernel reading = new_kernel("kernel void run(global const int *x) {}", "");
  OK(clSetKernelArg(reading, 0, sizeof mem, &mem));
  OK(launch(queue, reading, 1));
  glBufferSubData(GL_ARRAY_BUFFER, 0, 4, &value);
  glFinish();
  give_back(mem);
  EQUAL(gl_int_at(name, 0), 5);

  /* The flag binds only kernels. */
  acquire(mem);
  OK(clEnqueueWriteBuffer(queue, mem, CL_TRUE, 4, 4, &value, 0, NULL, NULL));
  give_back(mem);
  EQUAL(gl_int_at(name, 1), 5);
}

static void untouched_state(void) {
  GLuint shared = new_rgba_texture(), bound = new_rgba_texture(), buffer = new_gl_buffer(0);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
  glEnable(12345);
  cl_mem image = share_texture(GL_TEXTURE_2D, 0, shared);
  acquire(image);
  OK(clEnqueueFillImage(queue, image, (float[4]){1}, (size_t[3]){0}, (size_t[]){1, 1, 1}, 0, NULL,
                        NULL));
  give_back(image);
  REFUSED_TEXTURE(GL_TEXTURE_3D, 0, shared, CL_INVALID_GL_OBJECT);
  TRUE(eglGetCurrentContext() == gl_context);
  EQUAL(glGetError(), GL_INVALID_ENUM);
  OK(glGetError());
  GLint expected[][2] = {{GL_TEXTURE_BINDING_2D, bound},
                         {GL_PIXEL_PACK_BUFFER_BINDING, buffer},
                         {GL_UNPACK_ROW_LENGTH, 77},
                         {GL_PACK_ALIGNMENT, 4}};
  for (int i = 0; i < 4; i++) {
    GLint value;
    glGetIntegerv(expected[i][0], &value);
    EQUAL(value, expected[i][1]);
  }
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

static void *share_and_double(void *name) {
  double_ints(share_buffer(*(GLuint *)name, 0), INTS);
  return NULL;
}

static void other_contexts(void) {
  GLuint name = new_gl_buffer(0);
  glFinish();
  pthread_t thread;
  pthread_create(&thread, NULL, share_and_double, &name);
  pthread_join(thread, NULL);
  EGLContext stranger = new_gl_context(0);
  make_current(stranger);
  share_and_double(&name);
  TRUE(eglGetCurrentContext() == stranger);
  make_current(gl_context);
  EQUAL(gl_int_at(name, INTS - 1), 4 * (INTS - 1));
}

static void events(void) {
  cl_command_queue unordered =
      new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
  GLuint name = new_gl_buffer(0);
  cl_mem mem = share_buffer(name, 0);
  cl_event gate = new_user_event(), acquired, doubled, released;
  size_t count = INTS;
  set_doubled(mem);
  OK(clEnqueueAcquireGLObjects(unordered, 1, &mem, 1, &gate, &acquired));
  OK(clEnqueueNDRangeKernel(queue, doubling, 1, NULL, &count, NULL, 1, &acquired, &doubled));
  OK(clEnqueueReleaseGLObjects(unordered, 1, &mem, 1, &doubled, &released));
  int late = 21;
  glBufferSubData(GL_ARRAY_BUFFER, 0, 4, &late);
  glFinish();
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &released));
  EQUAL(gl_int_at(name, 0), 42);

  cl_command_type type;
  cl_ulong start, end;
  OK(clGetEventInfo(released, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  EQUAL(type, CL_COMMAND_RELEASE_GL_OBJECTS);
  OK(clGetEventProfilingInfo(acquired, CL_PROFILING_COMMAND_START, 8, &start, NULL));
  OK(clGetEventProfilingInfo(acquired, CL_PROFILING_COMMAND_END, 8, &end, NULL));
  TRUE(start < end);

  /* After an acquire that fails, OpenCL's older bytes must stay where they are. */
  glBufferSubData(GL_ARRAY_BUFFER, 0, 4, &late);
  gate = new_user_event();
  OK(clEnqueueAcquireGLObjects(queue, 1, &mem, 1, &gate, &acquired));
  OK(launch(queue, doubling, INTS));
  OK(clSetUserEventStatus(gate, -1));
  give_back(mem);
  EQUAL(gl_int_at(name, 0), 21);
}

static void unacquired(void) {
  cl_mem mem = share_buffer(new_gl_buffer(0), 0);
  int value;
  set_doubled(mem);
  acquire(mem);
  /* A launch that is repeated gets no reply, unless something has made it doubtful. */
  for (int i = 0; i < 4; i++) OK(launch(queue, doubling, INTS));
  give_back(mem);
  EQUAL(launch(queue, doubling, INTS), CL_INVALID_OPERATION);
  EQUAL(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
        CL_INVALID_OPERATION);
  REFUSED(clEnqueueMapBuffer(queue, mem, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &status),
          CL_INVALID_OPERATION);
}

static void wrong_buffers(void) {
  GLuint name = new_gl_buffer(0), empty;
  glGenBuffers(1, &empty);
  glBindBuffer(GL_ARRAY_BUFFER, empty);
  REFUSED(clCreateFromGLBuffer(context, 0, empty, &status), CL_INVALID_GL_OBJECT);
  REFUSED(clCreateFromGLBuffer(context, 0, 54321, &status), CL_INVALID_GL_OBJECT);
  REFUSED(clCreateFromGLBuffer(context, CL_MEM_ALLOC_HOST_PTR, name, &status), CL_INVALID_VALUE);
  cl_mem mem = share_buffer(name, 0), plain = new_buffer(0, 4, NULL);
  size_t size;
  OK(clGetGLObjectInfo(mem, NULL, NULL));
  EQUAL(clGetGLObjectInfo(plain, NULL, NULL), CL_INVALID_GL_OBJECT);
  EQUAL(clGetGLTextureInfo(mem, CL_GL_MIPMAP_LEVEL, 0, NULL, &size), CL_INVALID_GL_OBJECT);
  EQUAL(clEnqueueAcquireGLObjects(queue, 2, (cl_mem[]){mem, plain}, 0, NULL, NULL),
        CL_INVALID_GL_OBJECT);
  EQUAL(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, 8, &size, 0, NULL, NULL), CL_INVALID_OPERATION);
  EQUAL(clEnqueueAcquireGLObjects(queue, 1, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clEnqueueReleaseGLObjects(queue, 0, &mem, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clEnqueueReleaseGLObjects(queue, 1, (cl_mem *)&queue, 0, NULL, NULL),
        CL_INVALID_MEM_OBJECT);
  EQUAL(clEnqueueAcquireGLObjects(queue, 1, &mem, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  OK(clEnqueueAcquireGLObjects(queue, 0, NULL, 0, NULL, NULL));
}

#define REFUSED_CONTEXT(properties, code) \
  REFUSED(clCreateContext(properties, 1, &device, NULL, NULL, &status), code)

static void missing_context(void) {
  int nothing;
  cl_int missing = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
  REFUSED_CONTEXT(GL_PROPERTIES(NULL, CL_EGL_DISPLAY_KHR, display), missing);
  REFUSED_CONTEXT(GL_PROPERTIES(gl_context, CL_EGL_DISPLAY_KHR, NULL), missing);
  REFUSED_CONTEXT(GL_PROPERTIES(&nothing, CL_EGL_DISPLAY_KHR, display), missing);
  REFUSED_CONTEXT(GL_PROPERTIES(gl_context, CL_EGL_DISPLAY_KHR, &nothing), missing);
  REFUSED_CONTEXT(GL_PROPERTIES(gl_context, CL_WGL_HDC_KHR, display), CL_INVALID_OPERATION);
  REFUSED_CONTEXT(GL_PROPERTIES(gl_context, CL_CONTEXT_INTEROP_USER_SYNC, 0), CL_INVALID_PROPERTY);

  GLuint name = new_gl_buffer(0);
  cl_mem mem = share_buffer(name, 0);
  cl_context plain = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  cl_command_queue other = clCreateCommandQueue(plain, device, 0, &status);
  REFUSED(clCreateFromGLBuffer(plain, 0, name, &status), CL_INVALID_CONTEXT);
  EQUAL(clEnqueueAcquireGLObjects(other, 1, &mem, 0, NULL, NULL), CL_INVALID_CONTEXT);
}

/* Each device doubles the buffer in turn. This replaces the context, so it comes last. */
static void all_devices(void) {
  gl_context = new_gl_context(EGL_LOSE_CONTEXT_ON_RESET);
  context = clCreateContextFromType(PROPERTIES, CL_DEVICE_TYPE_ALL, NULL, NULL, &status);
  OK(status);
  make_current(gl_context);
  cl_device_id devices[16];
  size_t size;
  OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size));
  doubling = new_kernel(DOUBLING_ALL, "");
  GLuint name = new_gl_buffer(0);
  cl_mem mem = share_buffer(name, 0);
  for (size_t i = 0; i < size / sizeof *devices; i++) {
    device = devices[i];
    queue = new_queue(0);
    double_ints(mem, INTS);
    EQUAL(gl_int_at(name, 3), 6 << i);
  }
}

static const struct scenario scenarios[] = {
    {"queries", queries},
    {"buffers", buffers},
    {"an immutable buffer", immutable_buffer},
    {"a read-only buffer", read_only},
    {"the pixels of a kernel", pixels_of_a_kernel},
    {"every target", targets},
    {"a buffer texture", buffer_texture},
    {"the host's state", untouched_state},
    {"every format", formats},
    {"vertices that stay bound", bound_vertices},
    {"blocks that stay bound", bound_blocks},
    {"attachments that stay bound", bound_attachments},
    {"images that stay bound", bound_images},
    {"every format that stays bound", bound_formats},
    {"no or another current context", other_contexts},
    {"events", events},
    {"an unacquired object", unacquired},
    {"wrong buffers", wrong_buffers},
    {"wrong images", wrong_images},
    {"a changed texture", changed_texture},
    {"a missing context", missing_context},
    {"a robust context with all devices", all_devices},
    {NULL, NULL},
};

int main(int count, char **arguments) {
  is_es = strcmp(arguments[1], "es") == 0;
  find_device();
  if (count > 2 && clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return NO_GPU;
  open_display();
  gl_context = new_gl_context(0);
  make_current(gl_context);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  context = clCreateContext(PROPERTIES, 1, &device, NULL, NULL, &status);
  OK(status);
  queue = new_queue(0);
  doubling = new_kernel(DOUBLING_ALL, "");
  run_all(scenarios);
}
