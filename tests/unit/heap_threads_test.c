// The heap under many threads and its background thread. Also built with ThreadSanitizer and UBSan.

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "heap/background.h"
#include "heap/fixture.h"

enum { THREADS = 4 };

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#else
#define __tsan_acquire(address) (void)(address)
#define __tsan_release(address) (void)(address)
#endif

// The kernel orders a thread's end before the next holder of its lifeline, unseen by the sanitizer.
bool __real_os_lifeline_take(os_lifeline *lifeline);
bool __wrap_os_lifeline_take(os_lifeline *lifeline) {
  bool taken = __real_os_lifeline_take(lifeline);
  if (taken) __tsan_acquire(lifeline);
  return taken;
}

static void *end_thread(void) {
  __tsan_release(&this_thread.cache->lifeline);
  return NULL;
}

// The sanitizer must see mappings come and go, and cannot follow mremap. It reports on the
// program's standard error, which the background thread must therefore keep. Time runs fast, so that memory
// ages.
static long watched_system_call(long number, long arguments[6]) {
  if (number == SYS_mmap) {
    void *base = mmap(NULL, (size_t)arguments[1], (int)arguments[2], (int)arguments[3], -1, 0);
    return base == MAP_FAILED ? -ENOMEM : (long)base;
  }
  if (number == SYS_munmap) return munmap((void *)arguments[0], (size_t)arguments[1]);
  if (number == SYS_mremap || number == SYS_close_range) return -ENOSYS;
  long result = real_system_call(number, arguments);
  if (number == SYS_clock_gettime) {
    struct timespec *now = (struct timespec *)arguments[1];
    now->tv_sec = now->tv_sec * 100 + now->tv_nsec / 10000000;
  }
  return result;
}

static void start(void) {
  on_system_call = watched_system_call;
  start_default_heap();
  background_start();
  assert_true(background_is_running());
}

static void finish(void) {
  assert_true(background_stop());
  assert_int_equal(bytes_in_use(), 0);
}

static void run_threads(void *(*work)(void *), model *models, size_t shift) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_create(&threads[i], NULL, work, &models[(i + shift) % THREADS]), 0);
  }
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void *play_model(void *calls) {
  for (int step = 0; step < 1500; step++) model_step(calls);
  if (model_random(calls, 8) == 0) heap_trim();
  return end_thread();
}

static void blocks_survive_the_threads_that_made_them(void) {
  static model models[THREADS];
  start();
  for (size_t i = 0; i < THREADS; i++) models[i].random = i;
  for (size_t round = 0; round < 6; round++) run_threads(play_model, models, round);
  for (size_t i = 0; i < THREADS; i++) model_finish(&models[i]);
  finish();
}

static _Atomic(uintptr_t *) shared[4096];

static void swap_in(size_t slot, uintptr_t *block) {
  if (block) *block = ~(uintptr_t)block;
  uintptr_t *old = atomic_exchange_explicit(&shared[slot], block, memory_order_acq_rel);
  if (!old) return;
  assert_true(*old == ~(uintptr_t)old);
  *old = 0;
  heap_free(old);
}

static void *swap_blocks(void *dice) {
  for (int step = 0; step < 100000; step++) {
    // Sizes come in phases, so that spans empty and change class.
    size_t size = (size_t)16 << (step / 5000 % 10) << (model_random(dice, 100) ? 0 : 4);
    swap_in(model_random(dice, 4096), heap_alloc(size));
  }
  return end_thread();
}

static void blocks_freed_by_other_threads_are_never_handed_out_twice(void) {
  static model dice[THREADS];
  start();
  for (size_t i = 0; i < THREADS; i++) dice[i].random = i;
  run_threads(swap_blocks, dice, 0);
  for (size_t slot = 0; slot < 4096; slot++) swap_in(slot, NULL);
  finish();
}

static void *tell_cache(void *cache) {
  heap_free(heap_alloc(48));
  *(thread_cache **)cache = this_thread.cache;
  return end_thread();
}

static void a_dead_threads_cache_is_reused(void) {
  on_system_call = watched_system_call;
  start_default_heap();
  thread_cache *caches[20];
  for (size_t i = 0; i < 20; i++) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, tell_cache, &caches[i]), 0);
    pthread_join(thread, NULL);
    assert_ptr_equal(caches[i], caches[0]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      HEAP_TEST(blocks_survive_the_threads_that_made_them),
      HEAP_TEST(blocks_freed_by_other_threads_are_never_handed_out_twice),
      HEAP_TEST(a_dead_threads_cache_is_reused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
