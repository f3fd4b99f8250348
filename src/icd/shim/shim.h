/*
 * The shim: the part of the installable driver that lives in the host program. It carries calls to
 * the server, a Node process, and does what can only be done in the host. It knows no OpenCL.
 *
 * generated.h comes from protocol.ts and gl-protocol.ts, and the entry points from the API table.
 */
#ifndef WEFTCL_SHIM_H
#define WEFTCL_SHIM_H

#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "generated.h"

_Static_assert(sizeof(void *) == 8, "WeftCL's driver needs a 64-bit system");

/* What every call returns while there is no server. */
#define STATUS_NO_SERVER CL_OUT_OF_RESOURCES

/* ---- The memory shared with the server ---- */

struct lane {
  _Alignas(LANE_BYTES) atomic_uint state;
  uint32_t job;
  uint64_t operands[9];
};

struct ticket {
  _Alignas(TICKET_BYTES) atomic_uint state;
  int32_t status;
  atomic_uint is_owned;
};

struct event_callback {
  void (*function)(void *event, int32_t status, void *user_data);
  void *event;
  void *user_data;
};

struct request {
  atomic_uint serial;
  uint16_t slot;
  uint16_t promise;
  uint64_t words[MESSAGE_BYTES / 8 - 1];
};

struct reply {
  atomic_uint state;
  int32_t status;
  int32_t ticket;
  uint32_t action_count;
  uint64_t result;
  uint64_t verdict;
  uint64_t actions[];
};

struct control {
  atomic_uint server_asleep;
  atomic_int server_cpu;
  atomic_uint handle_count;
  atomic_uint callback_count;
  atomic_int host_cpu;
  atomic_uint only_gpu_busy;
  _Alignas(64) atomic_uint spinners;
  struct lane lanes[LANE_COUNT];
  _Alignas(POST_COUNT_AT) atomic_uint post_count;
  _Alignas(POSTS_AT) uint8_t posts[POST_COUNT];
  _Alignas(TICKETS_AT) struct ticket tickets[TICKET_COUNT];
};

#define CHECK_OFFSET(member, offset) \
  _Static_assert(offsetof(struct control, member) == (offset), #member " has moved")
CHECK_OFFSET(server_asleep, SERVER_ASLEEP_AT);
CHECK_OFFSET(only_gpu_busy, ONLY_GPU_BUSY_AT);
CHECK_OFFSET(server_cpu, SERVER_CPU_AT);
CHECK_OFFSET(handle_count, HANDLE_COUNT_AT);
CHECK_OFFSET(callback_count, CALLBACK_COUNT_AT);
CHECK_OFFSET(spinners, SPINNERS_AT);
CHECK_OFFSET(host_cpu, HOST_CPU_AT);
CHECK_OFFSET(lanes, LANES_AT);
CHECK_OFFSET(post_count, POST_COUNT_AT);
CHECK_OFFSET(posts, POSTS_AT);
CHECK_OFFSET(tickets, TICKETS_AT);
_Static_assert(sizeof(struct event_callback) == CALLBACK_BYTES, "a callback has changed");
_Static_assert(offsetof(struct reply, actions) == REPLY_ACTIONS_AT - REPLY_AT,
               "a reply has changed");

/* ---- session.c and launch.c ---- */

/* A request that the server has promised to accept again. It has no words if there is none. */
struct promise {
  uint16_t slot;
  uint16_t word_count;
  uint64_t words[PROMISE_WORDS];
};

/* One server and the channel to it. Never freed, since a thread may hold it past the server's end.
 */
struct session {
  struct control *control;
  struct request *request;
  struct reply *reply;
  struct event_callback *callbacks;
  int socket;
  pid_t server;
  /* Held from the first word of a request to the last of its reply. */
  pthread_mutex_t turn;
  unsigned requests;
  unsigned posts;
  unsigned posts_since_reply;
  struct promise promises[PROMISE_COUNT];
  atomic_int lanes_started;
  atomic_bool is_lost;
};

/* The session to call, or NULL. A lost one is replaced only if `may_restart`. */
struct session *current_session(bool may_restart);
/* Makes the handles that the server has given out point to the dispatch table. */
void prepare_handles(struct session *session);
/* Starts the server as a child of the calling thread, and kills it when that thread ends. */
bool launch_server(struct session *session, void *handle_slots, uint32_t used_handles);
/* Starts a detached thread that takes none of the host's signals, or reports why it cannot. */
bool start_thread(void *(*body)(void *), void *argument);
/* Writes "weftcl: ..." and a newline to standard error. */
void report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- wait.c ---- */

void sleep_while(atomic_uint *word, unsigned value);
void wake_all(atomic_uint *word);
void wake_server(struct session *session);
/* Tells the server which CPU the calling thread is on, and gives it. */
int publish_cpu(struct session *session);
/* Waits until a state is WAIT_OVER. False if the server is lost first. */
bool await_server(struct session *session, atomic_uint *state, int spin_microseconds);
/* Ends every wait and every lane of a session whose server is gone. */
void abandon_waits(struct session *session);

/* ---- jobs.c ---- */

/* Does the lane's job, if it is still in `state` and no other thread takes it first. */
void take_job(struct session *session, struct lane *lane, unsigned state);
void serve_lane(struct session *session, int index);

/* ---- gl-link.c ---- */

void run_gl_request(struct gl_request *request);
/* Waits for the commands of the calling thread's OpenGL context, if it has one that may share. */
void finish_host_gl(void);

/* ---- call.c, promises.c and attach.c ---- */

struct call {
  struct session *session;
  /* Where the request goes on. NULL once the call has failed. */
  uint64_t *next;
  int32_t status;
  uint64_t result;
};

struct call begin_call(uint32_t slot, bool may_restart, const uint64_t *words, size_t count);
int32_t end_call(struct call *call);

/* For a complete request. False if it must be sent, and its reply awaited. */
bool post_if_promised(struct call *call);
/* Notes what the reply says of promises. */
void take_verdict(struct call *call);

/* Each adds to the request a copy of what an argument points to. */
void attach(struct call *call, const void *bytes, uint64_t size);
void attach_value(struct call *call, const void *bytes, uint64_t size);
void attach_color(struct call *call, const void *color);
void attach_string(struct call *call, const char *text);
void attach_strings(struct call *call, uint32_t count, const char *const *texts,
                    const size_t *lengths);
void attach_binaries(struct call *call, uint32_t count, const void *const *binaries,
                     const size_t *lengths);
void attach_properties(struct call *call, const int64_t *list);
void attach_partition(struct call *call, const int64_t *list);
void attach_current_folder(struct call *call);

/* ---- The generated entry points, and exports.c ---- */

typedef void (*entry_point)(void);

struct named_entry_point {
  const char *name;
  entry_point function;
};

extern const entry_point dispatch_table[];
/* Ends with a null name. */
extern const struct named_entry_point extension_functions[];

int32_t entry_clGetPlatformIDs(uint32_t capacity, const void *platforms, const void *count);
int32_t entry_clGetPlatformInfo(uint64_t platform, uint32_t name, uint64_t capacity,
                                const void *value, const void *size);
entry_point find_extension_function(const char *name);
entry_point find_platform_extension_function(void *platform, const char *name);

#endif
