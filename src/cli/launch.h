// Starts a program on poolhall. A subcommand calls launch_prepare, then one of the two ways to start.

#pragma once

#include <glib.h>
#include <sys/resource.h>
#include <sys/types.h>

// Puts the library and `settings` (NAME=VALUE each) into this process's environment, and tells the
// user of anything that will keep poolhall from serving `command`.
void launch_prepare(char *const *command, char *const *settings);

// Becomes `command`, so that its signals and exit status are exactly its own. If it cannot start, says why
// and exits as a shell does, with 126 or 127.
G_NORETURN void launch_exec(char *const *command);

// Exits likewise if there is no program of this name to start.
void launch_require(const char *name);

typedef struct {
  pid_t pid;
  int status;  // as from wait
  struct rusage usage;
  int signal_received;  // the last one that came to us meanwhile, or 0
} launch_result;

// Runs `command` as a child and waits for it. Meanwhile the signals that ask a process to stop or reload
// go to the child, and we outlive them.
launch_result launch_and_wait(char *const *command);

// The same, with these three descriptors as the child's standard input, output and error.
launch_result launch_redirected(char *const *command, const int *streams);

// Ends this process as a child with this wait status ended: with its exit status, or by its signal.
G_NORETURN void launch_exit_like(int status);
