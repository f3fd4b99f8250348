/* Contexts that share with one of GLX's. They use the host's display only as they begin and end. */
#include "gl.h"

#include <dlfcn.h>
#include <unistd.h>

#define X_LIBRARY "libX11.so.6"
#define GLX_LIBRARY "libGL.so.1"

enum {
  GLX_SCREEN = 0x800C,
  GLX_CONTEXT_MAJOR_VERSION_ARB = 0x2091,
  GLX_LOSE_CONTEXT_ON_RESET_ARB = 0x8252,
  GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB = 0x8256,
};

/* Of errors, and of a display's closing. */
typedef int (*x_handler)(void *display, void *details);

#define X_FUNCTIONS(F)                     \
  F(x_handler, SetErrorHandler, x_handler) \
  F(int, Sync, void *, int)                \
  F(int, Free, void *)                     \
  F(const int *, AddExtension, void *)     \
  F(x_handler, ESetCloseDisplay, void *, int, x_handler)

#define GLX_FUNCTIONS(F)                                                       \
  F(void *, GetCurrentContext, void)                                           \
  F(int, QueryContext, void *, void *, int, int *)                             \
  F(void **, ChooseFBConfig, void *, int, const int *, int *)                  \
  F(void *, CreateContextAttribsARB, void *, void *, void *, int, const int *) \
  F(int, MakeContextCurrent, void *, unsigned long, unsigned long, void *)     \
  F(void, DestroyContext, void *, void *)

static struct {
  X_FUNCTIONS(DECLARE_FUNCTION)
} x;

static struct {
  GLX_FUNCTIONS(DECLARE_FUNCTION)
} glx;

static void *(*get_proc_address)(const char *);
/* A forked child has the hooks on its parent's displays, but not the threads of the links. */
static pid_t hooking_process;

static void *find(const char *function) {
  return get_proc_address(function);
}

static const char *load(void) {
  if (get_proc_address) return NULL;
  void *x_library = dlopen(X_LIBRARY, RTLD_NOW);
  if (!x_library) return X_LIBRARY;
  void *glx_library = dlopen(GLX_LIBRARY, RTLD_NOW);
  if (!glx_library) return GLX_LIBRARY;
  get_proc_address = dlsym(glx_library, "glXGetProcAddressARB");
#define FIND_IN_X(result, name, ...) x.name = dlsym(x_library, "X" #name);
#define FIND_IN_GLX(result, name, ...) glx.name = find("glX" #name);
  X_FUNCTIONS(FIND_IN_X)
  GLX_FUNCTIONS(FIND_IN_GLX)
  return NULL;
}

static int ignore_error(void *display, void *error) {
  (void)display;
  (void)error;
  return 0;
}

/* GLX tells of a refusal by an error of X, which by default ends the program. */
static x_handler mute_errors(void *display) {
  x.Sync(display, false);
  return x.SetErrorHandler(ignore_error);
}

static void restore_errors(void *display, x_handler hosts) {
  x.Sync(display, false);
  x.SetErrorHandler(hosts);
}

/* Negative if that is no context. */
static int screen_of(void *display, void *context) {
  int screen = -1;
  x_handler hosts = mute_errors(display);
  glx.QueryContext(display, context, GLX_SCREEN, &screen);
  restore_errors(display, hosts);
  return screen;
}

static bool is_context(void *display, void *context) {
  return screen_of(display, context) >= 0;
}

/* The context never gets a drawable, so any will do. */
static void *any_config(void *display, int screen) {
  int count;
  void **configs = glx.ChooseFBConfig(display, screen, (const int[]){0}, &count);
  if (!configs) return NULL;
  void *config = configs[0];
  x.Free(configs);
  return config;
}

static int on_closing(void *display, void *extension) {
  (void)extension;
  if (getpid() == hooking_process) end_links_on(display);
  return 0;
}

/* Many programs close their window first, and release OpenCL's objects as they exit. */
static void watch_for_closing(void *display) {
  const int *extension = x.AddExtension(display);
  hooking_process = getpid();
  if (extension) x.ESetCloseDisplay(display, *extension, on_closing);
}

/* Contexts share only if they take a reset alike, and GLX does not tell how one does. */
static void *enter(void *display, void *shared) {
  static const int plain[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3, 0};
  static const int robust[] = {GLX_CONTEXT_MAJOR_VERSION_ARB, 3,
                               GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB,
                               GLX_LOSE_CONTEXT_ON_RESET_ARB, 0};
  void *config = any_config(display, screen_of(display, shared));
  if (!config) return NULL;
  x_handler hosts = mute_errors(display);
  void *context = glx.CreateContextAttribsARB(display, config, shared, true, plain);
  if (!context) context = glx.CreateContextAttribsARB(display, config, shared, true, robust);
  if (context && !glx.MakeContextCurrent(display, 0, 0, context)) {
    glx.DestroyContext(display, context);
    context = NULL;
  }
  restore_errors(display, hosts);
  if (context) watch_for_closing(display);
  return context;
}

static void leave(void *display, void *context) {
  glx.MakeContextCurrent(display, 0, 0, NULL);
  glx.DestroyContext(display, context);
}

static void *current_context(void) {
  return glx.GetCurrentContext();
}

const struct binding glx_binding = {"GLX", load, is_context, enter, leave, current_context, find};
