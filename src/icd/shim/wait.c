/* Waiting for the server, and waking it: a brief spin on shared memory, then a futex. */
#include "shim.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SPINS_PER_CLOCK_READING 32

void sleep_while(atomic_uint *word, unsigned value) {
  syscall(SYS_futex, word, FUTEX_WAIT, value, NULL, NULL, 0);
}

void wake_all(atomic_uint *word) {
  syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void wake_server(struct session *session) {
  atomic_uint *asleep = &session->control->server_asleep;
  if (atomic_load(asleep) && atomic_exchange(asleep, false)) {
    send(session->socket, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  }
}

static void relax(void) {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

static int64_t microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void take_offered_job(struct session *session) {
  struct lane *lane = &session->control->lanes[LANE_TRANSFERS];
  if (atomic_load(&lane->state) == LANE_OFFERED) take_job(session, lane, LANE_OFFERED);
}

int publish_cpu(struct session *session) {
  atomic_int *published = &session->control->host_cpu;
  int cpu = sched_getcpu();
  if (cpu != atomic_load(published)) atomic_store(published, cpu);
  return cpu;
}

static void spin(struct session *session, atomic_uint *state, int duration) {
  struct control *control = session->control;
  /* On the server's own core, spinning only keeps it from answering. */
  if (publish_cpu(session) == atomic_load(&control->server_cpu)) return;

  atomic_fetch_add(&control->spinners, 1);
  int64_t deadline = 0;
  for (unsigned spins = 1; atomic_load(state) != WAIT_OVER; spins++) {
    take_offered_job(session);
    relax();
    if (spins % SPINS_PER_CLOCK_READING != 0) continue;
    int64_t now = microseconds();
    if (deadline == 0) deadline = now + duration;
    if (now >= deadline) break;
  }
  atomic_fetch_sub(&control->spinners, 1);
}

/* The server counts on a thread that is in a call, or was spinning, to look for an offered job. */
bool await_server(struct session *session, atomic_uint *state, int spin_microseconds) {
  spin(session, state, spin_microseconds);
  while (atomic_load(state) != WAIT_OVER) {
    unsigned spinning = WAIT_SPINNING;
    atomic_compare_exchange_strong(state, &spinning, WAIT_ASLEEP);
    if (atomic_load(&session->is_lost)) return false;
    take_offered_job(session);
    sleep_while(state, WAIT_ASLEEP);
  }
  take_offered_job(session);
  return true;
}

/* Changes the word too, for a thread that has seen no loss and is just about to sleep. */
static void abandon_wait(atomic_uint *state) {
  unsigned asleep = WAIT_ASLEEP;
  atomic_compare_exchange_strong(state, &asleep, WAIT_SPINNING);
  wake_all(state);
}

void abandon_waits(struct session *session) {
  struct control *control = session->control;
  atomic_store(&session->is_lost, true);
  abandon_wait(&session->reply->state);
  for (int i = 0; i < TICKET_COUNT; i++) {
    if (atomic_load(&control->tickets[i].is_owned)) abandon_wait(&control->tickets[i].state);
  }
  for (int i = 0; i < LANE_COUNT; i++) {
    atomic_store(&control->lanes[i].state, LANE_CLOSED);
    wake_all(&control->lanes[i].state);
  }
}
