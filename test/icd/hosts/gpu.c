/* Scenarios on a GPU, alone and beside the CPU. Without one, the host exits with NO_GPU. */
#include "host.h"

/* Several of the server's pieces, and no multiple of one. */
#define COUNT (5 * 1024 * 1024 + 128)
#define BYTES (COUNT * sizeof(int))

#define ADD_ID "kernel void run(global int *x) { x[get_global_id(0)] += get_global_id(0); }"

static cl_device_id gpu;

static void use_devices(cl_device_type type) {
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
  context = clCreateContextFromType(properties, type, NULL, NULL, &status);
  OK(status);
  device = gpu;
  queue = new_queue(0);
}

static int *multiples(int factor) {
  int *numbers = malloc(BYTES);
  for (int i = 0; i < COUNT; i++) numbers[i] = factor * i;
  return numbers;
}

static void expect_multiples(const int *numbers, int factor) {
  for (int i = 0; i < COUNT; i++) EQUAL(numbers[i], factor * i);
}

static cl_event add_ids(cl_command_queue on, cl_kernel kernel, cl_mem buffer, cl_event after) {
  size_t count = COUNT;
  cl_event event;
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &count, NULL, !!after, after ? &after : NULL,
                            &event));
  return event;
}

static void large_copies(void) {
  use_devices(CL_DEVICE_TYPE_GPU);
  int *numbers = multiples(2);
  cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, numbers);
  add_ids(queue, new_kernel(ADD_ID, NULL), buffer, NULL);
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, numbers, 0, NULL, NULL));
  expect_multiples(numbers, 3);

  size_t origin[] = {0, 0, 0}, region[] = {3 * 4096, COUNT / 4096, 1}, pitch = 4 * 4096;
  OK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, origin, region, pitch, 0, pitch, 0,
                              multiples(5), 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, numbers, 0, NULL, NULL));
  for (int i = 0; i < COUNT; i++) {
    int is_written = i % 4096 < 3 * 1024 && i / 4096 < COUNT / 4096;
    EQUAL(numbers[i], is_written ? 5 * i : 3 * i);
  }
}

static void map_each_kind(void) {
  cl_kernel kernel = new_kernel(ADD_ID, NULL);
  cl_mem_flags kinds[] = {CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};
  for (int kind = 0; kind < 2; kind++) {
    int *numbers = multiples(1);
    cl_mem buffer = new_buffer(kinds[kind], BYTES, numbers);
    add_ids(queue, kernel, buffer, NULL);
    int *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0,
                                     NULL, NULL, &status);
    OK(status);
    EQUAL(mapped == numbers, kinds[kind] == CL_MEM_USE_HOST_PTR);
    expect_multiples(mapped, 2);
    memcpy(mapped, multiples(7), BYTES);
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    add_ids(queue, kernel, buffer, NULL);
    int *result = multiples(0);
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, result, 0, NULL, NULL));
    expect_multiples(result, 8);
  }
}

static void maps_alone(void) {
  use_devices(CL_DEVICE_TYPE_GPU);
  map_each_kind();
}

static void maps_beside_cpu(void) {
  use_devices(CL_DEVICE_TYPE_ALL);
  map_each_kind();
}

static void chain(void) {
  use_devices(CL_DEVICE_TYPE_ALL);
  find_device();
  cl_command_queue queues[] = {queue, new_queue(0)};
  cl_kernel kernel = new_kernel(ADD_ID, NULL);
  int *numbers = multiples(1);
  cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, numbers);
  cl_event last = NULL;
  for (int step = 0; step < 6; step++) last = add_ids(queues[step % 2], kernel, buffer, last);
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, numbers, 1, &last, NULL));
  expect_multiples(numbers, 7);
}

static void illegal_access(void) {
  use_devices(CL_DEVICE_TYPE_ALL);
  cl_kernel wild = new_kernel("kernel void run(global int *x) { x[1L << 44] = 1; }", NULL);
  cl_event event = add_ids(queue, wild, new_buffer(0, sizeof(int), NULL), NULL);
  EQUAL(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  find_device();
  EQUAL(apply(new_queue(0), new_kernel(DOUBLING, NULL), 21), 42);
}

static void too_large(void) {
  use_devices(CL_DEVICE_TYPE_GPU);
  cl_ulong limit;
  OK(clGetDeviceInfo(gpu, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL));
  clCreateBuffer(context, 0, limit + 1, NULL, &status);
  EQUAL(status, CL_INVALID_BUFFER_SIZE);
  for (int count = 0; count < 3; count++) clCreateBuffer(context, 0, limit, NULL, &status);
  EQUAL(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  find_device();
  open_context();
  EQUAL(apply(queue, new_kernel(DOUBLING, NULL), 21), 42);
}

static void forked_child(void) {
  pid_t child = fork();
  context = clCreateContext(NULL, 1, &gpu, NULL, NULL, &status);
  OK(status);
  device = gpu;
  EQUAL(apply(new_queue(0), new_kernel(DOUBLING, NULL), 21), 42);
  if (child == 0) return;
  int outcome;
  EQUAL(waitpid(child, &outcome, 0), child);
  EQUAL(outcome, 0);
}

static const struct scenario scenarios[] = {
    {"large copies pass through shared memory", large_copies},
    {"maps on a GPU alone", maps_alone},
    {"maps on a GPU beside the CPU", maps_beside_cpu},
    {"events order launches across devices", chain},
    {"an illegal access on a GPU", illegal_access},
    {"more memory than a GPU has", too_large},
    {"a forked child keeps the GPU", forked_child},
    {NULL, NULL},
};

int main(int count, char **arguments) {
  find_device();
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL) != CL_SUCCESS) return NO_GPU;
  return count == 2 ? run_scenario(scenarios, arguments[1]) : 2;
}
