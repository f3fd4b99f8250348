/* A host with faults, for checked mode. It prints what its context's callback is told. */
#include "host.h"

static sem_t told;

static void CL_CALLBACK tell(const char *message, const void *data, size_t size, void *user) {
  puts(message);
  sem_post(&told);
}

static void overrun(void) {
  sem_init(&told, 0, 0);
  context = clCreateContext(NULL, 1, &device, tell, NULL, &status);
  OK(status);
  queue = new_queue(0);
  cl_kernel kernel = new_kernel("kernel void run(global int *x) {\n  x[1] = 5;\n}", "");
  EQUAL(clSetKernelArg(kernel, 0, 3, &kernel), CL_INVALID_ARG_SIZE);
  for (int turn = 0; turn < 3; turn++) EQUAL(apply(queue, kernel, 7), 7);
  sem_wait(&told);
}

static void sound(void) { EQUAL(apply(queue, new_kernel(DOUBLING, ""), 4), 8); }

/* The argument points into its allocation, and leads on to another. */
static void shared(void) {
  cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER;
  int **links = clSVMAlloc(context, flags, 2 * sizeof *links, 0);
  links[0] = clSVMAlloc(context, flags, 4 * sizeof **links, 0);
  cl_kernel kernel = new_kernel("kernel void run(global ulong *links) {\n"
                                "  global int *items = (global int *)links[-1];\n"
                                "  items[3] = 9;\n"
                                "  items[4] = 9;\n"
                                "  links[1] = 0;\n"
                                "}",
                                "");
  size_t one = 1;
  OK(clSetKernelArgSVMPointer(kernel, 0, links + 1));
  OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *links, links));
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
  OK(clFinish(queue));
  EQUAL(links[0][3], 9);
}

int main(int count, char **arguments) {
  const struct scenario scenarios[] = {
      {"overrun", overrun}, {"sound", sound}, {"shared", shared}, {NULL, NULL}};
  return count == 2 ? run_scenario(scenarios, arguments[1]) : 2;
}
