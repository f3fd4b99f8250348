/* Copies between a buffer and memory, for shared buffers and for pixels on their way out. */
#include "gl.h"

#include <string.h>

#define GL_STREAM_READ 0x88E1

unsigned bind_scratch_buffer(const struct gl *gl, int64_t size, const void *bytes) {
  unsigned scratch;
  gl->GenBuffers(1, &scratch);
  gl->BindBuffer(SCRATCH_TARGET, scratch);
  gl->BufferData(SCRATCH_TARGET, size, bytes, GL_STREAM_READ);
  return scratch;
}

bool read_by_mapping(const struct gl *gl, unsigned target, int64_t offset,
                     const struct gl_request *request) {
  const void *mapped = gl->MapBufferRange(target, offset, request->byte_length, GL_MAP_READ_BIT);
  if (!mapped) return false;
  memcpy(memory_of(request), mapped, request->byte_length);
  gl->UnmapBuffer(target);
  return true;
}

/* An immutable store may deny maps and updates, but never a copy from one buffer to another. */
void read_buffer(const struct gl *gl, const struct gl_request *request) {
  if (read_by_mapping(gl, BUFFER_TARGET, request->offset, request)) return;
  take_gl_error(gl);
  unsigned scratch = bind_scratch_buffer(gl, request->byte_length, NULL);
  gl->CopyBufferSubData(BUFFER_TARGET, SCRATCH_TARGET, request->offset, 0, request->byte_length);
  read_by_mapping(gl, SCRATCH_TARGET, 0, request);
  gl->DeleteBuffers(1, &scratch);
}

void write_buffer(const struct gl *gl, const struct gl_request *request) {
  gl->BufferSubData(BUFFER_TARGET, request->offset, request->byte_length, memory_of(request));
  if (!take_gl_error(gl)) return;
  unsigned scratch = bind_scratch_buffer(gl, request->byte_length, memory_of(request));
  gl->CopyBufferSubData(SCRATCH_TARGET, BUFFER_TARGET, 0, request->offset, request->byte_length);
  gl->DeleteBuffers(1, &scratch);
}
