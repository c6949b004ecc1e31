// The heap on one thread: its size classes, its page runs and a model of its contents.

#include <stdlib.h>
#include <string.h>

#include "heap/fixture.h"
#include "heap/page_heap.h"
#include "heap/stats.h"

static void every_size_gets_the_smallest_class_that_holds_it(void) {
  start_default_heap();
  for (size_t size = 1; size <= SMALL_SIZE_MAX; size++) {
    size_class cls = class_of_bytes(size);
    assert_in_range(cls, 1, CLASS_COUNT - 1);
    assert_in_range(size, class_bytes(cls - 1) + 1, class_bytes(cls));
    assert_true(class_bytes(cls) - size < max_size(MIN_ALIGNMENT, size / 8));
    if (size <= TABLED_SIZE_MAX) assert_int_equal(classes.by_size[size], cls);
  }
}

static void run_model(uint64_t seed) {
  static model calls;
  calls.random = seed;
  for (int step = 0; step < 40000; step++) {
    model_step(&calls);
    if (step % 9973 == 0) heap_trim();
  }
  model_finish(&calls);
  assert_int_equal(bytes_in_use(), 0);
}

static void random_calls_keep_every_block_whole(void) {
  start_default_heap();
  for (uint64_t seed = 1; seed <= 3; seed++) run_model(seed);
}

static void random_calls_keep_padded_blocks_whole(void) {
  heap_start(&(option_values){.forgive = true}, false);
  run_model(4);
}

static void a_forgiving_heap_shrinks_blocks_in_place(void) {
  heap_start(&(option_values){.forgive = true}, false);
  for (size_t size = 64; size <= 64 * MIB; size *= 4) {
    void *block = heap_alloc(size);
    assert_ptr_equal(heap_resize(block, 1), block);
  }
}

static void freed_neighbours_merge_into_one_run(void) {
  start_default_heap();
  heap_free(heap_alloc(1));
  char *blocks[8];
  for (size_t i = 0; i < 8; i++) blocks[i] = heap_alloc(40 * KIB);
  for (size_t i = 0; i < 6; i++) heap_free(blocks[(i * 5 + 1) % 6 + 1]);
  assert_ptr_equal(heap_alloc(240 * KIB), blocks[1]);
}

static void a_medium_block_grows_and_shrinks_in_place(void) {
  start_default_heap();
  void *block = heap_alloc(100 * KIB);
  for (size_t size = 110 * KIB; size < 900 * KIB; size += 10 * KIB)
    assert_ptr_equal(heap_resize(block, size), block);
  assert_ptr_equal(heap_resize(block, 40 * KIB), block);
  assert_int_equal(bytes_in_use(), 40 * KIB);
}

static void churned_medium_blocks_stay_with_their_thread(void) {
  start_default_heap();
  for (int i = 0; i < 20; i++) heap_free(heap_alloc(64 * KIB));
  assert_int_equal(thread_cache_run_bytes(this_thread.cache), 64 * KIB);
  assert_int_equal(bytes_in_use(), 0);
  heap_trim();
  assert_int_equal(thread_cache_run_bytes(this_thread.cache), 0);
}

static void swing(size_t size, size_t count) {
  static void *blocks[100000];
  for (size_t i = 0; i < count; i++) blocks[i] = heap_alloc(size);
  for (size_t i = 0; i < count; i++) heap_free(blocks[i]);
}

static void a_frames_temporaries_stay_with_their_thread_until_it_unloads(void) {
  start_default_heap();
  for (int frame = 0; frame < 20; frame++) swing(64, 3000);
  uint32_t slow_calls = this_thread.cache->slow_calls;
  swing(64, 3000);
  assert_int_equal(this_thread.cache->slow_calls, slow_calls);
  swing(64, 100000);
  assert_in_range(thread_cache_count(this_thread.cache, class_of_bytes(64)), 0, 511);
}

static void a_budget_that_is_set_later_keeps_stacks_small(void) {
  start_default_heap();
  swing(64, 1);
  assert_true(heap_set_budget(16 * MIB));
  for (int frame = 0; frame < 20; frame++) swing(64, 3000);
  assert_in_range(thread_cache_count(this_thread.cache, class_of_bytes(64)), 0, 511);
}

static void a_thread_keeps_few_bytes_however_much_it_churns(void) {
  start_default_heap();
  for (size_t size = KIB; size <= 4 * KIB; size += size / 8) {
    for (int frame = 0; frame < 12; frame++) swing(size, 400);
  }
  size_t cached = 0;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++)
    cached += thread_cache_count(this_thread.cache, cls) * class_bytes(cls);
  assert_in_range(cached, MIB, 5 * MIB);
  heap_trim();
  assert_int_equal(this_thread.cache->bonus_bytes_left, 4 * MIB);
}

static void calloc_leaves_fresh_pages_untouched(void) {
  start_default_heap();
  size_t before = resident_bytes();
  for (int i = 0; i < 3; i++) assert_non_null(heap_alloc_zeroed(2 * MIB));
  assert_true(resident_bytes() - before < 2 * MIB);
}

static void a_batch_after_random_frees_comes_out_in_order(void) {
  enum { COUNT = 100000, BATCH = 20000 };
  static char *blocks[COUNT];
  start_default_heap();
  static model dice;
  for (size_t i = 0; i < COUNT; i++) blocks[i] = heap_alloc(64);
  for (size_t i = 0; i < COUNT; i++) {
    char **victim = &blocks[model_random(&dice, COUNT)];
    if (*victim) heap_free(*victim);
    *victim = NULL;
  }
  size_t near = 0;
  char *previous = NULL;
  for (size_t i = 0; i < BATCH; i++) {
    char *block = heap_alloc(64);
    near += (uintptr_t)block - (uintptr_t)previous < PAGE_BYTES;
    previous = block;
  }
  assert_in_range(near, BATCH * 9 / 10, BATCH);
}

// These are the nodes on the way down a tree that was filled in order.
static void blocks_a_power_of_two_apart_lie_in_different_cache_sets(void) {
  start_default_heap();
  for (size_t size = 48; size <= 256; size *= 2) {
    unsigned in_set[PAGE_BYTES / CACHE_LINE_BYTES] = {0};
    for (size_t count = 1; count <= 1 << 17; count++) {
      uintptr_t block = (uintptr_t)heap_alloc(size);
      if (count >= 256 && !(count & (count - 1)))
        assert_in_range(++in_set[block % PAGE_BYTES / CACHE_LINE_BYTES], 1, 4);
    }
  }
}

static void many_large_blocks_are_found_again(void) {
  enum { COUNT = 600 };
  static void *blocks[COUNT];
  start_default_heap();
  for (size_t i = 0; i < COUNT; i++) blocks[i] = heap_alloc_aligned(100, MIB);
  assert_int_equal(heap_get_stats().large_count, COUNT);
  for (size_t i = 0; i < COUNT; i++) heap_free(blocks[i * 7 % COUNT]);
  assert_int_equal(bytes_in_use(), 0);
}

static void address_space_is_reused_after_it_is_unmapped(void) {
  enum { COUNT = 2000 };
  static char *blocks[COUNT];
  start_default_heap();
  char *highest[6] = {0};
  for (size_t round = 0; round < 6; round++) {
    for (size_t i = 0; i < COUNT; i++) {
      blocks[i] = heap_alloc(64 * KIB);
      if (blocks[i] > highest[round]) highest[round] = blocks[i];
    }
    for (size_t i = 0; i < COUNT; i++) heap_free(blocks[i]);
    heap_trim();
    assert_true(page_heap_survey(false).mapped < 100 * MIB);
  }
  assert_true(highest[5] <= highest[1] + 32 * MIB);
}

static void a_block_of_glibc_moves_to_our_heap(void) {
  start_default_heap();
  char *foreign = strdup("kept");
  assert_true(heap_usable_size(foreign) >= 5);
  char *ours = heap_resize(foreign, 100);
  assert_int_not_equal(page_map_class(ours), NO_CLASS);
  assert_string_equal(ours, "kept");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      HEAP_TEST(every_size_gets_the_smallest_class_that_holds_it),
      HEAP_TEST(random_calls_keep_every_block_whole),
      HEAP_TEST(random_calls_keep_padded_blocks_whole),
      HEAP_TEST(a_forgiving_heap_shrinks_blocks_in_place),
      HEAP_TEST(freed_neighbours_merge_into_one_run),
      HEAP_TEST(a_medium_block_grows_and_shrinks_in_place),
      HEAP_TEST(churned_medium_blocks_stay_with_their_thread),
      HEAP_TEST(a_frames_temporaries_stay_with_their_thread_until_it_unloads),
      HEAP_TEST(a_budget_that_is_set_later_keeps_stacks_small),
      HEAP_TEST(a_thread_keeps_few_bytes_however_much_it_churns),
      HEAP_TEST(calloc_leaves_fresh_pages_untouched),
      HEAP_TEST(a_batch_after_random_frees_comes_out_in_order),
      HEAP_TEST(blocks_a_power_of_two_apart_lie_in_different_cache_sets),
      HEAP_TEST(many_large_blocks_are_found_again),
      HEAP_TEST(address_space_is_reused_after_it_is_unmapped),
      HEAP_TEST(a_block_of_glibc_moves_to_our_heap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
