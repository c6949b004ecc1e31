// Starts a program so that, seen from outside, no command stands between it and its caller.

#include "cli/launch.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/preload.h"
#include "cli/program.h"
#include "cli/system.h"
#include "cli/variables.h"
#include "os/system.h"

#define RIVAL_OUTCOME "; poolhall takes over malloc, but C++ new may still go there"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

// Whatever the user preloads is in this process too, so it need not be known by name.
static void mention_preloaded_rival(void) {
  Dl_info owner;
  if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &owner)) return;
  g_autofree char *name = g_path_get_basename(owner.dli_fname);
  if (g_str_has_prefix(name, OS_MALLOC_LIBRARY) || g_str_has_prefix(name, "libpoolhall")) return;
  say("%s is preloaded too and brings its own malloc" RIVAL_OUTCOME, owner.dli_fname);
}

void launch_prepare(char *const *command, char *const *settings) {
  variables_drop_wrong();
  variables_set(settings);
  g_autofree char *library = preload_find_library();
  mention_preloaded_rival();
  g_autofree char *cause = NULL;
  program_verdict verdict = program_inspect(command[0], &cause);
  if (cause) say("%s%s", cause, verdict == PROGRAM_LINKS_RIVAL ? RIVAL_OUTCOME : "");
  // A program that we cannot reach still gets the preload, as it may be the launcher of one that we can.
  if (verdict == PROGRAM_SANITIZED) return;
  g_autofree char *name = preload_name(library);
  preload_add(name);
}

// What the user may have meant by a command that does not exist.
static const char *hint_for(const char *name) {
  g_autofree char *found = g_find_program_in_path(name);
  if (found) return NULL;
  if (!strchr(name, '/') && access(name, F_OK) == 0) return "; for the file in this folder, put ./ before it";
  if (name[strcspn(name, "=/")] == '=') return "; set variables before `poolhall`, or put `env` before them";
  return strchr(name, ' ') ? "; give the program and each of its arguments as words of their own" : "";
}

G_NORETURN static void fail_to_run(const char *name, int problem) {
  if (problem != ENOENT) fail_with(EXIT_CANNOT_RUN, "cannot run %s: %s", name, g_strerror(problem));
  const char *hint = hint_for(name);
  if (hint) fail_with(EXIT_NOT_FOUND, "cannot run %s: %s%s", name, g_strerror(problem), hint);
  fail_with(EXIT_NOT_FOUND, "cannot run %s: the loader or #! interpreter that it names is missing", name);
}

void launch_require(const char *name) {
  g_autofree char *found = g_find_program_in_path(name);
  if (!found) fail_to_run(name, strchr(name, '/') && access(name, F_OK) == 0 ? EACCES : ENOENT);
}

void launch_exec(char *const *command) {
  execvp(command[0], command);
  fail_to_run(command[0], errno);
}

// A blocked signal is queued even if, as under nohup, it is ignored.
static bool is_ignored(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// The terminal signals its whole foreground group, except that a hang-up goes to the session's leader.
// A child such as `timeout` leaves that group.
static bool reached_child(received_signal received, pid_t child) {
  return received.from_terminal && getpgid(child) == getpgrp() &&
         !(received.number == SIGHUP && getsid(0) == getpid());
}

static void overlook(int number) {
  (void)number;
}

launch_result launch_and_wait(char *const *command) {
  return launch_redirected(command, NULL);
}

launch_result launch_redirected(char *const *command, const int *streams) {
  static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t signals;
  sigset_t mask_before;
  sigemptyset(&signals);
  for (size_t index = 0; index < G_N_ELEMENTS(awaited); index++) sigaddset(&signals, awaited[index]);
  pthread_sigmask(SIG_BLOCK, &signals, &mask_before);
  // If our caller ignores SIGCHLD, the system would throw the child's status away. macOS also drops the
  // signal while it has its default action.
  void (*on_child_before)(int) = signal(SIGCHLD, overlook);

  // Not posix_spawn: a child that shares our memory until exec inherits our peak RSS as its own.
  launch_result result = {.pid = fork()};
  if (result.pid < 0) fail("cannot start %s: %s", command[0], g_strerror(errno));
  if (result.pid == 0) {
    for (int stream = 0; streams && stream <= STDERR_FILENO; stream++) dup2(streams[stream], stream);
    signal(SIGCHLD, on_child_before);
    pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
    launch_exec(command);
  }
  for (;;) {
    received_signal received = wait_for_signal(&signals);
    if (received.number == SIGCHLD) {
      if (wait4(result.pid, &result.status, WNOHANG, &result.usage) == result.pid) break;
    } else if (received.number && received.sender != result.pid) {
      if (!is_ignored(received.number)) result.signal_received = received.number;
      if (!reached_child(received, result.pid)) kill(result.pid, received.number);
    }
  }
  signal(SIGCHLD, on_child_before);
  pthread_sigmask(SIG_SETMASK, &mask_before, NULL);
  return result;
}

void launch_exit_like(int status) {
  if (WIFEXITED(status)) exit(WEXITSTATUS(status));
  int number = WTERMSIG(status);
  fflush(NULL);
  // A core of ours would overwrite the game's.
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  exit(EXIT_SIGNAL_BASE + number);
}
