/*
 * One call: a request, its reply, and for a blocking call a wait on a ticket. That wait and any
 * callbacks come after the turn is given up, so they hold back no other thread.
 */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

/* Longer than the server takes to wake, so that after a pause both sides get back to spinning. */
#define REPLY_SPIN_MICROSECONDS 100
/* Enough for a small command. Any longer takes a core from the kernel being waited for. */
#define TICKET_SPIN_MICROSECONDS 30

struct callback {
  void (*function)(void *, void *);
  void *arguments[2];
};

struct call begin_call(uint32_t slot, bool may_restart, const uint64_t *words, size_t count) {
  struct session *session = current_session(may_restart);
  if (!session) return (struct call){.status = STATUS_NO_SERVER};
  pthread_mutex_lock(&session->turn);
  session->request->slot = slot;
  memcpy(session->request->words, words, 8 * count);
  return (struct call){.session = session, .next = session->request->words + count};
}

/* Makes the reply's stores, and gives its callbacks in an array to be freed. */
static struct callback *apply_actions(const struct reply *reply, size_t *callback_count) {
  struct callback *callbacks = NULL;
  const uint64_t *action = reply->actions;
  for (uint32_t i = 0; i < reply->action_count; i++) {
    if (action[0] == ACTION_STORE) {
      memcpy((void *)action[1], action + 3, action[2]);
      action += 3 + (action[2] + 7) / 8;
    } else {
      if (!callbacks) callbacks = calloc(reply->action_count, sizeof *callbacks);
      if (callbacks) memcpy(&callbacks[(*callback_count)++], action + 1, sizeof *callbacks);
      action += 4;
    }
  }
  return callbacks;
}

static int32_t await_ticket(struct session *session, struct ticket *ticket) {
  bool is_for_gpu = atomic_load(&session->control->only_gpu_busy);
  int spin = is_for_gpu ? GPU_SPIN_MICROSECONDS : TICKET_SPIN_MICROSECONDS;
  if (!await_server(session, &ticket->state, spin)) return STATUS_NO_SERVER;
  int32_t status = ticket->status;
  atomic_store(&ticket->is_owned, false);
  return status;
}

static bool exchange(struct session *session) {
  atomic_store_explicit(&session->reply->state, WAIT_SPINNING, memory_order_relaxed);
  atomic_store(&session->request->serial, ++session->requests);
  wake_server(session);
  return await_server(session, &session->reply->state, REPLY_SPIN_MICROSECONDS);
}

int32_t end_call(struct call *call) {
  struct session *session = call->session;
  if (!session) return call->status;
  if (call->next && post_if_promised(call)) {
    pthread_mutex_unlock(&session->turn);
    return CL_SUCCESS;
  }
  if (!call->next || !exchange(session)) {
    pthread_mutex_unlock(&session->turn);
    return call->next ? STATUS_NO_SERVER : call->status;
  }

  prepare_handles(session);
  take_verdict(call);
  int32_t status = session->reply->status;
  int32_t ticket = session->reply->ticket;
  call->result = session->reply->result;
  size_t callback_count = 0;
  struct callback *callbacks = apply_actions(session->reply, &callback_count);
  pthread_mutex_unlock(&session->turn);

  for (size_t i = 0; i < callback_count; i++) {
    callbacks[i].function(callbacks[i].arguments[0], callbacks[i].arguments[1]);
  }
  free(callbacks);
  if (ticket < 0) return status;
  status = await_ticket(session, &session->control->tickets[ticket]);
  if (status != CL_SUCCESS) call->result = 0;
  return status;
}
