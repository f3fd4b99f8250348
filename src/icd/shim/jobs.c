/*
 * What the server asks of the host: copies to and from its memory or its OpenGL objects, calls of
 * its functions, and writes to its standard output. Each sort has a lane of its own, so that a
 * callback that waits for a lock, or calls the API, never holds up a transfer.
 */
#include "shim.h"

#include <stdio.h>
#include <string.h>

struct region {
  char *start;
  uint64_t row_pitch;
  uint64_t slice_pitch;
};

struct copy {
  struct region to;
  struct region from;
  uint64_t row_bytes;
  uint64_t rows;
  uint64_t slices;
};

static char *row_of(const struct region *region, uint64_t row, uint64_t slice) {
  return region->start + slice * region->slice_pitch + row * region->row_pitch;
}

static void copy_box(const uint64_t *operands) {
  struct copy copy;
  memcpy(&copy, operands, sizeof copy);
  for (uint64_t slice = 0; slice < copy.slices; slice++) {
    for (uint64_t row = 0; row < copy.rows; row++) {
      memmove(row_of(&copy.to, row, slice), row_of(&copy.from, row, slice), copy.row_bytes);
    }
  }
}

/* Every callback of the API takes at most four integers or pointers, and those go in registers. */
static void call_function(const uint64_t *operands) {
  typedef void (*function)(uint64_t, uint64_t, uint64_t, uint64_t);
  ((function)operands[0])(operands[1], operands[2], operands[3], operands[4]);
}

static void run_event_callback(struct event_callback *entry, int32_t status) {
  struct event_callback callback = *entry;
  entry->function = NULL;
  if (callback.function) callback.function(callback.event, status, callback.user_data);
}

static void run_job(struct session *session, uint32_t job, const uint64_t *operands) {
  switch (job) {
    case JOB_COPY:
      copy_box(operands);
      break;
    case JOB_CALL:
      call_function(operands);
      break;
    case JOB_EVENT_CALLBACK:
      run_event_callback(&session->callbacks[operands[0]], (int32_t)operands[1]);
      break;
    case JOB_PRINT:
      fwrite((const void *)operands[0], 1, operands[1], stdout);
      fflush(stdout);
      break;
    case JOB_GL:
      run_gl_request((struct gl_request *)operands[0]);
      break;
  }
}

void take_job(struct session *session, struct lane *lane, unsigned state) {
  if (!atomic_compare_exchange_strong(&lane->state, &state, LANE_TAKEN)) return;
  run_job(session, lane->job, lane->operands);
  unsigned taken = LANE_TAKEN;
  if (atomic_compare_exchange_strong(&lane->state, &taken, LANE_IDLE)) wake_server(session);
}

void serve_lane(struct session *session, int index) {
  struct lane *lane = &session->control->lanes[index];
  for (unsigned state; (state = atomic_load(&lane->state)) != LANE_CLOSED;) {
    if (state == LANE_POSTED || state == LANE_OFFERED) {
      take_job(session, lane, state);
    } else {
      sleep_while(&lane->state, state);
    }
  }
  if (index != LANE_CALLBACKS) return;
  /* A host that waits for a callback must hear that its command failed. */
  for (unsigned i = 0; i < atomic_load(&session->control->callback_count); i++) {
    run_event_callback(&session->callbacks[i], STATUS_NO_SERVER);
  }
}
