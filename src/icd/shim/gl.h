/*
 * Sharing with OpenGL: what the gl-*.c files have in common. OpenGL is loaded when a context first
 * asks for it, and its headers are not needed.
 *
 * Each OpenCL context that shares has a link: a thread with an OpenGL context of its own in the
 * host's share group. All work is done there, so the state of the host's contexts never changes.
 * The server decides what is done, in the requests of gl-protocol.ts.
 */
#ifndef WEFTCL_GL_H
#define WEFTCL_GL_H

#include "shim.h"

/* ---- gl-egl.c and gl-glx.c ---- */

/* How OpenGL is bound to a window system. */
struct binding {
  const char *name;
  /* Gives the name of a library that is missing, or NULL. The rest needs it to have succeeded. */
  const char *(*load)(void);
  bool (*is_context)(void *display, void *context);
  /* Makes a context in the share group, current on this thread. NULL if it cannot. */
  void *(*enter)(void *display, void *shared);
  void (*leave)(void *display, void *context);
  void *(*current_context)(void);
  void *(*find)(const char *function);
};

extern const struct binding egl_binding, glx_binding;

/* A list of functions calls its argument with each one's result, name and parameters. */
#define DECLARE_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);

/* ---- gl-link.c ---- */

/* Ends the contexts on a display that is about to be closed. Their links then refuse all work. */
void end_links_on(void *display);
/* Says why a request has failed. */
void refuse(struct gl_request *request, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* ---- gl-objects.c, gl-buffers.c and gl-copy.c ---- */

#define GL_FUNCTIONS(F)                                                                           \
  F(unsigned, GetError, void)                                                                     \
  F(const char *, GetString, unsigned)                                                            \
  F(void, Finish, void)                                                                           \
  F(void, Disable, unsigned)                                                                      \
  F(void, PixelStorei, unsigned, int)                                                             \
  F(void, ClampColor, unsigned, unsigned)                                                         \
  F(uint8_t, IsBuffer, unsigned)                                                                  \
  F(void, GenBuffers, int, unsigned *)                                                            \
  F(void, DeleteBuffers, int, const unsigned *)                                                   \
  F(void, BindBuffer, unsigned, unsigned)                                                         \
  F(void, GetBufferParameteri64v, unsigned, unsigned, int64_t *)                                  \
  F(void, BufferData, unsigned, int64_t, const void *, unsigned)                                  \
  F(void, BufferSubData, unsigned, int64_t, int64_t, const void *)                                \
  F(void, CopyBufferSubData, unsigned, unsigned, int64_t, int64_t, int64_t)                       \
  F(void *, MapBufferRange, unsigned, int64_t, int64_t, unsigned)                                 \
  F(uint8_t, UnmapBuffer, unsigned)                                                               \
  F(uint8_t, IsTexture, unsigned)                                                                 \
  F(void, GenTextures, int, unsigned *)                                                           \
  F(void, DeleteTextures, int, const unsigned *)                                                  \
  F(void, BindTexture, unsigned, unsigned)                                                        \
  F(void, TexParameteri, unsigned, unsigned, int)                                                 \
  F(void, GetTexParameteriv, unsigned, unsigned, int *)                                           \
  F(void, GetTexLevelParameteriv, unsigned, int, unsigned, int *)                                 \
  F(void, GetTexImage, unsigned, int, unsigned, unsigned, void *)                                 \
  F(void, TexImage2D, unsigned, int, int, int, int, int, unsigned, unsigned, const void *)        \
  F(void, TexSubImage1D, unsigned, int, int, int, unsigned, unsigned, const void *)               \
  F(void, TexSubImage2D, unsigned, int, int, int, int, int, unsigned, unsigned, const void *)     \
  F(void, TexSubImage3D, unsigned, int, int, int, int, int, int, int, unsigned, unsigned,         \
    const void *)                                                                                 \
  F(void, CopyImageSubData, unsigned, unsigned, int, int, int, int, unsigned, unsigned, int, int, \
    int, int, int, int, int)                                                                      \
  F(uint8_t, IsRenderbuffer, unsigned)                                                            \
  F(void, GenRenderbuffers, int, unsigned *)                                                      \
  F(void, DeleteRenderbuffers, int, const unsigned *)                                             \
  F(void, BindRenderbuffer, unsigned, unsigned)                                                   \
  F(void, RenderbufferStorage, unsigned, unsigned, int, int)                                      \
  F(void, GetRenderbufferParameteriv, unsigned, unsigned, int *)                                  \
  F(void, GenFramebuffers, int, unsigned *)                                                       \
  F(void, DeleteFramebuffers, int, const unsigned *)                                              \
  F(void, BindFramebuffer, unsigned, unsigned)                                                    \
  F(void, FramebufferTexture2D, unsigned, unsigned, unsigned, unsigned, int)                      \
  F(void, FramebufferTextureLayer, unsigned, unsigned, unsigned, int, int)                        \
  F(void, FramebufferRenderbuffer, unsigned, unsigned, unsigned, unsigned)                        \
  F(void, ReadPixels, int, int, int, int, unsigned, unsigned, void *)                             \
  F(void, BlitFramebuffer, int, int, int, int, int, int, int, int, unsigned, unsigned)

struct gl {
  bool is_es;
  /* `CopyImageSubData` is found, and may do nothing, also where the driver lacks it. */
  bool copies_images;
  GL_FUNCTIONS(DECLARE_FUNCTION)
};

/* Where the request's buffer is bound. */
#define BUFFER_TARGET 0x8F36 /* GL_COPY_READ_BUFFER */
/* Where a buffer of the link's own is bound. Pixels are read into it for as long as it exists. */
#define SCRATCH_TARGET 0x88EB /* GL_PIXEL_PACK_BUFFER */

#define GL_MAP_READ_BIT 0x1
#define GL_TEXTURE_MIN_FILTER 0x2801

/* Gives the first error since the last call, or 0. */
unsigned take_gl_error(const struct gl *gl);
/* The target that a texture is bound to, which for a face of a cube is not the face's. */
unsigned binding_target(unsigned target);
/* False if there is no object of the request's target and name. */
bool bind_object(const struct gl *gl, const struct gl_request *request);
/* A binding would keep the object's memory after the host has deleted it. */
void unbind_object(const struct gl *gl, const struct gl_request *request);
/* Sets the facts of the object, which is bound. */
void describe_object(const struct gl *gl, struct gl_request *request);

static inline char *memory_of(const struct gl_request *request) {
  return (char *)request->address;
}

/* The caller deletes it. */
unsigned bind_scratch_buffer(const struct gl *gl, int64_t size, const void *bytes);
/* Fills the request's memory from the buffer at `target`. False if that cannot be mapped. */
bool read_by_mapping(const struct gl *gl, unsigned target, int64_t offset,
                     const struct gl_request *request);
void read_buffer(const struct gl *gl, const struct gl_request *request);
void write_buffer(const struct gl *gl, const struct gl_request *request);

/* Sets the state of a new context as copies need it. */
void prepare_copies(const struct gl *gl);
/* Reads or writes the object, which is bound, and waits until every context can see that. */
void copy_object(const struct gl *gl, struct gl_request *request);

#endif
