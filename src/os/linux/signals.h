// Signal actions as the kernel takes them. libc's sigaction refuses libc's own signals, and is wrapped.

#pragma once

#include <signal.h>
#include <stdint.h>

// All zero is the default action.
typedef struct {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
} linux_action;

static inline uint64_t linux_signal_bit(int number) {
  return (uint64_t)1 << (number - 1);
}

linux_action linux_handled_by(void (*handler)(int, siginfo_t *, void *), unsigned long flags, uint64_t mask);

// Either may be NULL.
void linux_set_action(int number, const linux_action *action, linux_action *before);
