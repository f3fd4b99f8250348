/* Shared virtual memory, whose addresses must mean the same in the host and in the server. */
#include "host.h"

#include <stdatomic.h>

#define NODES 1000

struct node {
  struct node *next;
  int value;
};

static void *share(cl_svm_mem_flags flags, size_t size) {
  void *memory = clSVMAlloc(context, flags, size, 0);
  TRUE(memory);
  return memory;
}

static void launch_one(cl_kernel kernel) {
  size_t one = 1;
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
}

static void lists(void) {
  cl_kernel kernel = new_kernel(
      "struct node { global struct node *next; int value; };"
      "kernel void run(global struct node *n) { for (; n; n = n->next) n->value *= 2; }",
      NULL);
  static struct node built[NODES], seen[NODES], again[NODES];
  struct node *nodes = share(0, sizeof built);
  for (int i = 0; i < NODES; i++) built[i] = (struct node){i ? &nodes[i - 1] : NULL, i};
  OK(clEnqueueSVMMemcpy(queue, CL_FALSE, nodes, built, sizeof built, 0, NULL, NULL));
  OK(clSetKernelArgSVMPointer(kernel, 0, &nodes[NODES - 1]));
  launch_one(kernel);
  OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, sizeof built, 0, NULL, NULL));
  for (int i = 0; i < NODES; i++) EQUAL(nodes[i].value++, 2 * i);
  OK(clEnqueueSVMUnmap(queue, nodes, 0, NULL, NULL));
  for (int repeat = 0; repeat < 3; repeat++) launch_one(kernel);
  OK(clEnqueueSVMMemcpy(queue, CL_FALSE, seen, nodes, sizeof built, 0, NULL, NULL));
  OK(clEnqueueSVMMemcpy(queue, CL_TRUE, again, seen, sizeof built, 0, NULL, NULL));
  for (int i = 0; i < NODES; i++) EQUAL(again[i].value, 8 * (2 * i + 1));

  OK(clEnqueueSVMFree(queue, 1, (void **)&nodes, NULL, NULL, 0, NULL, NULL));
  OK(clFinish(queue));
  EQUAL(clEnqueueTask(queue, kernel, 0, NULL, NULL), CL_INVALID_KERNEL_ARGS);
  TRUE(!clSVMAlloc(context, 0, 0, 0));
}

static void lists_on_a_gpu(void) {
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) != CL_SUCCESS) _exit(NO_GPU);
  open_context();
  lists();
}

/* The host and a running kernel take turns. */
static void atomics(void) {
  cl_kernel kernel = new_kernel(
      "kernel void run(global atomic_int *turn, global int *sum) {"
      "  for (int round = 0; round < 3; round++) {"
      "    while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_devices) != 1);"
      "    *sum *= 10;"
      "    atomic_store_explicit(turn, 0, memory_order_release, memory_scope_all_devices);"
      "  }"
      "}",
      "-cl-std=CL3.0");
  cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  atomic_int *turn = share(flags, sizeof *turn);
  int *sum = share(flags, sizeof *sum);
  *turn = *sum = 0;
  OK(clSetKernelArgSVMPointer(kernel, 0, turn));
  OK(clSetKernelArgSVMPointer(kernel, 1, sum));
  launch_one(kernel);
  OK(clFlush(queue));
  for (int round = 1; round <= 3; round++) {
    *sum += round;
    *turn = 1;
    while (*turn != 0) usleep(100);
  }
  EQUAL(*sum, 1230);
  OK(clFinish(queue));
}

static void CL_CALLBACK free_two(cl_command_queue on, cl_uint count, void *pointers[], void *done) {
  TRUE(on == queue);
  EQUAL(count, 2);
  usleep(20000);
  clSVMFree(context, pointers[0]);
  free(pointers[1]);
  *(int *)done = 1;
}

static void callback_that_frees(void) {
  void *pointers[] = {share(0, 64), malloc(64)};
  int done = 0;
  OK(clEnqueueSVMFree(queue, 2, pointers, free_two, &done, 0, NULL, NULL));
  OK(clFinish(queue));
  TRUE(done);
  EQUAL(clEnqueueSVMUnmap(queue, pointers[0], 0, NULL, NULL), CL_INVALID_VALUE);
}

static void suggested_local_size(void) {
  cl_int (*suggest)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, size_t *) =
      clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
  TRUE(suggest);
  cl_kernel kernel =
      new_kernel("kernel __attribute__((reqd_work_group_size(6, 2, 1))) void run() {}", NULL);
  size_t global[] = {60, 20}, local[] = {0, 0, 99};
  OK(suggest(queue, kernel, 2, NULL, global, local));
  TRUE(local[0] == 6 && local[1] == 2 && local[2] == 99);
}

static const struct scenario scenarios[] = {
    {"shared lists on the CPU", lists},
    {"shared lists on a GPU", lists_on_a_gpu},
    {"shared atomics", atomics},
    {"a callback that frees", callback_that_frees},
    {"a suggested local size", suggested_local_size},
    {NULL, NULL},
};

int main(int count, char **arguments) {
  return count == 2 ? run_scenario(scenarios, arguments[1]) : 2;
}
