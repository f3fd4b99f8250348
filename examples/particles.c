/*
 * A kernel moves particles in an OpenGL vertex buffer, and OpenGL draws them. Nothing in it is
 * particular to WeftCL.
 *
 *   sudo apt install gcc ocl-icd-opencl-dev libglut-dev libegl-dev libegl-mesa0 libpng-dev
 *   cc particles.c -o particles -lOpenCL -lGL -lEGL -lglut -lpng
 *   npx weftcl exec -- ./particles                 # in a window, until Escape
 *   npx weftcl exec -- ./particles particles.png   # with no display
 */
#define CL_TARGET_OPENCL_VERSION 300
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/freeglut.h>
#include <GL/glx.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 100000
#define SIDE 640
#define FRAME_MILLISECONDS 16
#define FRAMES_BEFORE_PICTURE 150
#define ESCAPE 27

/* A particle is a position and a colour, of four floats each. */
#define PARTICLE_BYTES 32

static const char *source =
    "typedef struct { float4 position, color; } Particle;\n"
    "\n"
    "float random(uint *state) {\n"
    "  *state = (*state ^ *state >> 15) * 0x2c1b3c6d + 0x9e3779b9;\n"
    "  return (*state >> 8) * 0x1p-24f;\n"
    "}\n"
    "\n"
    "/* A fountain. Each particle is launched anew every 120 frames. */\n"
    "kernel void advance(global Particle *particles, global float2 *velocities, uint frame) {\n"
    "  uint i = get_global_id(0), age = (frame + i) % 120, seed = i * 0x9e3779b9 + frame;\n"
    "  float2 position = particles[i].position.xy, velocity = velocities[i];\n"
    "  if (age == 0 || frame == 0) {\n"
    "    float spread = random(&seed) + random(&seed) - 1;\n"
    "    position = (float2)(0, -0.9f);\n"
    "    velocity = (float2)(0.6f * spread, 2.4f + 1.3f * random(&seed) - fabs(spread));\n"
    "  }\n"
    "  velocity.y -= 4.0f / 60;\n"
    "  position += velocity / 60;\n"
    "  if (position.y < -0.9f) velocity.y = 0.4f * fabs(velocity.y);\n"
    "  velocities[i] = velocity;\n"
    "  particles[i].position = (float4)(position, 0, 1);\n"
    "  particles[i].color = mix((float4)(0.5f, 0.25f, 0.05f, 1), (float4)(0.05f, 0.15f, 0.5f, 1),\n"
    "                           age / 120.0f);\n"
    "}\n";

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem particles;

static void fail(const char *problem) {
  fprintf(stderr, "%s\n", problem);
  exit(1);
}

static void check(cl_int status, const char *step) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d while %s\n", status, step);
  exit(1);
}

/* The buffer stays bound, as the source of all vertices. */
static GLuint make_vertex_buffer(void) {
  GLuint buffer;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, COUNT * PARTICLE_BYTES, NULL, GL_DYNAMIC_DRAW);
  glVertexPointer(4, GL_FLOAT, PARTICLE_BYTES, NULL);
  glColorPointer(4, GL_FLOAT, PARTICLE_BYTES, (void *)(PARTICLE_BYTES / 2));
  glEnableClientState(GL_VERTEX_ARRAY);
  glEnableClientState(GL_COLOR_ARRAY);
  return buffer;
}

/* `display_kind` says whether the display and the OpenGL context are EGL's or GLX's. */
static void start_opencl(cl_context_properties display_kind, void *display, void *gl_context) {
  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL), "looking for a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "looking for a device");
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                        (cl_context_properties)platform,
                                        CL_GL_CONTEXT_KHR,
                                        (cl_context_properties)gl_context,
                                        display_kind,
                                        (cl_context_properties)display,
                                        0};
  cl_int status;
  cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
  check(status, "creating a context that shares with OpenGL");
  queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "creating a queue");

  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "creating the program");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building the program");
  kernel = clCreateKernel(program, "advance", &status);
  check(status, "creating the kernel");

  particles = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, make_vertex_buffer(), &status);
  check(status, "sharing the vertex buffer");
  cl_mem velocities = clCreateBuffer(context, 0, COUNT * sizeof(cl_float2), NULL, &status);
  check(status, "creating the velocities");
  check(clSetKernelArg(kernel, 0, sizeof particles, &particles), "setting the particles");
  check(clSetKernelArg(kernel, 1, sizeof velocities, &velocities), "setting the velocities");
}

static void advance(void) {
  static cl_uint frame;
  size_t count = COUNT;
  check(clSetKernelArg(kernel, 2, sizeof frame, &frame), "setting the frame");
  check(clEnqueueAcquireGLObjects(queue, 1, &particles, 0, NULL, NULL), "acquiring");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launching");
  check(clEnqueueReleaseGLObjects(queue, 1, &particles, 0, NULL, NULL), "releasing");
  check(clFinish(queue), "waiting until OpenGL has the particles");
  frame++;
}

static void draw(void) {
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE);
  glDrawArrays(GL_POINTS, 0, COUNT);
}

static void on_display(void) {
  advance();
  draw();
  glutSwapBuffers();
}

static void on_timer(int unused) {
  glutTimerFunc(FRAME_MILLISECONDS, on_timer, unused);
  glutPostRedisplay();
}

static void on_key(unsigned char key, int x, int y) {
  if (key == ESCAPE) glutLeaveMainLoop();
}

static void run_in_window(int argc, char **argv) {
  glutInit(&argc, argv);
  glutInitDisplayMode(GLUT_RGB | GLUT_DOUBLE);
  glutInitWindowSize(SIDE, SIDE);
  glutCreateWindow("Particles");
  start_opencl(CL_GLX_DISPLAY_KHR, glXGetCurrentDisplay(), glXGetCurrentContext());
  glutDisplayFunc(on_display);
  glutKeyboardFunc(on_key);
  on_timer(0);
  glutMainLoop();
}

static void open_hidden_surface(void) {
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  if (!eglInitialize(display, NULL, NULL)) fail("EGL has no surfaceless platform");
  EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                     EGL_OPENGL_BIT,   EGL_RED_SIZE,    8,
                     EGL_NONE};
  EGLint size[] = {EGL_WIDTH, SIDE, EGL_HEIGHT, SIDE, EGL_NONE};
  EGLConfig config = NULL;
  EGLint count;
  eglChooseConfig(display, wanted, &config, 1, &count);
  eglBindAPI(EGL_OPENGL_API);
  EGLSurface surface = eglCreatePbufferSurface(display, config, size);
  EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
  if (!context || !eglMakeCurrent(display, surface, surface, context)) fail("EGL has no OpenGL");
}

static void write_picture(const char *path) {
  open_hidden_surface();
  start_opencl(CL_EGL_DISPLAY_KHR, eglGetCurrentDisplay(), eglGetCurrentContext());
  for (int frame = 0; frame < FRAMES_BEFORE_PICTURE; frame++) advance();
  draw();
  static unsigned char pixels[SIDE][SIDE][3];
  glReadPixels(0, 0, SIDE, SIDE, GL_RGB, GL_UNSIGNED_BYTE, pixels);
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
  /* OpenGL's first row is the lowest, which a negative stride says. */
  if (!png_image_write_to_file(&image, path, 0, pixels, -3 * SIDE, NULL)) fail(image.message);
  printf("Drew %d particles in %s\n", COUNT, path);
}

int main(int argc, char **argv) {
  if (argc > 1) {
    write_picture(argv[1]);
  } else {
    run_in_window(argc, argv);
  }
}
