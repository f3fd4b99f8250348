#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel __attribute__((turbo(1, (2)))) void k(global int *out, const global int *in) {
  global float *reals = out;
  out = in;
  long address = out;
  int pair[2] = {1, 2, 3, 4};
  char text[2] = "abc\q";
  out[0] = 1e39f + out[1] / 0;
  out = address ? out : address;
}
