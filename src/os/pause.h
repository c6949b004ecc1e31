// Pauses the process's other threads, and hears requests from its user. Both use the signal by which glibc
// changes every thread's user: no program can block or handle that one through libc.

#pragma once

#include "os/thread_state.h"

enum { OS_TOOL_SIGNAL = 33 };

// Runs in a signal handler, on any thread, when a process of the same user has queued OS_TOOL_SIGNAL.
typedef void os_request_handler(uint32_t value, const os_thread_state *interrupted);

// Call again after starting a thread: with the first, glibc puts its own handler in place of ours.
void os_listen(os_request_handler *handler);

typedef struct {
  os_thread_state *threads;  // those that were paused, valid until os_resume_threads
  size_t missed;             // how many went on running
  bool unlisted;             // the system does not say which threads there are
} os_paused;

// One thread at a time may call, after os_listen.
os_paused os_pause_threads(void);

// Waits until they have made the last system call of the pause, which a filter might forbid.
void os_resume_threads(void);

// Call in the child of a fork.
void os_forget_pause(void);

// Gives false if the thread has ended.
enum { OS_THREAD_NAME_BYTES = 16 };
bool os_thread_name(int id, char name[OS_THREAD_NAME_BYTES]);
