/* Makes the shared memory, starts the server, and agrees with it on the heap's address. */
#include "shim.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_PROPOSALS 16

struct proposal {
  uint64_t protocol_version;
  void *heap;
  uint64_t heap_bytes;
  void *handle_slots;
  uint64_t used_handles;
};

static bool failed(const char *action) {
  report("cannot %s: %s", action, strerror(errno));
  return false;
}

/* Clear of the standard streams, even closed ones, and of the numbers that the server expects. */
static int moved_up(int descriptor) {
  if (descriptor < 0) return descriptor;
  int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, MEMORY_DESCRIPTOR + 1);
  close(descriptor);
  return moved;
}

/* At a multiple of the huge page size, as `offset` is, or it could not have such pages. */
static void *map_shared(int memory, uint64_t offset, uint64_t size) {
  char *room = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return NULL;
  char *aligned = room + -(uintptr_t)room % HUGE_PAGE_BYTES;
  void *start = mmap(aligned, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory, offset);
  if (start == MAP_FAILED) return NULL;
  /* A core dump would bring every page of it into being. */
  madvise(start, size, MADV_DONTDUMP);
  return start;
}

/* Only touched pages cost memory. Twice the machine's leaves room for gaps between buffers. */
static uint64_t heap_size(void) {
  uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return 2 * machine / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
}

/* The host's environment, less what is meant for the host's own code. To be freed. */
static char **server_environment(void) {
  size_t count = 0;
  while (environ && environ[count]) count++;
  char **kept = calloc(count + 1, sizeof *kept);
  for (size_t from = 0, to = 0; kept && from < count; from++) {
    bool is_hosts =
        strncmp(environ[from], "NODE_", 5) == 0 || strncmp(environ[from], "LD_PRELOAD=", 11) == 0;
    if (!is_hosts) kept[to++] = environ[from];
  }
  return kept;
}

static bool spawn_server(pid_t *server, int socket, int memory) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, socket, SOCKET_DESCRIPTOR);
  posix_spawn_file_actions_adddup2(&actions, memory, MEMORY_DESCRIPTOR);
#if __GLIBC__ > 2 || (__GLIBC__ == 2 && __GLIBC_MINOR__ >= 34)
  posix_spawn_file_actions_addclosefrom_np(&actions, MEMORY_DESCRIPTOR + 1);
#endif

  /* In a process group of its own, it outlives a Ctrl-C that the host chooses to handle. */
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);

  char *arguments[] = {SERVER_COMMAND, NULL};
  char **environment = server_environment();
  int error = posix_spawn(server, arguments[0], &actions, &attributes, arguments, environment);
  free(environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error) report("cannot run %s: %s. Install the driver again.", arguments[0], strerror(error));
  return !error;
}

/* 1 if the server has mapped the heap there too, 0 if it cannot, -1 if it has ended. */
static int propose(int socket, const struct proposal *proposal) {
  char answer;
  if (send(socket, proposal, sizeof *proposal, MSG_NOSIGNAL) < 0) return -1;
  return TEMP_FAILURE_RETRY(recv(socket, &answer, 1, 0)) == 1 ? answer : -1;
}

/* A refused mapping stays until the next is made, so that the next lies elsewhere. */
static bool agree_on_heap(int socket, int memory, struct proposal proposal, int proposals_left) {
  proposal.heap = map_shared(memory, CONTROL_BYTES, proposal.heap_bytes);
  if (!proposal.heap) return failed("reserve address space for buffers");
  int answer = propose(socket, &proposal);
  if (answer == 1) return true;
  bool agreed = answer == 0 && proposals_left > 0 &&
                agree_on_heap(socket, memory, proposal, proposals_left - 1);
  munmap(proposal.heap, proposal.heap_bytes);
  return agreed;
}

static bool connect_server(struct session *session, int memory, struct proposal proposal) {
  if (ftruncate(memory, CONTROL_BYTES + proposal.heap_bytes) < 0)
    return failed("size shared memory");
  char *control = map_shared(memory, 0, CONTROL_BYTES);
  if (!control) return failed("map shared memory");
  madvise(control, CONTROL_BYTES, MADV_DONTFORK);
  session->control = (struct control *)control;
  session->request = (struct request *)(control + REQUEST_AT);
  session->reply = (struct reply *)(control + REPLY_AT);
  session->callbacks = (struct event_callback *)(control + CALLBACKS_AT);

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0) return failed("make a socket");
  session->socket = moved_up(ends[0]);
  int servers_end = moved_up(ends[1]);
  bool is_spawned = spawn_server(&session->server, servers_end, memory);
  close(servers_end);
  return is_spawned && agree_on_heap(session->socket, memory, proposal, MAX_PROPOSALS);
}

bool launch_server(struct session *session, void *handle_slots, uint32_t used_handles) {
  int memory = moved_up(memfd_create("weftcl", MFD_CLOEXEC));
  if (memory < 0) return failed("make shared memory");
  struct proposal proposal = {PROTOCOL_VERSION, NULL, heap_size(), handle_slots, used_handles};
  bool is_connected = connect_server(session, memory, proposal);
  close(memory);
  return is_connected;
}
