/*
 * The life of the server: started at the first call, watched until it ends, and started anew in a
 * forked child or after a crash. Handle slots outlive servers. Each server gives the platform and
 * its devices the same first slots, so those handles stay good, and no older handle names anything.
 */
#include "shim.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic(struct session *) current;
static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t first_use = PTHREAD_ONCE_INIT;
/* Posted by the thread that starts a server, once the session is ready or has failed. */
static sem_t started;

static const entry_point **handle_slots;
static atomic_uint used_handles;

void report(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  dprintf(STDERR_FILENO, "weftcl: %s\n", message);
}

void prepare_handles(struct session *session) {
  unsigned count = atomic_load(&session->control->handle_count);
  for (; used_handles < count; used_handles++) handle_slots[used_handles] = dispatch_table;
}

/* The host's asynchronous signals must go to the host's own threads. */
bool start_thread(void *(*body)(void *), void *argument) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  int error = pthread_create(&thread, NULL, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error) {
    report("cannot start a thread: %s", strerror(error));
    return false;
  }
  pthread_detach(thread);
  return true;
}

static void *run_lane(void *argument) {
  struct session *session = argument;
  serve_lane(session, atomic_fetch_add(&session->lanes_started, 1));
  return NULL;
}

static bool start_lanes(struct session *session) {
  for (int i = 0; i < LANE_COUNT; i++) {
    if (!start_thread(run_lane, session)) return false;
  }
  return true;
}

static void report_end(pid_t server, bool was_ready) {
  int status = 0;
  /* This fails, and leaves the status 0, if the host reaps or ignores its children. */
  TEMP_FAILURE_RETRY(waitpid(server, &status, 0));
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (!was_ready) {
    report("the driver's server did not start");
  } else if (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGTRAP) {
    report(
        "a kernel crashed (%s), most likely by an access outside its buffers. "
        "All contexts are lost.",
        strsignal(signal));
  } else {
    report("the driver's server ended (%s). All contexts are lost.",
           signal ? strsignal(signal) : "it exited");
  }
}

/* The server is this thread's child and dies with it, so this thread lasts as long as the server.
 */
static void *keep_server(void *argument) {
  struct session *session = argument;
  bool is_ready = launch_server(session, handle_slots, used_handles) && start_lanes(session);
  if (is_ready) {
    atomic_store(&current, session);
    sem_post(&started);
    /* In `recv`, this thread would be woken each time the server reads from the socket. */
    struct pollfd end = {.fd = session->socket, .events = POLLIN};
    TEMP_FAILURE_RETRY(poll(&end, 1, -1));
  }
  /* The socket stays open, since another thread may be about to use its number. */
  shutdown(session->socket, SHUT_RDWR);
  if (session->server) report_end(session->server, is_ready);
  if (session->control) abandon_waits(session);
  if (!is_ready) sem_post(&started);
  return NULL;
}

static void before_fork(void) {
  pthread_mutex_lock(&starting);
}

static void after_fork_in_parent(void) {
  pthread_mutex_unlock(&starting);
}

/* The control block is not inherited. The heap is, so that mapped buffers can still be read. */
static void after_fork_in_child(void) {
  struct session *parents = atomic_exchange(&current, NULL);
  if (parents) close(parents->socket);
  pthread_mutex_unlock(&starting);
}

static void prepare_process(void) {
  /* Never unmapped: the loader reads through a handle before the shim sees it, even a stale one. */
  void *slots = mmap(NULL, sizeof *handle_slots * HANDLE_SLOTS, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (slots == MAP_FAILED) {
    report("cannot reserve address space for handles: %s", strerror(errno));
    return;
  }
  handle_slots = slots;
  sem_init(&started, 0, 0);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void start_session(void) {
  struct session *session = calloc(1, sizeof *session);
  if (!session) return;
  session->socket = -1;
  pthread_mutex_init(&session->turn, NULL);
  if (start_thread(keep_server, session)) TEMP_FAILURE_RETRY(sem_wait(&started));
}

static struct session *live_session(void) {
  struct session *session = atomic_load(&current);
  return session && !atomic_load(&session->is_lost) ? session : NULL;
}

struct session *current_session(bool may_restart) {
  struct session *session = live_session();
  if (session) return session;
  pthread_once(&first_use, prepare_process);
  pthread_mutex_lock(&starting);
  if (handle_slots && !live_session() && (may_restart || !atomic_load(&current))) start_session();
  pthread_mutex_unlock(&starting);
  return live_session();
}
