// Asks whether memory can be read, without touching it and with a system call that sandboxes allow.

#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { OS_PROBE_BYTES = 4096 };  // an answer holds for this aligned span: no system has smaller pages

// Asks the system about the eight bytes at `address`.
bool os_probe(uintptr_t address);

// Gives 0 for a word that cannot be read, even if another thread is just unmapping it.
uintptr_t os_read_word(const void *address);

// A yes is remembered until os_forget_readable. Keeps errno; any thread may call it.
bool os_readable(uintptr_t address);
void os_forget_readable(void);

// Blocks every signal for this thread, and gives the set for os_restore_signals.
uint64_t os_block_signals(void);
void os_restore_signals(uint64_t blocked);
