/* Copies into a request the memory that a call's arguments point to. */
#include "shim.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

void attach(struct call *call, const void *bytes, uint64_t size) {
  if (!call->next) return;
  uint64_t words_left = (uint64_t *)(call->session->request + 1) - call->next;
  if (words_left == 0 || (bytes && size > 8 * (words_left - 1))) {
    report("the arguments of one call may take at most %d MiB", MESSAGE_BYTES >> 20);
    call->status = CL_OUT_OF_HOST_MEMORY;
    call->next = NULL;
    return;
  }
  *call->next++ = bytes ? size : UINT64_MAX;
  if (!bytes) return;
  /* Requests are compared word by word, padding included. */
  if (size % 8 != 0) call->next[size / 8] = 0;
  memcpy(call->next, bytes, size);
  call->next += (size + 7) / 8;
}

void attach_value(struct call *call, const void *bytes, uint64_t size) {
  attach(call, bytes, size > MAX_VALUE_BYTES ? 0 : size);
}

/* A colour has 16 bytes but a depth has 4, and the page after those may not be readable. */
void attach_color(struct call *call, const void *color) {
  enum { SMALLEST_PAGE = 4096 };
  char copy[16] = {0};
  struct iovec to = {copy, sizeof copy}, from = {(void *)color, sizeof copy};
  int crosses = (uintptr_t)color % SMALLEST_PAGE > SMALLEST_PAGE - sizeof copy;
  ssize_t got = crosses ? process_vm_readv(getpid(), &to, 1, &from, 1, 0) : (ssize_t)sizeof copy;
  int is_short = got < 0 ? errno == EFAULT : got < (ssize_t)sizeof copy;
  if (color && is_short) memcpy(copy, color, sizeof(float));
  if (color && !is_short) memcpy(copy, color, sizeof copy);
  attach(call, color ? copy : NULL, sizeof copy);
}

void attach_string(struct call *call, const char *text) {
  attach(call, text, text ? strlen(text) : 0);
}

void attach_strings(struct call *call, uint32_t count, const char *const *texts,
                    const size_t *lengths) {
  for (uint32_t i = 0; texts && i < count; i++) {
    if (lengths && lengths[i] != 0) {
      attach(call, texts[i], lengths[i]);
    } else {
      attach_string(call, texts[i]);
    }
  }
}

void attach_binaries(struct call *call, uint32_t count, const void *const *binaries,
                     const size_t *lengths) {
  for (uint32_t i = 0; binaries && lengths && i < count; i++) attach(call, binaries[i], lengths[i]);
}

void attach_properties(struct call *call, const int64_t *list) {
  size_t end = 0;
  while (list && list[end] != 0) end += 2;
  attach(call, list, 8 * (end + 1));
}

/* The index of the terminator. A scheme has one value, or a list with an end mark of its own. */
static size_t partition_end(const int64_t *list) {
  int64_t mark;
  switch (list[0]) {
    case 0:
      return 0;
    case CL_DEVICE_PARTITION_BY_COUNTS:
    case CL_DEVICE_PARTITION_BY_COUNTS_EXT:
      mark = 0;
      break;
    case CL_DEVICE_PARTITION_BY_NAMES_EXT:
      mark = CL_PARTITION_BY_NAMES_LIST_END_EXT;
      break;
    default:
      return 2;
  }
  size_t end = 1;
  while (list[end] != mark) end++;
  return end + 1;
}

void attach_partition(struct call *call, const int64_t *list) {
  attach(call, list, list ? 8 * (partition_end(list) + 1) : 0);
}

void attach_current_folder(struct call *call) {
  char *folder = getcwd(NULL, 0);
  attach_string(call, folder);
  free(folder);
}
