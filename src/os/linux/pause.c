#include "os/pause.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "os/linux/signals.h"
#include "os/linux/syscall.h"
#include "os/os.h"
#include "os/signals.h"

enum { PAUSE_REQUEST = -100 };  // an si_code that nothing else uses

// Lives on the stack of a paused thread.
typedef struct {
  os_thread_state state;
  _Atomic uint32_t released;
} waiter;

// The list of waiters, or CLOSED while nobody may join it.
#define CLOSED ((os_thread_state *)1)
static _Atomic(os_thread_state *) waiters = CLOSED;

static _Atomic uint32_t answering;  // threads in the handler for a pause

static _Atomic(os_request_handler *) request_handler;
static _Atomic(void (*)(int, siginfo_t *, void *)) libc_handler;

static void wait_for_release(waiter *self) {
  self->state.next = load_relaxed(&waiters);
  // The release pairs with the acquires in count_running and os_resume_threads.
  do {
    if (self->state.next == CLOSED) return;
  } while (!atomic_compare_exchange_weak_explicit(&waiters, &self->state.next, &self->state,
                                                  memory_order_release, memory_order_relaxed));
  while (!atomic_load_explicit(&self->released, memory_order_acquire))
    os_wait(&self->released, 0, OS_FOREVER);
}

static void on_pause_request(void *context) {
  atomic_fetch_add_explicit(&answering, 1, memory_order_relaxed);
  // A request that was repeated may arrive after the pause.
  if (load_relaxed(&waiters) != CLOSED) wait_for_release(&(waiter){.state = os_interrupted_state(context)});
  os_hide_interruption(context);
  atomic_fetch_sub_explicit(&answering, 1, memory_order_relaxed);
}

static void on_signal(int number, siginfo_t *details, void *context) {
  if (details->si_code == PAUSE_REQUEST) {
    on_pause_request(context);
  } else if (details->si_code == SI_QUEUE) {
    os_thread_state interrupted = os_interrupted_state(context);
    load_relaxed (&request_handler)((uint32_t)details->si_value.sival_int, &interrupted);
    os_hide_interruption(context);
  } else if (load_relaxed(&libc_handler)) {
    load_relaxed (&libc_handler)(number, details, context);
  }
}

void os_listen(os_request_handler *handler) {
  store_relaxed(&request_handler, handler);
  linux_action before = {0};
  linux_set_action(OS_TOOL_SIGNAL, NULL, &before);
  if (before.handler == on_signal) return;
  if (before.flags & SA_SIGINFO) store_relaxed(&libc_handler, before.handler);
  linux_action ours = linux_handled_by(on_signal, SA_RESTART | SA_ONSTACK, UINT64_MAX);
  linux_set_action(OS_TOOL_SIGNAL, &ours, NULL);
}

// Gives the length of the text, which ends with a zero.
static size_t read_about_thread(int id, const char *name, char *text, size_t room) {
  char path[sizeof "/proc/self/task/2147483647/comm"];
  (void)snprintf(path, sizeof path, "/proc/self/task/%d/%s", id, name);
  long file = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  long length = file < 0 ? 0 : SYSCALL(read, file, text, room - 1);
  if (file >= 0) SYSCALL(close, file);
  text[length > 0 ? length : 0] = '\0';
  return strlen(text);
}

bool os_thread_name(int id, char name[OS_THREAD_NAME_BYTES]) {
  size_t length = read_about_thread(id, "comm", name, OS_THREAD_NAME_BYTES);
  if (length && name[length - 1] == '\n') name[length - 1] = '\0';
  return length;
}

// The first thread stays listed when it has ended, and the kernel lists its workers for io_uring.
static bool runs_program_code(int id) {
  enum { STAT_BYTES = 64 };
  char stat[STAT_BYTES];
  read_about_thread(id, "stat", stat, sizeof stat);
  const char *after_name = strrchr(stat, ')');
  return after_name && after_name[2] != 'Z' && !strstr(stat, " (iou-");
}

static bool is_among(const os_thread_state *paused, int id) {
  while (paused && paused->id != id) paused = paused->next;
  return paused;
}

static int number_in(const char *text) {
  int number = 0;
  for (; *text >= '0' && *text <= '9'; text++) number = number * 10 + (*text - '0');
  return number;
}

// Counts the threads that have not paused, and with `ask` asks them to. Only a running thread can start
// another, so once all that are listed had paused before the listing began, there are no others.
static os_paused count_running(bool ask) {
  enum { LISTING_BYTES = 4096 };
  os_paused found = {.threads = atomic_load_explicit(&waiters, memory_order_acquire), .unlisted = true};
  long folder = SYSCALL(openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return found;
  int self = os_thread_id();
  siginfo_t request = {.si_signo = OS_TOOL_SIGNAL, .si_code = PAUSE_REQUEST};
  _Alignas(struct dirent64) char listing[LISTING_BYTES];
  for (long length; (length = SYSCALL(getdents64, folder, listing, sizeof listing)) > 0;) {
    for (long at = 0; at < length; at += ((const struct dirent64 *)(listing + at))->d_reclen) {
      int id = number_in(((const struct dirent64 *)(listing + at))->d_name);
      // Under the /proc of another namespace, the numbers mean nothing here.
      if (id == self) found.unlisted = false;
      if (!id || id == self || is_among(found.threads, id) || !runs_program_code(id)) continue;
      found.missed++;
      if (ask) SYSCALL(rt_tgsigqueueinfo, os_process_id(), id, OS_TOOL_SIGNAL, &request);
    }
  }
  SYSCALL(close, folder);
  return found;
}

static void nap(void) {
  enum { NAP_MS = 1 };
  _Atomic uint32_t never_woken = 0;
  os_wait(&never_woken, 0, NAP_MS);
}

static os_paused pause_within(uint32_t patience_ms) {
  enum { POLLS_PER_REQUEST = 16, US_PER_MS = 1000 };
  store_relaxed(&waiters, NULL);
  uint64_t deadline = os_now_us() + (uint64_t)patience_ms * US_PER_MS;
  for (unsigned poll = 0;; poll++) {
    os_paused found = count_running(poll % POLLS_PER_REQUEST == 0);
    if (!found.missed || found.unlisted || os_now_us() > deadline) return found;
    nap();
  }
}

// A thread with every signal blocked may be waiting for a lock that a paused one holds, so all get to run
// between tries.
os_paused os_pause_threads(void) {
  enum { FIRST_PATIENCE_MS = 60, LAST_PATIENCE_MS = 960 };
  os_listen(load_relaxed(&request_handler));
  for (uint32_t patience_ms = FIRST_PATIENCE_MS;; patience_ms *= 4) {
    os_paused found = pause_within(patience_ms);
    if (!found.missed || found.unlisted || patience_ms >= LAST_PATIENCE_MS) return found;
    os_resume_threads();
  }
}

void os_resume_threads(void) {
  enum { MOST_NAPS = 1000 };
  os_thread_state *paused = atomic_exchange_explicit(&waiters, CLOSED, memory_order_acquire);
  while (paused && paused != CLOSED) {
    waiter *released = (waiter *)paused;
    paused = paused->next;
    // Pairs with the acquire in wait_for_release.
    atomic_store_explicit(&released->released, 1, memory_order_release);
    os_wake_one(&released->released);
  }
  for (int naps = 0; naps < MOST_NAPS && load_relaxed(&answering); naps++) nap();
}

void os_forget_pause(void) {
  store_relaxed(&answering, 0);
  store_relaxed(&waiters, CLOSED);
}
