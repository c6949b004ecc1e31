// What the upkeep faults and gives back. The test plays the background thread, on a clock and a system of
// its own, so nothing here depends on real time.

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "heap/faults.h"
#include "heap/fixture.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/upkeep.h"

static uint64_t now_us = 1000000;
static size_t memory_calls, huge_pages_asked, discarded_bytes;
static uint64_t huge_page_us = 50;
static bool huge_page_next;

// The files that the system shows, as path and contents.
static const char *files[8][2];

static long open_mock(const char *path) {
  for (size_t i = 0; files[i][0]; i++) {
    if (strcmp(files[i][0], path) == 0) return (long)i;
  }
  return -ENOENT;
}

static void charge_for_advice(size_t size, long advice) {
  if (advice == MADV_POPULATE_WRITE) now_us += huge_page_next ? huge_page_us : size / (4 * KIB);
  if (advice == MADV_DONTNEED) discarded_bytes += size;
  huge_page_next = advice == MADV_HUGEPAGE;
  huge_pages_asked += huge_page_next;
}

static long mock_system(long number, long arguments[6]) {
  if (number == SYS_openat) return open_mock((const char *)arguments[1]);
  if (number == SYS_read)
    return snprintf((char *)arguments[1], (size_t)arguments[2], "%s", files[arguments[0]][1]);
  if (number == SYS_close) return 0;
  if (number == SYS_clock_gettime) {
    *(struct timespec *)arguments[1] =
        (struct timespec){(time_t)(now_us / 1000000), (long)(now_us % 1000000 * 1000)};
    return 0;
  }
  if (number == SYS_madvise) charge_for_advice((size_t)arguments[1], arguments[2]);
  bool moves_pages = number == SYS_madvise && arguments[2] != MADV_DOFORK;
  memory_calls += number == SYS_mmap || number == SYS_munmap || moves_pages;
  return real_system_call(number, arguments);
}

bool __wrap_linux_helper_may_open_files(void) {
  return true;
}

static bool has_background = true;
bool __wrap_background_wake(void) {
  return has_background;
}

bool __wrap_background_is_running(void) {
  return has_background;
}

static void start(void) {
  on_system_call = mock_system;
  start_default_heap();
}

// Runs the upkeep for `ms`. Gives whether it then sleeps with no timer.
static bool idle(uint64_t ms) {
  for (uint64_t end = now_us + ms * 1000; now_us < end;) {
    uint32_t sleep_ms = upkeep_step_ahead();
    if (sleep_ms == OS_FOREVER) {
      now_us = end;
      return true;
    }
    now_us += (uint64_t)sleep_ms * 1000;
  }
  return false;
}

enum { LEVEL_BLOCKS_MAX = 400000 };
static void *level[LEVEL_BLOCKS_MAX];
static size_t level_blocks;
static model dice;

static void load(size_t bytes) {
  while (bytes) {
    size_t size = min_size(bytes, 1 + model_random(&dice, model_random(&dice, 100) ? 600 : 100 * KIB));
    level[level_blocks++] = memset(heap_alloc(size), 1, size);
    bytes -= size;
  }
}

// Frees the level in random order, except for about one block in `survivors`.
static void unload(size_t survivors) {
  while (level_blocks) {
    void **slot = &level[model_random(&dice, level_blocks)];
    if (!survivors || model_random(&dice, survivors)) heap_free(*slot);
    *slot = level[--level_blocks];
  }
}

static size_t warm_bytes(void) {
  return page_heap_survey(false).warm;
}

static long faults_so_far(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

static void a_burst_within_the_reserve_takes_no_fault_and_no_system_call(void) {
  start();
  memset(level, 0, sizeof level);
  idle(100);
  load(3 * MIB);
  assert_true(idle(100));
  memory_calls = 0;
  long faults = faults_so_far();
  load(10 * MIB);
  memset(heap_alloc(3 * MIB), 1, 3 * MIB);
  assert_int_equal(memory_calls, 0);
  assert_in_range(faults_so_far() - faults, 0, 8);
}

static void a_freed_level_is_kept_briefly_and_then_given_back(void) {
  start();
  memset(level, 0, sizeof level);
  size_t before = resident_bytes();
  load(256 * MIB);
  idle(100);
  unload(0);
  idle(2000);
  assert_true(warm_bytes() > 128 * MIB);
  idle(8000);
  assert_in_range(resident_bytes() - before, 0, 256 * MIB / 10);
  assert_true(idle(10000));
}

static void survivors_keep_only_their_own_pages(void) {
  start();
  memset(level, 0, sizeof level);
  size_t before = resident_bytes();
  load(256 * MIB);
  unload(200);
  idle(10000);
  assert_in_range(resident_bytes() - before, 0, 40 * MIB);
}

static void without_a_background_thread_frees_give_memory_back(void) {
  has_background = false;
  start();
  load(128 * MIB);
  unload(0);
  assert_true(warm_bytes() < 32 * MIB);
  // Having needed it again, the heap keeps it the second time, until it has aged.
  load(128 * MIB);
  unload(0);
  assert_true(warm_bytes() > 64 * MIB);
  for (int call = 0; call < 30000; call++) {
    now_us += 500;
    heap_free(heap_alloc(40 * KIB));
  }
  assert_true(warm_bytes() < 16 * MIB);
}

static void without_a_background_thread_large_blocks_settle_into_their_memory(void) {
  has_background = false;
  start();
  void *live[16] = {0};
  for (int turn = 0; turn < 1500; turn++) {
    if (turn == 500) discarded_bytes = 0;
    void **slot = &live[model_random(&dice, 16)];
    size_t size = 64 * KIB << model_random(&dice, 8);
    size += model_random(&dice, size);
    if (*slot) heap_free(*slot);
    *slot = heap_alloc(size);
    for (size_t at = 0; at < size; at += PAGE_BYTES) ((char *)*slot)[at] = 1;
  }
  assert_in_range(discarded_bytes, 0, 16 * MIB);
}

static void blocks_that_are_filled_with_zeros_come_from_the_reserve(void) {
  start();
  for (int i = 0; i < 50; i++) {
    idle(20);
    memset(heap_alloc(3 * MIB), 0, 3 * MIB);
  }
  assert_int_equal(mapping_get_totals().count, 0);
}

static void blocks_that_are_filled_only_after_the_next_ones_are_taken_come_from_the_reserve(void) {
  start();
  for (int batch = 0; batch < 30; batch++) {
    idle(20);
    void *blocks[] = {heap_alloc(2 * MIB), heap_alloc(2 * MIB), heap_alloc(2 * MIB)};
    for (size_t i = 0; i < 3; i++) memset(blocks[i], 0, 2 * MIB);
  }
  assert_int_equal(mapping_get_totals().count, 0);
}

static void a_growing_block_stays_in_the_reserve_while_it_fits(void) {
  start();
  load(3 * MIB);
  idle(100);
  memset(heap_alloc(4 * MIB), 1, 4 * MIB);
  idle(100);
  char *block = memset(heap_alloc(3 * MIB), 1, 3 * MIB);
  memset(heap_alloc(3 * MIB), 1, 3 * MIB);
  idle(100);
  memory_calls = 0;
  assert_non_null(heap_resize(block, 5 * MIB));
  assert_int_equal(memory_calls, 0);
}

static void a_huge_scratch_buffer_is_kept_while_it_is_in_use_and_then_given_back(void) {
  start();
  for (int turn = 0; turn < 6; turn++) {
    idle(500);
    memory_calls = 0;
    char *block = heap_alloc(40 * MIB);
    assert_int_equal(block[0] | block[20 * MIB] | block[40 * MIB - 1], 0);
    heap_free(memset(block, 1, 40 * MIB));
  }
  assert_int_equal(memory_calls, 0);
  void *zeroed = heap_alloc_zeroed(40 * MIB);
  assert_int_equal(mapping_get_totals().count, 1);
  heap_free(zeroed);
  idle(10000);
  assert_in_range(warm_bytes(), 0, 24 * MIB);
}

static void a_huge_buffer_is_mapped_again_once_it_is_barely_touched(void) {
  start();
  for (int turn = 0; turn < 4; turn++) heap_free(memset(heap_alloc(40 * MIB), 1, 40 * MIB));
  for (int turn = 0; turn < 4; turn++) heap_free(memset(heap_alloc(40 * MIB), 1, KIB));
  assert_non_null(heap_alloc(40 * MIB));
  assert_int_equal(mapping_get_totals().count, 1);
}

static void *fill_cache(void *filled) {
  void *blocks[16];
  for (size_t round = 0; round < 2000; round++) {
    for (size_t i = 0; i < 16; i++) blocks[i] = heap_alloc((round / 4 % 64 + 1) * 512);
    for (size_t i = 0; i < 16; i++) heap_free(blocks[i]);
  }
  pthread_barrier_wait(filled);
  return NULL;
}

static void the_caches_of_ended_threads_go_back_unprompted(void) {
  enum { THREADS = 16 };
  start();
  pthread_barrier_t filled;
  pthread_barrier_init(&filled, NULL, THREADS);
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, fill_cache, &filled);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert_true(page_heap_survey(false).used > 16 * MIB);
  idle(100);
  assert_true(idle(15000));
  page_survey heap = page_heap_survey(false);
  assert_in_range(heap.used + heap.warm, 0, 24 * MIB);
}

static void a_barely_used_scratch_buffer_is_recycled(void) {
  start();
  for (int i = 0; i < 20; i++) *(char *)heap_alloc(MIB) = 1;
  for (int i = 0; i < 100; i++) {
    if (i == 3) memory_calls = 0;
    heap_free(memset(heap_alloc(MIB), 1, 4 * KIB));
  }
  assert_int_equal(memory_calls, 0);
}

// Each such block takes the cold pages with which the upkeep was about to lengthen a run.
static void barely_touched_blocks_do_not_swell_the_reserve(void) {
  start();
  idle(100);
  for (int i = 0; i < 3000; i++) {
    *(char *)heap_alloc(260 * KIB) = 1;
    if (i == 100) load(warm_bytes() - MIB);
    if (i > 100 && i % 3 == 0) upkeep_step_ahead();
  }
  assert_in_range(warm_bytes(), 0, 32 * MIB);
}

static long mock_huge_pages_always(long number, long arguments[6]) {
  long result = mock_system(number, arguments);
  if (number == SYS_mmap) madvise((void *)result, (size_t)arguments[1], MADV_HUGEPAGE);
  return result;
}

static void barely_touched_blocks_stay_small_where_huge_pages_are_the_default(void) {
  start();
  on_system_call = mock_huge_pages_always;
  size_t before = resident_bytes();
  for (int i = 0; i < 100; i++) ((char *)heap_alloc(4 * MIB))[4 * MIB - 1] = 1;
  assert_in_range(resident_bytes(), 0, before + 32 * MIB);
}

static void an_impossible_request_leaves_the_reserve_alone(void) {
  start();
  idle(100);
  size_t before = warm_bytes();
  assert_null(heap_alloc(SIZE_MAX > UINT32_MAX ? SIZE_MAX / 20 * 9 : SIZE_MAX / 4 * 3));
  assert_in_range(warm_bytes(), before - MIB, before);
}

static void slow_huge_pages_are_tried_only_now_and_then(void) {
  start();
  faults_take(os_map(NULL, 66 * MIB), 66 * MIB, PAGES_LEARNING);
  assert_in_range(huge_pages_asked, 31, 33);
  huge_pages_asked = 0;
  huge_page_us = 5000;
  faults_take(os_map(NULL, 130 * MIB), 130 * MIB, PAGES_LEARNING);
  assert_in_range(huge_pages_asked, 2, 3);
}

static void show_file(const char *path, const char *contents) {
  size_t i = 0;
  while (files[i][0] && strcmp(files[i][0], path) != 0) i++;
  files[i][0] = path;
  files[i][1] = contents;
}

static void headroom_is_the_least_of_all_groups_above_and_counts_cached_files(void) {
  start();
  assert_true(os_memory_headroom() == SIZE_MAX);
  show_file("/proc/self/cgroup", "0::/user/game\n");
  show_file("/sys/fs/cgroup/user/game/memory.max", "max\n");
  assert_true(os_memory_headroom() == SIZE_MAX);
  show_file("/sys/fs/cgroup/user/memory.high", "1000\n");
  show_file("/sys/fs/cgroup/user/memory.current", "900\n");
  show_file("/sys/fs/cgroup/user/memory.stat", "anon 850\ninactive_file 30\nactive_file 20\n");
  assert_int_equal(os_memory_headroom(), 150);
  show_file("/proc/self/cgroup", "4:memory:/game\n0::/\n");
  show_file("/sys/fs/cgroup/memory/game/memory.limit_in_bytes", "700\n");
  assert_int_equal(os_memory_headroom(), 700);
}

static void the_reserve_goes_near_a_limit(void) {
  start();
  load(64 * MIB);
  idle(200);
  assert_true(warm_bytes() > 12 * MIB);
  show_file("/proc/self/cgroup", "0::/\n");
  show_file("/sys/fs/cgroup/memory.max", "100000000\n");
  show_file("/sys/fs/cgroup/memory.current", "99000000\n");
  idle(200);
  assert_true(warm_bytes() < 6 * MIB);
}

static void the_reserve_and_the_caches_go_when_the_system_stalls(void) {
  start();
  load(64 * MIB);
  idle(200);
  unload(0);
  show_file("/proc/pressure/memory", "some avg10=25.10 avg60=3.00 avg300=1.00 total=1\n");
  idle(200);
  for (int call = 0; call < 200; call++) heap_free(heap_alloc(40 * KIB));
  idle(200);
  page_survey heap = page_heap_survey(false);
  assert_in_range(heap.warm + heap.used, 0, 2 * MIB);
}

static void prewarmed_memory_is_resident_and_stays(void) {
  on_system_call = mock_system;
  size_t before = resident_bytes();
  heap_start(&(option_values){.prewarm = 64 * MIB}, false);
  idle(20000);
  heap_trim();
  assert_in_range(resident_bytes() - before, 62 * MIB, 72 * MIB);
  load(100 * MIB);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      HEAP_TEST(a_burst_within_the_reserve_takes_no_fault_and_no_system_call),
      HEAP_TEST(a_freed_level_is_kept_briefly_and_then_given_back),
      HEAP_TEST(survivors_keep_only_their_own_pages),
      HEAP_TEST(without_a_background_thread_frees_give_memory_back),
      HEAP_TEST(without_a_background_thread_large_blocks_settle_into_their_memory),
      HEAP_TEST(blocks_that_are_filled_with_zeros_come_from_the_reserve),
      HEAP_TEST(blocks_that_are_filled_only_after_the_next_ones_are_taken_come_from_the_reserve),
      HEAP_TEST(a_growing_block_stays_in_the_reserve_while_it_fits),
      HEAP_TEST(a_huge_scratch_buffer_is_kept_while_it_is_in_use_and_then_given_back),
      HEAP_TEST(a_huge_buffer_is_mapped_again_once_it_is_barely_touched),
      HEAP_TEST(the_caches_of_ended_threads_go_back_unprompted),
      HEAP_TEST(a_barely_used_scratch_buffer_is_recycled),
      HEAP_TEST(barely_touched_blocks_do_not_swell_the_reserve),
      HEAP_TEST(barely_touched_blocks_stay_small_where_huge_pages_are_the_default),
      HEAP_TEST(an_impossible_request_leaves_the_reserve_alone),
      HEAP_TEST(slow_huge_pages_are_tried_only_now_and_then),
      HEAP_TEST(headroom_is_the_least_of_all_groups_above_and_counts_cached_files),
      HEAP_TEST(the_reserve_goes_near_a_limit),
      HEAP_TEST(the_reserve_and_the_caches_go_when_the_system_stalls),
      HEAP_TEST(prewarmed_memory_is_resident_and_stays),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
