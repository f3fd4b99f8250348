/*
 * A first OpenCL program in C: y = a x + y over a million floats. Nothing in it is particular to
 * WeftCL.
 *
 *   sudo apt install gcc ocl-icd-opencl-dev
 *   cc first-host.c -o first-host -lOpenCL
 *   npx weftcl exec -- ./first-host
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000000

static const char *source =
    "kernel void saxpy(float a, global const float *x, global float *y) {\n"
    "  size_t i = get_global_id(0);\n"
    "  y[i] += a * x[i];\n"
    "}\n";

static float x[COUNT], y[COUNT];

static void check(cl_int status, const char *step) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d while %s\n", status, step);
  exit(1);
}

static cl_kernel build_kernel(cl_context context, cl_device_id device) {
  cl_int status;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "creating the program");
  status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    static char log[65536];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fputs(log, stderr);
  }
  check(status, "building the program");
  cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
  check(status, "creating the kernel");
  clReleaseProgram(program); /* The kernel keeps it alive. */
  return kernel;
}

int main(void) {
  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "looking for a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "looking for a device");
  check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "asking its name");

  cl_int status;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "creating a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "creating a queue");
  cl_kernel kernel = build_kernel(context, device);

  for (int i = 0; i < COUNT; i++) {
    x[i] = i;
    y[i] = 1;
  }
  cl_mem x_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
  check(status, "creating x");
  cl_mem y_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
  check(status, "creating y");

  float a = 2;
  size_t work_items = COUNT;
  check(clSetKernelArg(kernel, 0, sizeof a, &a), "setting a");
  check(clSetKernelArg(kernel, 1, sizeof x_buffer, &x_buffer), "setting x");
  check(clSetKernelArg(kernel, 2, sizeof y_buffer, &y_buffer), "setting y");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL),
        "launching");
  check(clEnqueueReadBuffer(queue, y_buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "reading y");

  int right = 0;
  for (int i = 0; i < COUNT; i++) right += y[i] == 2.0f * i + 1;
  printf("%s: %d of %d results are right\n", name, right, COUNT);

  clReleaseMemObject(x_buffer);
  clReleaseMemObject(y_buffer);
  clReleaseKernel(kernel);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return right == COUNT ? 0 : 1;
}
