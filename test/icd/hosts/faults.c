/* Crashes, forks, threads and long runs. */
#include "host.h"

#include <signal.h>
#include <time.h>

/* Of create and release. A longer run can set it on the command line. */
#ifndef CYCLES
#define CYCLES 30000
#endif

/* The number after `label` in the status of a process, or -1. */
static long status_number(long process, const char *label) {
  char path[40], line[256];
  long number = -1;
  snprintf(path, sizeof path, "/proc/%ld/status", process);
  FILE *stream = fopen(path, "r");
  while (stream && fgets(line, sizeof line, stream)) {
    if (strncmp(line, label, strlen(label)) == 0) number = atol(line + strlen(label));
  }
  if (stream) fclose(stream);
  return number;
}

static long server_of(long host) {
  DIR *all = opendir("/proc");
  long server = 0;
  for (struct dirent *entry; !server && (entry = readdir(all));) {
    if (status_number(atol(entry->d_name), "PPid:") == host) server = atol(entry->d_name);
  }
  closedir(all);
  TRUE(server);
  return server;
}

static sem_t called;

static void note_status(cl_event event, cl_int reached, void *noted) {
  (void)event;
  *(cl_int *)noted = reached;
  sem_post(&called);
}

static void crashing_kernel(void) {
  cl_kernel kernel =
      new_kernel("kernel void run(ulong at) { *(global volatile int *)at = 1; }", "");
  OK(clSetKernelArg(kernel, 0, 8, &(cl_ulong){16}));
  cl_event gate = new_user_event(), launch;
  cl_int reached = 0;
  OK(clEnqueueTask(queue, kernel, 1, &gate, &launch));
  OK(clSetEventCallback(launch, CL_COMPLETE, note_status, &reached));
  clSetUserEventStatus(gate, CL_COMPLETE);
  EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
  sem_wait(&called);
  EQUAL(reached, CL_OUT_OF_RESOURCES);
  TRUE(!clCreateBuffer(context, 0, 4, NULL, &status));
  EQUAL(status, CL_OUT_OF_RESOURCES);

  cl_command_queue lost = queue;
  open_context();
  EQUAL(apply(queue, new_kernel(DOUBLING, ""), 21), 42);
  EQUAL(clFinish(lost), CL_INVALID_COMMAND_QUEUE);
}

/* WebAssembly stops the access, and so nothing is lost. */
static void stray_kernel(void) {
  cl_kernel kernel = new_kernel("kernel void run(global int *p) { p[1L << 44] = 1; }", "");
  cl_mem buffer = new_buffer(0, 4, NULL);
  cl_event launch;
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clEnqueueTask(queue, kernel, 0, NULL, &launch));
  EQUAL(clWaitForEvents(1, &launch), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EQUAL(apply(new_queue(0), new_kernel(DOUBLING, ""), 21), 42);
}

static void *wait_for_lost_event(void *event) {
  EQUAL(clWaitForEvents(1, (cl_event *)&event), CL_OUT_OF_RESOURCES);
  return NULL;
}

static void killed_server(void) {
  pthread_t threads[4];
  cl_event never = new_user_event();
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, wait_for_lost_event, never);
  usleep(50000);
  kill(server_of(getpid()), SIGKILL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static void killed_host(void) {
  int ready[2];
  OK(pipe(ready));
  pid_t host = fork();
  if (host == 0) {
    open_context();
    cl_kernel endless = new_kernel("kernel void run(global volatile int *x) { while (*x); }", "");
    apply(queue, endless, 0);
    EQUAL(write(ready[1], "", 1), 1);
    /* On this queue the server's own thread runs the kernel, and looks at nothing else. */
    apply(new_queue(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL), endless, 1);
  }
  close(ready[1]);
  EQUAL(read(ready[0], &(char){0}, 1), 1);
  usleep(100000);
  long server = server_of(host);
  kill(host, SIGKILL);
  /* A process that has ended has no memory, even before it is reaped. */
  while (status_number(server, "VmRSS:") >= 0) usleep(1000);
}

static long cpu_microseconds(pid_t process) {
  clockid_t clock;
  struct timespec used;
  OK(clock_getcpuclockid(process, &clock));
  OK(clock_gettime(clock, &used));
  return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

/* Ends once half a second passes in which the server does not run at all, and the host hardly. */
static void idle_host(void) {
  EQUAL(apply(queue, new_kernel(DOUBLING, ""), 1), 2);
  long server = server_of(getpid());
  for (;;) {
    long by_server = cpu_microseconds(server), by_host = cpu_microseconds(getpid());
    usleep(500000);
    if (cpu_microseconds(server) == by_server && cpu_microseconds(getpid()) < by_host + 1000)
      return;
  }
}

/* The server warms up in the pauses, and must still answer each call. */
static void pausing_host(void) {
  for (int i = 0; i < 20; i++) {
    usleep(10000);
    OK(clReleaseMemObject(new_buffer(0, 4, NULL)));
  }
  EQUAL(apply(queue, new_kernel(DOUBLING, ""), 4), 8);
}

static cl_program shared_program;

static void *double_many(void *first) {
  cl_command_queue own = (long)first % 2 ? new_queue(0) : queue;
  cl_kernel kernel = kernel_of(shared_program);
  for (int i = (long)first; i < (long)first + 200; i++) EQUAL(apply(own, kernel, i), 2 * i);
  return NULL;
}

static void *wait_for_event(void *event) {
  OK(clWaitForEvents(1, (cl_event *)&event));
  return NULL;
}

static void eight_threads(void) {
  pthread_t waiter, threads[8];
  cl_event all_done = new_user_event();
  pthread_create(&waiter, NULL, wait_for_event, all_done);
  shared_program = new_program(DOUBLING);
  OK(clBuildProgram(shared_program, 0, NULL, NULL, NULL, NULL));
  for (long i = 0; i < 8; i++) pthread_create(&threads[i], NULL, double_many, (void *)(1001 * i));
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  OK(clSetUserEventStatus(all_done, CL_COMPLETE));
  pthread_join(waiter, NULL);
}

static void forked_child(void) {
  cl_command_queue parents = queue;
  pid_t child = fork();
  if (child == 0) {
    open_context();
    EQUAL(clFinish(parents), CL_INVALID_COMMAND_QUEUE);
  }
  EQUAL(apply(queue, new_kernel(DOUBLING, ""), child + 1), 2 * child + 2);
  if (child == 0) return;
  int outcome;
  EQUAL(waitpid(child, &outcome, 0), child);
  EQUAL(outcome, 0);
}

static long kilobytes_after_cycles(int cycles) {
  /* Large enough that a leak would stand out from the ups and downs of the server's heap. */
  static char contents[32 * 1024];
  for (int i = 0; i < cycles; i++) {
    if (i % 2) {
      OK(clReleaseMemObject(new_buffer(CL_MEM_COPY_HOST_PTR, sizeof contents, contents)));
    } else {
      OK(clReleaseEvent(new_user_event()));
    }
  }
  return status_number(getpid(), "VmRSS:") + status_number(server_of(getpid()), "VmRSS:");
}

static void flat_memory(void) {
  long before = kilobytes_after_cycles(CYCLES / 3);
  long growth = kilobytes_after_cycles(CYCLES - CYCLES / 3) - before;
  if (growth > 64 * 1024) EQUAL(growth, 0);
}

int main(int count, char **arguments) {
  static const struct scenario scenarios[] = {
      {"a crashing kernel", crashing_kernel}, {"a killed server", killed_server},
      {"a killed host", killed_host},         {"an idle host", idle_host},
      {"eight threads", eight_threads},       {"a forked child", forked_child},
      {"flat memory", flat_memory},           {"a stray kernel", stray_kernel},
      {"a host that pauses", pausing_host},
      {NULL, NULL},
  };
  sem_init(&called, 0, 0);
  return run_scenario(scenarios, count > 1 ? arguments[1] : "");
}
