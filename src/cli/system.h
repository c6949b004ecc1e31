// What the command asks of its system, beyond POSIX and GLib. cli/linux/ and cli/darwin/ each answer.

#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

// Gives the absolute path of the running command. It is never freed.
const char *own_path(void);

typedef struct {
  int number;
  pid_t sender;        // 0 if unknown
  bool from_terminal;  // which signals its whole foreground group
} received_signal;

// Waits for one of `signals`, which are blocked. Gives the number 0 if it was interrupted.
received_signal wait_for_signal(const sigset_t *signals);

// Gives a descriptor, which never blocks, that has something to read once a file in the folder has been
// written. Negative if the system cannot tell.
int watch_folder(const char *path);
