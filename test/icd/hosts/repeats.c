/* Calls that are repeated exactly, which the shim sends without waiting for a reply. */
#include "host.h"

/* More than the ring of posted calls holds. */
#define MANY 5000

#define MIXING                                                  \
  "kernel void run(global uint *x, uint k, local uint *room) {" \
  "  size_t i = get_global_id(0); *room = k; x[i] = x[i] * 3 + k; }"

static cl_kernel kernel;
static cl_mem buffer;
static size_t size = 1;

static cl_int launch(void) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL);
}

static void set_step(cl_uint step) {
  OK(clSetKernelArg(kernel, 1, sizeof step, &step));
}

static cl_mem new_pair(void) {
  cl_uint zeros[2] = {0, 0};
  return new_buffer(CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros);
}

static cl_uint element(cl_mem from, int index) {
  cl_uint value;
  OK(clEnqueueReadBuffer(queue, from, CL_TRUE, 4 * index, 4, &value, 0, NULL, NULL));
  return value;
}

/* Leaves the buffer's elements 0, and the launch known to the shim. */
static void settle(void) {
  kernel = new_kernel(MIXING, "");
  buffer = new_pair();
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  set_step(0);
  OK(clSetKernelArg(kernel, 2, 4, NULL));
  for (int i = 0; i < 8; i++) OK(launch());
}

static void in_order(void) {
  settle();
  cl_uint expected[2] = {0, 0};
  for (cl_uint i = 0; i < MANY; i++) {
    cl_uint step = i % 5;
    size = i % 3 == 0 ? 2 : 1;
    set_step(step);
    OK(launch());
    OK(clFlush(queue));
    for (size_t at = 0; at < size; at++) expected[at] = expected[at] * 3 + step;
  }
  EQUAL(element(buffer, 0), expected[0]);
  EQUAL(element(buffer, 1), expected[1]);
}

static void swapped_buffers(void) {
  settle();
  cl_mem buffers[] = {buffer, new_pair()};
  cl_uint expected[2] = {0, 0};
  set_step(1);
  for (int i = 0; i < 90; i++) {
    int which = i % 9 >= 4;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffers[which]));
    OK(launch());
    expected[which] = expected[which] * 3 + 1;
  }
  EQUAL(element(buffers[0], 0), expected[0]);
  EQUAL(element(buffers[1], 0), expected[1]);
}

static void errors(void) {
  settle();
  OK(clSetKernelArg(kernel, 2, 1 << 30, NULL));
  EQUAL(launch(), CL_OUT_OF_RESOURCES);
  EQUAL(launch(), CL_OUT_OF_RESOURCES);

  settle();
  OK(clReleaseKernel(kernel));
  EQUAL(launch(), CL_INVALID_KERNEL);

  settle();
  OK(clFlush(queue));
  OK(clFinish(queue));
  OK(clReleaseCommandQueue(queue));
  EQUAL(launch(), CL_INVALID_COMMAND_QUEUE);
  EQUAL(clFlush(queue), CL_INVALID_COMMAND_QUEUE);
}

/* The buffer ends with the last command that holds it, which no call of the host causes. */
static void released_buffer(void) {
  settle();
  cl_event gate = new_user_event();
  OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
  OK(launch());
  OK(clReleaseMemObject(buffer));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  for (int i = 0; i < 4; i++) launch();
  OK(clFinish(queue));
  EQUAL(launch(), CL_INVALID_KERNEL_ARGS);
}

static void *launch_many(void *unused) {
  for (int i = 0; i < MANY; i++) OK(launch());
  return unused;
}

static void from_threads(void) {
  settle();
  set_step(1);
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) OK(pthread_create(&threads[i], NULL, launch_many, NULL));
  for (int i = 0; i < 3; i++) OK(pthread_join(threads[i], NULL));
  cl_uint expected = 0;
  for (int i = 0; i < 3 * MANY; i++) expected = expected * 3 + 1;
  EQUAL(element(buffer, 0), expected);
}

int main(int count, char **arguments) {
  static const struct scenario scenarios[] = {
      {"repeated calls keep their order", in_order},
      {"repeated launches follow their buffers", swapped_buffers},
      {"a repeated call that has become wrong", errors},
      {"a repeated launch of a released buffer", released_buffer},
      {"repeated launches from three threads", from_threads},
      {NULL, NULL},
  };
  return run_scenario(scenarios, count > 1 ? arguments[1] : "");
}
