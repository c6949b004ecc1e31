// Signals and endings, for a tool that reports on the process. Nothing here changes errno.

#pragma once

#include <signal.h>

#include "os/base.h"

int os_process_id(void);
int os_parent_id(void);
int os_thread_id(void);

// The program's arguments. Works before libc has started.
char *const *os_arguments(void);

// Blocks every signal but the one that pauses threads, and gives the set for os_restore_signals.
uint64_t os_hold_signals(void);

// The stack for the calling thread's handlers.
bool os_has_signal_stack(void);
void os_set_signal_stack(void *base, size_t size);

// Has the signal take its default action, with the same details, as soon as its handler returns.
void os_pass_on_signal(int number, const siginfo_t *details, void *context);

__attribute__((noreturn)) void os_exit(int status);

// Has `last` run at exit and at quick_exit, after every handler and destructor that is registered later.
typedef void os_exit_handler(void *unused, int status);
void os_at_exit(os_exit_handler *last, os_exit_handler *last_if_quick);

// Does what exit is about to do with the program's streams.
void os_flush_streams(void);

// Calls `work`, and abandons it if it touches memory that it cannot. Gives whether it finished. Calls may
// nest, but only on one thread at a time, and only while the others are paused.
bool os_attempt(void (*work)(void *), void *argument);
