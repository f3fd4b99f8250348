/*
 * The links, and the way of a request to them. A link's context is current on its thread from first
 * to last, so copies never touch the window system, which the host may be using without a lock.
 */
#include "gl.h"

#include <errno.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GL_VERSION 0x1F02

struct link {
  const struct binding *binding;
  void *display;
  /* The thread runs as long as there is one. */
  void *context;
  struct gl gl;
  /* NULL ends the thread. */
  struct gl_request *request;
  sem_t asked;
  sem_t answered;
  struct link *next;
};

static const struct binding *const bindings[] = {
    [GL_BINDING_EGL] = &egl_binding,
    [GL_BINDING_GLX] = &glx_binding,
};

#define BINDING_COUNT (sizeof bindings / sizeof *bindings)

/* glFinish, for each binding that has had a link. */
static void (*_Atomic finishers[BINDING_COUNT])(void);

/* Held for the list, and from a request to its answer. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link *links;

void refuse(struct gl_request *request, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(request->failure, sizeof request->failure, format, arguments);
  va_end(arguments);
}

void finish_host_gl(void) {
  for (size_t i = 0; i < BINDING_COUNT; i++) {
    void (*finish)(void) = finishers[i];
    if (finish && bindings[i]->current_context()) finish();
  }
}

/* ---- On a link's thread ---- */

static void find_functions(struct gl *gl, const struct binding *binding) {
#define FIND(result, name, ...) gl->name = binding->find("gl" #name);
  GL_FUNCTIONS(FIND)
}

/* Before these versions, the size of a buffer or of a texture cannot be asked for. */
static bool check_version(struct gl *gl, struct gl_request *request) {
  const char *version = gl->GetString(GL_VERSION);
  int major = 0, minor = 0;
  gl->is_es = sscanf(version, "OpenGL ES %d.%d", &major, &minor) == 2;
  if (!gl->is_es) sscanf(version, "%d.%d", &major, &minor);
  int tenths = 10 * major + minor;
  gl->copies_images = tenths >= (gl->is_es ? 32 : 43);
  if (tenths >= (gl->is_es ? 31 : 32)) return true;
  refuse(request, "sharing needs a driver with OpenGL 3.2 or OpenGL ES 3.1, not %s", version);
  return false;
}

static void leave_context(struct link *link) {
  link->binding->leave(link->display, link->context);
  link->context = NULL;
}

static void enter_context(struct link *link, struct gl_request *request) {
  link->context = link->binding->enter(link->display, (void *)request->context);
  if (!link->context) {
    refuse(request, "%s makes no other context in this share group", link->binding->name);
    return;
  }
  find_functions(&link->gl, link->binding);
  if (check_version(&link->gl, request)) {
    prepare_copies(&link->gl);
  } else {
    leave_context(link);
  }
}

static void work_on_object(const struct gl *gl, struct gl_request *request) {
  if (!bind_object(gl, request)) {
    refuse(request, "OpenGL has no such object");
    return;
  }
  if (request->operation == GL_OPERATION_DESCRIBE) {
    describe_object(gl, request);
  } else {
    copy_object(gl, request);
  }
  unbind_object(gl, request);
}

static void *serve_link(void *argument) {
  struct link *link = argument;
  enter_context(link, link->request);
  while (link->context) {
    sem_post(&link->answered);
    TEMP_FAILURE_RETRY(sem_wait(&link->asked));
    if (link->request) {
      work_on_object(&link->gl, link->request);
    } else {
      leave_context(link);
    }
  }
  sem_post(&link->answered);
  return NULL;
}

/* ---- On other threads ---- */

/* False if the link's thread has ended before. */
static bool ask(struct link *link, struct gl_request *request) {
  if (!link->context) return false;
  link->request = request;
  sem_post(&link->asked);
  TEMP_FAILURE_RETRY(sem_wait(&link->answered));
  return true;
}

void end_links_on(void *display) {
  pthread_mutex_lock(&lock);
  for (struct link *link = links; link; link = link->next) {
    if (link->display == display) ask(link, NULL);
  }
  pthread_mutex_unlock(&lock);
}

static void close_link(struct link *link) {
  pthread_mutex_lock(&lock);
  ask(link, NULL);
  struct link **place = &links;
  while (*place != link) place = &(*place)->next;
  *place = link->next;
  pthread_mutex_unlock(&lock);
  free(link);
}

static bool check_context(struct gl_request *request) {
  const struct binding *binding = bindings[request->binding];
  const char *missing = binding->load();
  if (missing) {
    refuse(request, "%s cannot be loaded", missing);
    return false;
  }
  if (binding->is_context((void *)request->display, (void *)request->context)) return true;
  refuse(request, "%s knows no such context on this display", binding->name);
  return false;
}

static bool start_link(struct link *link, struct gl_request *request) {
  link->binding = bindings[request->binding];
  link->display = (void *)request->display;
  link->request = request;
  sem_init(&link->asked, 0, 0);
  sem_init(&link->answered, 0, 0);
  if (!start_thread(serve_link, link)) return false;
  TEMP_FAILURE_RETRY(sem_wait(&link->answered));
  return link->context;
}

static void open_link(struct gl_request *request) {
  struct link *link = calloc(1, sizeof *link);
  if (!link || !start_link(link, request)) {
    if (!*request->failure) refuse(request, "there is no room for a thread that calls OpenGL");
    free(link);
    return;
  }
  link->next = links;
  links = link;
  finishers[request->binding] = link->gl.Finish;
  request->link = (intptr_t)link;
  request->closer = (intptr_t)close_link;
  request->is_es = link->gl.is_es;
}

void run_gl_request(struct gl_request *request) {
  pthread_mutex_lock(&lock);
  switch (request->operation) {
    case GL_OPERATION_CHECK:
      check_context(request);
      break;
    case GL_OPERATION_OPEN:
      if (check_context(request)) open_link(request);
      break;
    default:
      if (!ask((struct link *)request->link, request)) refuse(request, "the display is closed");
  }
  pthread_mutex_unlock(&lock);
}
