// Stands between a game and the calls that show a frame in SDL, GLX and EGL. A linked call arrives at one of
// the names exported here. A call found at run time gets a stand-in for exactly the function that was found,
// so that overlays which wrap the same names keep their chain, and what is missing stays missing.

#include <dlfcn.h>
#include <string.h>

#include "os/os.h"
#include "os/tap.h"
#include "relay.h"

enum { NO_WINDOW = -1, FINDER = -2 };

// X(name, which argument is the window). A FINDER gives the address of the function that it is asked for.
#define HOOKS(X)                     \
  X(SDL_GL_SwapBuffers, NO_WINDOW)   \
  X(SDL_Flip, NO_WINDOW)             \
  X(SDL_UpdateRect, NO_WINDOW)       \
  X(SDL_UpdateRects, NO_WINDOW)      \
  X(SDL_GL_SwapWindow, 0)            \
  X(SDL_RenderPresent, 0)            \
  X(SDL_UpdateWindowSurface, 0)      \
  X(SDL_UpdateWindowSurfaceRects, 0) \
  X(glXSwapBuffers, 1)               \
  X(eglSwapBuffers, 1)               \
  X(eglSwapBuffersWithDamageKHR, 1)  \
  X(eglSwapBuffersWithDamageEXT, 1)  \
  X(glXGetProcAddress, FINDER)       \
  X(glXGetProcAddressARB, FINDER)    \
  X(eglGetProcAddress, FINDER)

// Each of them takes at most five integers or pointers and gives at most one. On every processor that we
// run on, passing more than a function takes does no harm.
#define PARAMETERS void *a, void *b, void *c, void *d, void *e
#define ARGUMENTS ((void *[]){a, b, c, d, e})
typedef void *hooked_function(PARAMETERS);

typedef struct {
  const char *name;
  int window;
  hooked_function *exported;
} hook;

#define DECLARE(name, window) static hooked_function linked_##name;
HOOKS(DECLARE)
#define NUMBER(name, window) HOOK_##name,
enum { HOOKS(NUMBER) HOOK_COUNT };
#define ROW(name, window) {#name, window, linked_##name},
static const hook hooks[HOOK_COUNT] = {HOOKS(ROW)};

static const hook *hook_named(const char *name) {
  for (const hook *each = hooks; name && each < hooks + HOOK_COUNT; each++) {
    if (*name == *each->name && strcmp(name, each->name) == 0) return each;
  }
  return NULL;
}

static void *stand_in_for(const hook *which, void *found);

static void *call(const hook *which, hooked_function *real, void *const *with) {
  if (which->window == FINDER)
    return stand_in_for(hook_named(with[0]), real(with[0], NULL, NULL, NULL, NULL));
  uint64_t began_ns = relay_begin_presenting();
  void *result = real(with[0], with[1], with[2], with[3], with[4]);
  relay_end_presenting(which->name, which->window == NO_WINDOW ? NULL : with[which->window], began_ns);
  return result;
}

// --- Linked

static void *call_linked(size_t number, void *const *with) {
  static _Atomic(void *) reals[HOOK_COUNT];
  void *real = load_relaxed(&reals[number]);
  if (!real) real = os_find_hidden_function(hooks[number].name);
  store_relaxed(&reals[number], real);
  return real ? call(&hooks[number], (hooked_function *)real, with) : NULL;
}

#define DEFINE(name, window)                    \
  static void *linked_##name(PARAMETERS) {      \
    return call_linked(HOOK_##name, ARGUMENTS); \
  }                                             \
  EXPORT hooked_function name __attribute__((alias("linked_" #name)));  // NOLINT(bugprone-macro-parentheses)
HOOKS(DEFINE)

// --- Found at run time

#define EIGHT(X, high) X(high##0) X(high##1) X(high##2) X(high##3) X(high##4) X(high##5) X(high##6) X(high##7)
// Numbered in octal.
#define STAND_INS(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05)
enum { STAND_IN_COUNT = 060 };

// Relaxed is enough: a stand-in's address reaches another thread only by the game's own synchronisation.
static struct {
  _Atomic(void *) real;
  _Atomic(const hook *) which;
} roles[STAND_IN_COUNT];

#define DEFINE_STAND_IN(number)                                                                           \
  static void *stand_in_##number(PARAMETERS) {                                                            \
    return call(load_relaxed(&roles[number].which), (hooked_function *)load_relaxed(&roles[number].real), \
                ARGUMENTS);                                                                               \
  }
STAND_INS(DEFINE_STAND_IN)
#define ADDRESS(number) stand_in_##number,
static hooked_function *const stand_ins[STAND_IN_COUNT] = {STAND_INS(ADDRESS)};

// Gives `found` itself if it is none of our business, or the stand-ins have run out.
static void *stand_in_for(const hook *which, void *found) {
  if (!which || !found || found == (void *)which->exported) return found;
  for (size_t number = 0; number < STAND_IN_COUNT; number++) {
    if (found == (void *)stand_ins[number]) break;
    void *held = NULL;
    if (atomic_compare_exchange_strong_explicit(&roles[number].real, &held, found, memory_order_relaxed,
                                                memory_order_relaxed))
      store_relaxed(&roles[number].which, which);
    if (load_relaxed(&roles[number].real) == found && load_relaxed(&roles[number].which) == which)
      return (void *)stand_ins[number];
  }
  return found;
}

// False if the loader's own answer is right. Otherwise the last call into the loader is one that leaves
// dlerror as the game expects it.
NOINLINE static bool answer(void *handle, const char *name, const void *caller, void **found) {
  relay_tap_new_modules();
  const hook *which = hook_named(name);
  if (!which) return false;
  bool depends_on_caller = handle == RTLD_DEFAULT || handle == RTLD_NEXT;
  if (depends_on_caller && os_sees_hidden_function(caller, name)) return false;
  *found = os_plain_dlsym()(depends_on_caller ? RTLD_DEFAULT : handle, name);
  if (*found == (void *)which->exported) *found = os_plain_dlsym()(RTLD_NEXT, name);
  *found = stand_in_for(which, *found);
  return true;
}

// The loader finds the caller's scope by the return address, so this ends in a tail call.
EXPORT void *dlsym(void *restrict handle, const char *restrict name) {
  {
    void *found;
    if (answer(handle, name, __builtin_return_address(0), &found)) return found;
  }
  return os_plain_dlsym()(handle, name);
}
