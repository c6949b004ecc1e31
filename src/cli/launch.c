// Starts a program so that, seen from outside, no command stands between it and its caller.

#include "cli/launch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/preload.h"
#include "cli/variables.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL_BASE = 128 };

void launch_prepare(char *const *command, char *const *settings) {
  (void)command;
  variables_drop_wrong();
  variables_set(settings);
  g_autofree char *library = preload_find_library();
  g_autofree char *name = preload_name(library);
  preload_add(name);
}

void launch_exec(char *const *command) {
  execvp(command[0], command);
  int problem = errno;
  fail_with(problem == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", command[0],
            g_strerror(problem));
}

launch_result launch_and_wait(char *const *command) {
  static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t signals;
  sigset_t mask_before;
  sigemptyset(&signals);
  for (size_t index = 0; index < G_N_ELEMENTS(awaited); index++) sigaddset(&signals, awaited[index]);
  sigprocmask(SIG_BLOCK, &signals, &mask_before);
  // If our caller ignores SIGCHLD, the system would throw the child's status away.
  void (*on_child_before)(int) = signal(SIGCHLD, SIG_DFL);

  // Not posix_spawn: a child that shares our memory until exec inherits our peak RSS as its own.
  launch_result result = {.pid = fork()};
  if (result.pid < 0) fail("cannot start %s: %s", command[0], g_strerror(errno));
  if (result.pid == 0) {
    signal(SIGCHLD, on_child_before);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    launch_exec(command);
  }
  for (;;) {
    siginfo_t received;
    if (sigwaitinfo(&signals, &received) < 0) continue;
    if (received.si_signo == SIGCHLD) {
      if (wait4(result.pid, &result.status, WNOHANG, &result.usage) == result.pid) break;
    } else if (received.si_code != SI_KERNEL && received.si_pid != result.pid) {
      // The terminal's signals come from the kernel, and have reached the child already.
      kill(result.pid, received.si_signo);
    }
  }
  signal(SIGCHLD, on_child_before);
  sigprocmask(SIG_SETMASK, &mask_before, NULL);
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
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  exit(EXIT_SIGNAL_BASE + number);
}
