// The part of os_attempt that is the same on every system: leaving the work when it faults.

#pragma once

#include <setjmp.h>
#include <signal.h>

#include "os/base.h"

static _Thread_local jmp_buf *escape;

// A thread that could not be paused faults again, until the program's own action is back.
static void on_fault(int number, siginfo_t *details, void *context) {
  (void)number;
  (void)context;
  if (escape && details->si_code > 0) _longjmp(*escape, 1);
}

static NOINLINE bool attempt(void (*work)(void *), void *argument) {
  jmp_buf here;
  jmp_buf *volatile outer = escape;
  volatile bool finished = false;
  if (!_setjmp(here)) {
    escape = &here;
    work(argument);
    finished = true;
  }
  escape = outer;
  return finished;
}
