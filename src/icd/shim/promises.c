/*
 * Calls that need no reply. The server can promise that a request will succeed again, with nothing
 * to store and nothing to wait for. Until it revokes that, the same request is only posted.
 */
#include "shim.h"

#include <string.h>

#define HASH_FACTOR 0x9e3779b97f4a7c15u

static size_t request_words(const struct call *call) {
  return call->next - call->session->request->words;
}

static uint16_t place_of(const struct request *request, size_t word_count) {
  uint64_t hash = request->slot;
  for (size_t i = 0; i < word_count; i++) hash = (hash + request->words[i]) * HASH_FACTOR;
  return (hash >> 32) * PROMISE_COUNT >> 32;
}

bool post_if_promised(struct call *call) {
  struct session *session = call->session;
  struct request *request = session->request;
  size_t word_count = request_words(call);
  request->promise = word_count > PROMISE_WORDS ? NO_PROMISE : place_of(request, word_count);
  if (request->promise == NO_PROMISE || session->posts_since_reply == POST_COUNT) return false;

  const struct promise *promise = &session->promises[request->promise];
  if (promise->word_count != word_count || promise->slot != request->slot || word_count == 0 ||
      memcmp(promise->words, request->words, 8 * word_count) != 0) {
    return false;
  }
  session->posts_since_reply++;
  session->control->posts[session->posts++ % POST_COUNT] = request->promise;
  atomic_store(&session->control->post_count, session->posts);
  publish_cpu(session);
  wake_server(session);
  return true;
}

void take_verdict(struct call *call) {
  struct session *session = call->session;
  const struct request *request = session->request;
  /* The server takes every post before it answers a request. */
  session->posts_since_reply = 0;
  if (session->reply->verdict == VERDICT_REVOKE) {
    for (int i = 0; i < PROMISE_COUNT; i++) session->promises[i].word_count = 0;
  } else if (session->reply->verdict == VERDICT_PROMISE) {
    struct promise *promise = &session->promises[request->promise];
    promise->slot = request->slot;
    promise->word_count = request_words(call);
    memcpy(promise->words, request->words, 8 * promise->word_count);
  }
}
