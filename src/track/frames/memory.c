#include "track/frames/memory.h"

static scratch memory;

void *frames_memory_take(size_t size) {
  void *taken = memory.exhausted ? NULL : scratch_take(&memory, size + CACHE_LINE_BYTES);
  return (void *)round_up((uintptr_t)taken, CACHE_LINE_BYTES);
}

const scratch *frames_memory(void) {
  return &memory;
}
