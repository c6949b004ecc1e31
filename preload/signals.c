#include "signals.h"

#include <errno.h>

#include "ending.h"
#include "os/os.h"
#include "os/signals.h"
#include "os/system.h"
#include "start.h"
#include "track/check/errors.h"
#include "track/check/guards.h"
#include "track/stacks/stacks.h"
#include "track/tracker.h"

enum {
  CRASHES = 1 << SIGSEGV | 1 << SIGBUS | 1 << SIGILL | 1 << SIGFPE | 1 << SIGABRT | 1 << SIGTRAP,
  REQUESTS = 1 << SIGINT | 1 << SIGTERM | 1 << SIGHUP | 1 << SIGQUIT | 1 << SIGPIPE,
  WATCHED_LIMIT = SIGTERM + 1,
};

static AT_HAND unsigned watched;  // a bit for each signal; written at start

// What the program last set, wherever the kernel has a handler of ours.
static struct sigaction shown[WATCHED_LIMIT];

static bool is_watched(int number) {
  return unlikely(watched) && number > 0 && number < WATCHED_LIMIT && watched >> number & 1;
}

static int next_sigaction(int number, const struct sigaction *action, struct sigaction *before) {
  return OS_NEXT(sigaction)(number, action, before);
}

static bool may_be_a_guard_page(int number) {
  return checking && number == SIGSEGV;
}

static void in_place_of_default(int number, siginfo_t *details, void *context) {
  if (may_be_a_guard_page(number) && guards_explain_fault(details, context)) return;
  ending_by_signal(number, CRASHES >> number & 1, context);
  os_pass_on_signal(number, details, context);
}

static void stand_in(int number);

static bool was_raised_by_abort(const void *context) {
  enum { MOST_FRAMES = 5 };
  stack_frame frames[MOST_FRAMES];
  bool cut;
  for (size_t at = stacks_read(stacks_interrupted(context), frames, MOST_FRAMES, &cut); at-- > 0;) {
    uintptr_t bias = frames[at].module == STACK_NO_MODULE ? 0 : stacks_module(frames[at].module)->bias;
    if (os_libc_function_holds("abort", bias + frames[at].offset)) return true;
  }
  return false;
}

// The default action comes back unseen in two ways: the kernel restores it for a one-shot handler, and abort
// does once a handler has returned.
static bool needs_escort(int number, const struct sigaction *action) {
  return action->sa_handler != SIG_IGN && (number == SIGABRT || action->sa_flags & (int)SA_RESETHAND);
}

static void escort_handler(int number, siginfo_t *details, void *context) {
  struct sigaction theirs = shown[number];
  stand_in(number);
  shown[number].sa_flags = theirs.sa_flags;
  theirs.sa_sigaction(number, details, context);
  if (number == SIGABRT && was_raised_by_abort(context)) {
    in_place_of_default(number, &(siginfo_t){.si_signo = number, .si_code = OS_RAISED_BY_THREAD}, context);
  }
}

// A fault of ours must not use up a one-shot handler, so this resets it in the kernel's stead.
static void before_fault_handler(int number, siginfo_t *details, void *context) {
  if (guards_explain_fault(details, context)) return;
  void (*handler)(int, siginfo_t *, void *) = shown[number].sa_sigaction;
  if (shown[number].sa_flags & (int)SA_RESETHAND) {
    next_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    stand_in(number);
  }
  handler(number, details, context);
}

static bool is_ours(void (*handler)(int, siginfo_t *, void *)) {
  return handler == in_place_of_default || handler == escort_handler || handler == before_fault_handler;
}

// Looks at the action in force, and puts ours in its place if the process could die of it unreported.
static void stand_in(int number) {
  struct sigaction theirs;
  if (!tracker_will_report() || !ending_is_watched() || next_sigaction(number, NULL, &theirs) != 0) return;
  struct sigaction ours = theirs;
  if (theirs.sa_handler == SIG_DFL) {
    ours = (struct sigaction){.sa_sigaction = in_place_of_default, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  } else if (may_be_a_guard_page(number) && theirs.sa_handler != SIG_IGN && !is_ours(theirs.sa_sigaction)) {
    ours.sa_sigaction = before_fault_handler;
    ours.sa_flags = (ours.sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO;
  } else if (needs_escort(number, &theirs) && !is_ours(theirs.sa_sigaction)) {
    ours.sa_sigaction = escort_handler;
    ours.sa_flags |= SA_SIGINFO;
  } else {
    return;
  }
  shown[number] = theirs;
  next_sigaction(number, &ours, NULL);
}

void signals_unwatch(void) {
  for (int number = 1; number < WATCHED_LIMIT; number++) {
    struct sigaction now;
    if (is_watched(number) && next_sigaction(number, NULL, &now) == 0 && is_ours(now.sa_sigaction)) {
      next_sigaction(number, &shown[number], NULL);
    }
  }
}

void signals_watch(void) {
  // The first process of a container does not die of a signal that it leaves to the default.
  watched = os_process_id() == 1 ? CRASHES : CRASHES | REQUESTS;
  for (int number = 1; number < WATCHED_LIMIT; number++) {
    if (is_watched(number)) stand_in(number);
  }
}

OS_WRAPPER int wrapped_sigaction(int number, const struct sigaction *action, struct sigaction *before) {
  if (!is_watched(number)) return next_sigaction(number, action, before);
  if (next_sigaction(number, action, before) != 0) return -1;
  if (before && is_ours(before->sa_sigaction)) *before = shown[number];
  if (action) stand_in(number);
  return 0;
}
OS_WRAP(sigaction, wrapped_sigaction);

signal_handler *signals_set_handler(handler_setter *set, int number, signal_handler *handler) {
  if (!is_watched(number)) return set(number, handler);
  struct sigaction before = {.sa_handler = set(number, handler)};
  if (is_ours(before.sa_sigaction)) before = shown[number];
  stand_in(number);
  return before.sa_handler;
}

OS_WRAPPER signal_handler *wrapped_signal(int number, signal_handler *handler) {
  return signals_set_handler(OS_NEXT(signal), number, handler);
}
OS_WRAP(signal, wrapped_signal);
