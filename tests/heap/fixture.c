#include "fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heap/stats.h"

void run_in_new_process(void **state) {
  fflush(NULL);
  pid_t child = fork();
  if (child == 0) {
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    signal(SIGSEGV, SIG_DFL);
    ((void (*)(void)) * state)();
    exit(EXIT_SUCCESS);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

void start_default_heap(void) {
  heap_start(&(option_values)OPTION_DEFAULTS, false);
}

system_call_hook *on_system_call;

long __real_linux_syscall(long number, long a, long b, long c, long d, long e, long f);

long real_system_call(long number, const long arguments[6]) {
  return __real_linux_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                              arguments[5]);
}

long __wrap_linux_syscall(long number, long a, long b, long c, long d, long e, long f) {
  long arguments[] = {a, b, c, d, e, f};
  return on_system_call ? on_system_call(number, arguments) : real_system_call(number, arguments);
}

size_t bytes_in_use(void) {
  heap_stats stats = heap_get_stats();
  return stats.small_bytes + stats.medium_bytes + stats.large_bytes;
}

size_t resident_bytes(void) {
  char line[200] = "";
  FILE *file = fopen("/proc/self/statm", "re");
  assert_non_null(file);
  assert_non_null(fgets(line, sizeof line, file));
  fclose(file);
  return strtoul(strchr(line, ' '), NULL, 10) * os_page_size();
}

uint64_t model_random(model *self, uint64_t below) {
  self->random = self->random * 6364136223846793005U + 1442695040888963407U;
  return (self->random >> 24) % below;
}

static size_t random_size(model *self) {
  uint64_t odds = model_random(self, 4000);
  uint64_t bits = odds == 0 ? 26 : odds < 10 ? 23 : odds < 300 ? 18 : odds < 1000 ? 14 : 8;
  return (size_t)model_random(self, (uint64_t)1 << bits);
}

static bool holds(const unsigned char *block, size_t size, unsigned char pattern) {
  return !size || (block[0] == pattern && memcmp(block, block + 1, size - 1) == 0);
}

static void release(model_slot *slot) {
  assert_true(holds(slot->block, slot->size, slot->pattern));
  heap_free(slot->block);
  *slot = (model_slot){0};
}

static void adopt(model *self, model_slot *slot, unsigned char *block, size_t size, size_t alignment) {
  if (!block) {
    assert_true(self->may_fail);
    self->failures++;
    return;
  }
  assert_int_equal((uintptr_t)block % max_size(alignment, MIN_ALIGNMENT), 0);
  size_t usable = heap_usable_size(block);
  assert_true(usable >= size);
  *slot = (model_slot){block, usable, (unsigned char)(1 + model_random(self, 255))};
  memset(block, slot->pattern, usable);
}

static void resize(model *self, model_slot *slot) {
  size_t size =
      1 + (model_random(self, 2) ? random_size(self) : slot->size + model_random(self, slot->size / 4 + 1));
  unsigned char *block = heap_resize(slot->block, size);
  assert_true(holds(block ? block : slot->block, min_size(size, slot->size), slot->pattern));
  adopt(self, slot, block, size, 1);
}

void model_step(model *self) {
  model_slot *slot = &self->slots[model_random(self, MODEL_SLOTS)];
  uint64_t choice = model_random(self, 4);
  size_t size = random_size(self);
  if (slot->block) {
    choice ? release(slot) : resize(self, slot);
  } else if (choice == 0) {
    unsigned char *block = heap_alloc_zeroed(size);
    assert_true(!block || holds(block, size, 0));
    adopt(self, slot, block, size, 1);
  } else if (choice == 1) {
    size_t alignment = (size_t)1 << model_random(self, model_random(self, 8) ? 13 : 23);
    adopt(self, slot, heap_alloc_aligned(size, alignment), size, alignment);
  } else {
    adopt(self, slot, heap_alloc(size), size, 1);
  }
}

void model_finish(model *self) {
  for (size_t i = 0; i < MODEL_SLOTS; i++) {
    if (self->slots[i].block) release(&self->slots[i]);
  }
}
