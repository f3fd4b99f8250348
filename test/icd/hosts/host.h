/* What the test hosts share. Each runs the scenario that its argument names, and exits 0 if all
 * held. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dirent.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status of a scenario that needs a GPU, where there is none. */
#define NO_GPU 77

#define EQUAL(got, want) expect_equal((long long)(got), (long long)(want), #got, __LINE__)
#define OK(call) EQUAL(call, CL_SUCCESS)
#define TRUE(condition) EQUAL(!!(condition), 1)

static void expect_equal(long long got, long long want, const char *text, int line) {
  if (got == want) return;
  fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, text, got, want);
  _exit(1);
}

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static __thread cl_int status;

static void find_device(void) {
  OK(clGetPlatformIDs(1, &platform, NULL));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
}

static cl_command_queue new_queue(cl_command_queue_properties flags) {
  cl_command_queue made = clCreateCommandQueue(context, device, flags, &status);
  OK(status);
  return made;
}

static void open_context(void) {
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
  context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
  OK(status);
  queue = new_queue(0);
}

static cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host) {
  cl_mem buffer = clCreateBuffer(context, flags, size, host, &status);
  OK(status);
  return buffer;
}

static cl_event new_user_event(void) {
  cl_event event = clCreateUserEvent(context, &status);
  OK(status);
  return event;
}

static cl_program new_program(const char *source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  OK(status);
  return program;
}

/* The kernel `run` of a built program. */
static cl_kernel kernel_of(cl_program program) {
  cl_kernel kernel = clCreateKernel(program, "run", &status);
  OK(status);
  return kernel;
}

static cl_kernel new_kernel(const char *source, const char *options) {
  cl_program program = new_program(source);
  OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return kernel_of(program);
}

/* Runs a kernel once on one int, and gives the int. */
static int apply(cl_command_queue on, cl_kernel kernel, int value) {
  size_t one = 1;
  cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, sizeof value, &value);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  OK(clReleaseMemObject(buffer));
  return value;
}

#define DOUBLING "kernel void run(global int *x) { *x *= 2; }"

struct scenario {
  const char *name;
  void (*run)(void);
};

/* The list ends with a null name. */
static int run_scenario(const struct scenario *scenario, const char *name) {
  for (; scenario->name; scenario++) {
    if (strcmp(scenario->name, name) == 0) {
      find_device();
      open_context();
      scenario->run();
      return 0;
    }
  }
  return 2;
}
