/* Contexts that share with one of EGL's, for OpenGL or OpenGL ES. */
#include "gl.h"

#include <dlfcn.h>

#define LIBRARY "libEGL.so.1"

enum {
  EGL_CONFIG_ID = 0x3028,
  EGL_NONE = 0x3038,
  EGL_CONTEXT_CLIENT_TYPE = 0x3097,
  EGL_CONTEXT_MAJOR_VERSION = 0x3098,
  EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY = 0x31BD,
  EGL_LOSE_CONTEXT_ON_RESET = 0x31BF,
};

#define EGL_FUNCTIONS(F)                                              \
  F(void *, GetProcAddress, const char *)                             \
  F(void *, GetCurrentContext, void)                                  \
  F(unsigned, QueryContext, void *, void *, int, int *)               \
  F(unsigned, ChooseConfig, void *, const int *, void **, int, int *) \
  F(unsigned, BindAPI, unsigned)                                      \
  F(void *, CreateContext, void *, void *, void *, const int *)       \
  F(unsigned, MakeCurrent, void *, void *, void *, void *)            \
  F(unsigned, DestroyContext, void *, void *)                         \
  F(unsigned, ReleaseThread, void)

static struct {
  EGL_FUNCTIONS(DECLARE_FUNCTION)
} egl;

static const char *load(void) {
  static void *library;
  if (library) return NULL;
  library = dlopen(LIBRARY, RTLD_NOW);
  if (!library) return LIBRARY;
#define FIND(result, name, ...) egl.name = dlsym(library, "egl" #name);
  EGL_FUNCTIONS(FIND)
  return NULL;
}

/* 0 if that is no context of the display. */
static int attribute_of(void *display, void *context, int attribute) {
  int value = 0;
  egl.QueryContext(display, context, attribute, &value);
  return value;
}

static bool is_context(void *display, void *context) {
  return attribute_of(display, context, EGL_CONTEXT_CLIENT_TYPE) != 0;
}

/* NULL for a context that was made with none. */
static void *config_of(void *display, void *context) {
  const int wanted[] = {EGL_CONFIG_ID, attribute_of(display, context, EGL_CONFIG_ID), EGL_NONE};
  void *config = NULL;
  int count;
  if (wanted[1] != 0) egl.ChooseConfig(display, wanted, &config, 1, &count);
  return config;
}

static void leave(void *display, void *context) {
  egl.MakeCurrent(display, NULL, NULL, NULL);
  egl.DestroyContext(display, context);
  egl.ReleaseThread();
}

/* Contexts share only if they take a reset alike, and EGL does not tell how one does. */
static void *enter(void *display, void *shared) {
  static const int plain[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
  static const int robust[] = {EGL_CONTEXT_MAJOR_VERSION, 3,
                               EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                               EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
  void *config = config_of(display, shared);
  egl.BindAPI(attribute_of(display, shared, EGL_CONTEXT_CLIENT_TYPE));
  void *context = egl.CreateContext(display, config, shared, plain);
  if (!context) context = egl.CreateContext(display, config, shared, robust);
  if (!context || egl.MakeCurrent(display, NULL, NULL, context)) return context;
  leave(display, context);
  return NULL;
}

static void *current_context(void) {
  return egl.GetCurrentContext();
}

static void *find(const char *function) {
  return egl.GetProcAddress(function);
}

const struct binding egl_binding = {"EGL", load, is_context, enter, leave, current_context, find};
