// Sums the numbers below 4096 through Khronos's C++ bindings, and prints the sum.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <iostream>
#include <numeric>

const char *const source = R"(
kernel void sum(global const int *numbers, global int *total, local int *partial) {
  int id = get_local_id(0);
  partial[id] = numbers[get_global_id(0)];
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < half_size) partial[id] += partial[id + half_size];
  }
  if (id == 0) atomic_add(total, partial[0]);
})";

int main() {
  const size_t group_size = 64;
  std::vector<cl_int> numbers(4096), total(1);
  std::iota(numbers.begin(), numbers.end(), 0);

  cl::Context context(CL_DEVICE_TYPE_CPU);
  cl::CommandQueue queue(context);
  cl::Program program(context, source, true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::LocalSpaceArg> sum(program, "sum");
  cl::Buffer input(queue, numbers.begin(), numbers.end(), true);
  cl::Buffer output(queue, total.begin(), total.end(), false);

  cl::EnqueueArgs range(queue, cl::NDRange(numbers.size()), cl::NDRange(group_size));
  sum(range, input, output, cl::Local(group_size * sizeof(cl_int)));
  cl::copy(queue, output, total.begin(), total.end());
  std::cout << total[0] << "\n";
}
