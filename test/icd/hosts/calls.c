/* What must come through the channel intact: arguments, answers, host memory and callbacks. */
#include "host.h"

#include <sys/stat.h>

static void queries(void) {
  char text[8] = "-------";
  size_t size = 0;
  OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, &size));
  EQUAL(size, 7);
  EQUAL(strcmp(text, "WeftCL"), 0);
  EQUAL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 6, text, NULL), CL_INVALID_VALUE);
  cl_device_id devices[2] = {NULL, NULL};
  OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
  TRUE(devices[0] == device && devices[1] == NULL);
  EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, devices, NULL), CL_INVALID_VALUE);
  EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL), CL_INVALID_VALUE);
  TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clCreateSubDevicesEXT"));
  TRUE(!clGetExtensionFunctionAddressForPlatform(platform, "clNothingKHR"));
}

static void bad_arguments(void) {
  cl_mem buffer = new_buffer(0, 4, NULL);
  cl_event event = new_user_event();
  int value;
  EQUAL(clEnqueueReadBuffer(queue, NULL, 1, 0, 4, &value, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
  EQUAL(clEnqueueReadBuffer(queue, buffer, 1, 0, 4, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clEnqueueReadBuffer(queue, buffer, 1, -1, 2, &value, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EQUAL(clEnqueueMarkerWithWaitList(queue, 0, &event, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EQUAL(clEnqueueFillBuffer(queue, buffer, &value, -1, 0, 4, 0, NULL, NULL), CL_INVALID_VALUE);
  EQUAL(clBuildProgram(new_program(DOUBLING), 0, NULL, "", NULL, &value), CL_INVALID_VALUE);
  EQUAL(clFinish((cl_command_queue)buffer), CL_INVALID_COMMAND_QUEUE);
  EQUAL(clRetainMemObject((cl_mem)event), CL_INVALID_MEM_OBJECT);
  OK(clReleaseMemObject(buffer));
  for (int i = 0; i < 1000; i++) new_buffer(0, 4, NULL);
  EQUAL(clRetainMemObject(buffer), CL_INVALID_MEM_OBJECT);
}

static void transfers(void) {
  size_t count = 3 << 20;
  int *sent = malloc(4 * count), *received = calloc(count, 4);
  for (size_t i = 0; i < count; i++) sent[i] = 7 * i;
  cl_mem buffer = new_buffer(0, 4 * count, NULL);
  cl_event gate = new_user_event(), read;
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4 * count, sent, 1, &gate, NULL));
  int pattern = -1;
  OK(clEnqueueFillBuffer(queue, buffer, &pattern, 4, 4, 4, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4 * count, received, 0, NULL, &read));
  pattern = 0;
  sent[0] = 99;
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &read));
  sent[1] = -1;
  EQUAL(memcmp(sent, received, 4 * count), 0);

  int box[2][3] = {{0}};
  size_t from[] = {8, 1, 0}, to[] = {4, 0, 0}, region[] = {8, 2, 1};
  OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, from, to, region, 40, 0, 12, 0, box, 0, NULL,
                             NULL));
  EQUAL(memcmp(box, (int[]){0, 84, 91, 0, 154, 161}, sizeof box), 0);
}

static void maps(void) {
  int on_stack[4] = {1, 2, 3, 4};
  cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, sizeof on_stack, on_stack);
  OK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 8, 8, 0, NULL, NULL));
  int *mapped =
      clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 4, 12, 0, NULL, NULL, &status);
  TRUE(mapped == on_stack + 1);
  EQUAL(on_stack[3], 2);
  mapped[0] = 50;
  OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));

  cl_mem plain = new_buffer(0, 16, NULL);
  OK(clEnqueueCopyBuffer(queue, buffer, plain, 0, 0, 16, 0, NULL, NULL));
  mapped = clEnqueueMapBuffer(queue, plain, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL, &status);
  EQUAL(memcmp(mapped, (int[]){1, 50, 1, 2}, 16), 0);

  cl_mem in_place = new_buffer(CL_MEM_USE_HOST_PTR, 16, mapped);
  OK(clEnqueueFillBuffer(queue, in_place, &(int){8}, 4, 0, 16, 0, NULL, NULL));
  OK(clFinish(queue));
  cl_bool is_unified;
  OK(clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL));
  if (!is_unified) {
    clEnqueueMapBuffer(queue, in_place, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL, &status);
  }
  EQUAL(mapped[3], 8);
}

static void images(void) {
  cl_uchar pixels[3][4][4];
  for (size_t i = 0; i < sizeof pixels; i++) ((cl_uchar *)pixels)[i] = i;
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc description = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 3};
  cl_mem image =
      clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &description, pixels, &status);
  OK(status);
  size_t origin[] = {1, 1, 0}, dot[] = {1, 1, 1}, region[] = {2, 2, 1}, pitch = 0;
  OK(clEnqueueFillImage(queue, image, (cl_uint[]){9, 8, 7, 6}, origin, dot, 0, NULL, NULL));
  cl_uchar *mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &pitch,
                                       NULL, 0, NULL, NULL, &status);
  OK(status);
  EQUAL(mapped[3], 6);
  EQUAL(mapped[pitch + 4], 40);
}

static void note_program(cl_program program, void *noted) {
  *(cl_program *)noted = program;
}

static void binaries(void) {
  const char *parts[] = {"kernel void run(global int *x) unread", "{ *x *= K; }"};
  cl_program first = clCreateProgramWithSource(context, 2, parts, (size_t[]){30, 0}, &status);
  cl_program noted = NULL;
  OK(clBuildProgram(first, 1, &device, "-D K=3", note_program, &noted));
  TRUE(noted == first);
  size_t size;
  OK(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  unsigned char *binary = malloc(size);
  OK(clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));

  const unsigned char **list = (const unsigned char **)&binary;
  cl_int loaded = 1;
  cl_program second = clCreateProgramWithBinary(context, 1, &device, &size, list, &loaded, &status);
  OK(loaded);
  OK(clBuildProgram(second, 0, NULL, NULL, NULL, NULL));
  EQUAL(apply(queue, kernel_of(second), 5), 15);

  binary[size / 2] ^= 1;
  TRUE(!clCreateProgramWithBinary(context, 1, &device, &size, list, &loaded, &status));
  EQUAL(status, CL_INVALID_BINARY);
  EQUAL(loaded, CL_INVALID_BINARY);
}

static void separate_compilation(void) {
  cl_program header = new_program("int helper(int x);");
  cl_program units[] = {
      new_program("#include \"a/b.h\"\nkernel void run(global int *x) { *x = helper(*x); }"),
      new_program("int helper(int x) { return x + 1; }"),
  };
  OK(clCompileProgram(units[0], 0, NULL, NULL, 1, &header, (const char *[]){"a/b.h"}, NULL, NULL));
  OK(clCompileProgram(units[1], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  EQUAL(
      apply(queue, kernel_of(clLinkProgram(context, 0, NULL, NULL, 2, units, NULL, NULL, NULL)), 1),
      2);

  cl_program failed = clLinkProgram(context, 0, NULL, NULL, 1, units, NULL, NULL, &status);
  EQUAL(status, CL_LINK_PROGRAM_FAILURE);
  char log[1000];
  OK(clGetProgramBuildInfo(failed, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
  TRUE(strstr(log, "helper"));
}

static void includes_follow_the_current_folder(void) {
  OK(mkdir("later", 0700));
  OK(chdir("later"));
  OK(mkdir("my headers", 0700));
  FILE *header = fopen("my headers/k.h", "w");
  fputs("#define K 11\n", header);
  fclose(header);
  const char *source = "#include <k.h>\nkernel void run(global int *x) { *x = K; }";
  EQUAL(apply(queue, new_kernel(source, "-I \"my headers\""), 0), 11);
}

static void printf_reaches_redirected_output(void) {
  cl_kernel kernel = new_kernel("kernel void run(global int *x) { printf(\"x=%d\\n\", *x); }", "");
  FILE *capture = tmpfile();
  dup2(fileno(capture), STDOUT_FILENO);
  apply(queue, kernel, 41);
  char text[16] = "";
  EQUAL(pread(fileno(capture), text, sizeof text - 1, 0), 5);
  EQUAL(strcmp(text, "x=41\n"), 0);
}

static sem_t called;
static cl_mem shared_buffer;

static void read_in_callback(cl_event event, cl_int reached, void *value) {
  (void)event;
  OK(reached);
  OK(clEnqueueReadBuffer(new_queue(0), shared_buffer, CL_TRUE, 0, 4, value, 0, NULL, NULL));
  sem_post(&called);
}

static void note_status(cl_event event, cl_int reached, void *noted) {
  (void)event;
  *(cl_int *)noted = reached;
  sem_post(&called);
}

static void event_callbacks(void) {
  int sent = 17, received = 0;
  shared_buffer = new_buffer(0, 4, NULL);
  cl_event gate = new_user_event(), written;
  OK(clEnqueueWriteBuffer(queue, shared_buffer, CL_FALSE, 0, 4, &sent, 1, &gate, &written));
  OK(clSetEventCallback(written, CL_COMPLETE, read_in_callback, &received));
  OK(clReleaseCommandQueue(queue));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  sem_wait(&called);
  EQUAL(received, 17);

  cl_event failing = new_user_event();
  OK(clSetEventCallback(failing, CL_COMPLETE, note_status, &received));
  OK(clSetUserEventStatus(failing, -42));
  sem_wait(&called);
  EQUAL(received, -42);
}

static long digits;

static void add_digit(cl_mem buffer, void *digit) {
  (void)buffer;
  digits = 10 * digits + (long)digit;
}

static void destructors(void) {
  cl_mem buffer = new_buffer(0, 4, NULL);
  for (long i = 1; i <= 3; i++) OK(clSetMemObjectDestructorCallback(buffer, add_digit, (void *)i));
  OK(clReleaseMemObject(buffer));
  EQUAL(digits, 321);
}

struct native_arguments {
  int step;
  int *values;
};

static void add_step(void *block) {
  struct native_arguments *arguments = block;
  arguments->values[1] += arguments->step;
}

static void native_kernel(void) {
  int values[] = {1, 2};
  cl_mem buffer = new_buffer(CL_MEM_COPY_HOST_PTR, sizeof values, values);
  struct native_arguments arguments = {40, NULL};
  const void *place = &arguments.values;
  OK(clEnqueueNativeKernel(queue, add_step, &arguments, sizeof arguments, 1, &buffer, &place, 0,
                           NULL, NULL));
  arguments.step = 0;
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
  EQUAL(values[1], 42);
}

static void set_slowly(void *block) {
  usleep(20000);
  **(int **)block = 1;
}

static void immediate_queue(void) {
  int flag = 0, *pointer = &flag;
  cl_command_queue immediate = new_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
  OK(clEnqueueNativeKernel(immediate, set_slowly, &pointer, sizeof pointer, 0, NULL, NULL, 0, NULL,
                           NULL));
  EQUAL(flag, 1);
}

static void sub_devices(void) {
  cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  cl_device_id parts[2];
  cl_uint made = 0, units = 0;
  OK(clCreateSubDevices(device, counts, 2, parts, &made));
  EQUAL(made, 2);
  device = parts[1];
  OK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
  EQUAL(units, 1);
  open_context();
  EQUAL(apply(queue, new_kernel(DOUBLING, ""), 4), 8);
}

static void spirv_queries(void) {
  find_device();
  const cl_device_info instruction_sets = 0x12b9;
  const char *names[3] = {NULL};
  size_t size;
  OK(clGetDeviceInfo(device, instruction_sets, sizeof names, names, &size));
  EQUAL(size, 2 * sizeof *names);
  TRUE(strcmp(names[0], "OpenCL.std") == 0 && names[2] == NULL);
  EQUAL(clGetDeviceInfo(device, instruction_sets, sizeof *names, names + 2, NULL), CL_INVALID_VALUE);
  TRUE(names[2] == NULL);
  TRUE(clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR"));
}

int main(int count, char **arguments) {
  static const struct scenario scenarios[] = {
      {"queries", queries},
      {"null, stale and ill-typed arguments", bad_arguments},
      {"transfers behind a user event", transfers},
      {"SPIR-V queries", spirv_queries},
      {"maps", maps},
      {"images", images},
      {"whole and damaged binaries", binaries},
      {"separate compilation", separate_compilation},
      {"includes follow the current folder", includes_follow_the_current_folder},
      {"printf reaches redirected output", printf_reaches_redirected_output},
      {"event callbacks that call the API", event_callbacks},
      {"destructors", destructors},
      {"a native kernel", native_kernel},
      {"an immediate queue", immediate_queue},
      {"sub-devices", sub_devices},
      {NULL, NULL},
  };
  sem_init(&called, 0, 0);
  return run_scenario(scenarios, count > 1 ? arguments[1] : "");
}
