// Arenas, frame allocators and rings, against models and at their edges.

#include "engine/allocator.h"
#include "engine/support.h"
#include "heap/upkeep.h"

enum { MOST = 4000 };
static filled_block blocks[MOST];

static size_t random_size(uint64_t *seed) {
  return 1 + random_below(seed, random_below(seed, 100) ? 200 : 40000);
}

static size_t random_align(uint64_t *seed) {
  return (size_t)1 << random_below(seed, random_below(seed, 100) ? 7 : 15);
}

static size_t clean_ups;

// Its block must still be whole.
static void check_block(void *block) {
  assert_filled(*(filled_block *)block);
  clean_ups++;
}

static void resize_some_block(ph_arena *arena, uint64_t *seed, filled_block *block) {
  size_t size = random_size(seed);
  block->start = ph_arena_resize(arena, block->start, block->size, size, 1);
  assert_filled((filled_block){block->start, size < block->size ? size : block->size, block->filling});
  *block = fill(seed, block->start, size, 1);
}

static void arena_follows_its_model(void **state) {
  (void)state;
  for (uint64_t round = 0; round < 40; round++) {
    uint64_t seed = round;
    ph_arena *arena = ph_arena_create(&(ph_arena_desc){.prewarm = random_below(&seed, 2) * 5000});
    struct {
      ph_mark mark;
      size_t count, deferred, in_use;
    } marks[MOST] = {{ph_arena_mark(arena), 0, 0, 0}};
    size_t depth = 0, count = 0, deferred = 0;
    for (int step = 1; step < MOST; step++) {
      size_t choice = random_below(&seed, 100), own = count - marks[depth].count;
      if (choice < 80) {
        size_t size = random_size(&seed), align = random_align(&seed);
        blocks[count++] = fill(&seed, ph_arena_alloc(arena, size, align), size, align);
      } else if (choice < 88 && own && deferred == marks[depth].deferred) {
        resize_some_block(arena, &seed, &blocks[count - 1 - (choice % 2 ? 0 : random_below(&seed, own))]);
      } else if (choice < 90 && own) {
        deferred += ph_arena_defer(arena, check_block, &blocks[count - 1]) == PH_OK;
      } else if (choice < 95) {
        marks[++depth].mark = ph_arena_mark(arena);
        marks[depth].count = count, marks[depth].deferred = deferred;
        marks[depth].in_use = ph_get_stats(arena).in_use;
      } else if (choice < 99) {
        for (; count > marks[depth].count; count--) assert_filled(blocks[count - 1]);
        clean_ups = 0;
        assert_int_equal(ph_arena_rewind(marks[depth].mark), PH_OK);
        assert_int_equal(clean_ups, deferred - marks[depth].deferred);
        assert_int_equal(ph_get_stats(arena).in_use, marks[depth].in_use);
        deferred = marks[depth].deferred;
        depth -= depth > 0;
      } else {
        ph_arena_trim(arena);
      }
    }
    while (count) assert_filled(blocks[--count]);
    clean_ups = 0;
    ph_arena_destroy(arena);
    assert_int_equal(clean_ups, deferred);
  }
  assert_int_equal(heard.count[PH_EVENT_MISUSE], 0);
}

static void arena_keeps_its_memory_across_reset(void **state) {
  (void)state;
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){.name = "level"});
  ph_stats first = {0};
  for (int level = 0; level < 3; level++) {
    for (int i = 0; i < 30000; i++) ph_arena_alloc(arena, 48, 16);
    ph_arena_reset(arena);
    if (!level) first = ph_get_stats(arena);
    assert_int_equal(ph_get_stats(arena).capacity, first.capacity);
  }
  assert_true(first.peak == 30000 * 48 && first.in_use == 0);
  assert_int_equal(ph_arena_trim(arena), first.capacity);
  ph_arena_destroy(arena);
}

static void a_fixed_arena_holds_exactly_its_size(void **state) {
  (void)state;
  static _Alignas(16) char buffer[1000];
  const ph_arena_desc descs[] = {{.max = 1000}, {.buffer = buffer, .buffer_size = 1000}};
  for (size_t i = 0; i < COUNT_OF(descs); i++) {
    ph_arena *arena = ph_arena_create(&descs[i]);
    for (int block = 0; block < 61; block++) assert_non_null(ph_arena_alloc(arena, 9, 16));
    char *last = ph_arena_alloc(arena, 1, 16);
    assert_ptr_equal(ph_arena_resize(arena, last, 1, 24, 16), last);
    assert_null(ph_arena_resize(arena, last, 24, 25, 16));
    assert_null(ph_arena_alloc(arena, 1, 1));
    assert_int_equal(ph_arena_defer(arena, free, NULL), PH_NO_MEMORY);
    ph_mark top = ph_arena_mark(arena);
    ph_arena_reset(arena);
    assert_int_equal(ph_arena_rewind(top), PH_OUT_OF_ORDER);
    assert_non_null(ph_arena_alloc(arena, 1000, 1));
    assert_int_equal(ph_get_stats(arena).failures, 3);
    ph_arena_destroy(arena);
  }
}

static void bad_requests_give_null(void **state) {
  (void)state;
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){.prewarm = 100});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.prewarm = 100});
  ph_ring *ring = ph_ring_create(&(ph_ring_desc){0});
  assert_ptr_not_equal(ph_arena_alloc(arena, 0, 0), ph_arena_alloc(arena, 0, 0));
  assert_ptr_not_equal(ph_frame_alloc(frame, 0, 0), ph_frame_alloc(frame, 0, 0));
  const size_t bad[][2] = {{SIZE_MAX, 1}, {SIZE_MAX - 15, 16}, {SIZE_MAX / 2, 8},
                           {8, 3},        {8, SIZE_MAX},       {8, SIZE_MAX / 2 + 1}};
  for (size_t i = 0; i < COUNT_OF(bad); i++) {
    assert_null(ph_arena_alloc(arena, bad[i][0], bad[i][1]));
    assert_null(ph_frame_alloc(frame, bad[i][0], bad[i][1]));
    assert_null(ph_ring_alloc(ring, bad[i][0], bad[i][1]));
  }
  if (sizeof(size_t) > 4)
    assert_true(!ph_arena_alloc(arena, SIZE_MAX / 8, 1) && !ph_frame_alloc(frame, SIZE_MAX / 8, 1));
  assert_true(ph_arena_alloc(arena, 8, 8) && ph_frame_alloc(frame, 8, 8) && ph_ring_alloc(ring, 8, 8));
  assert_true(!ph_arena_alloc(NULL, 8, 8) && !ph_frame_alloc(NULL, 8, 8) && !ph_ring_alloc(NULL, 8, 8));
  assert_null(ph_arena_create(&(ph_arena_desc){.max = SIZE_MAX}));
  assert_null(ph_frame_create(&(ph_frame_desc){.depth = SIZE_MAX}));
  assert_null(ph_ring_create(&(ph_ring_desc){.size = SIZE_MAX}));
  ph_arena_reset(NULL), ph_frame_next(NULL), ph_arena_destroy(NULL), ph_frame_destroy(NULL),
      ph_ring_destroy(NULL);
  ph_arena_destroy(arena), ph_frame_destroy(frame), ph_ring_destroy(ring);
}

static void scratch_avoids_the_arena_of_the_results(void **state) {
  (void)state;
  ph_mark outer = ph_scratch(NULL);
  ph_mark inner = ph_scratch(outer.arena);
  assert_true(outer.arena && inner.arena && outer.arena != inner.arena);
  assert_ptr_equal(ph_scratch(inner.arena).arena, outer.arena);
}

static void frame_follows_its_model(void **state) {
  (void)state;
  enum { PER_FRAME = 800 };
  for (uint64_t round = 0; round < 12; round++) {
    uint64_t seed = round;
    size_t depth = 1 + round % 4, counts[4] = {0};
    ph_frame *frame = ph_frame_create(&(ph_frame_desc){.depth = depth, .prewarm = round % 3 * 9000});
    for (size_t now = 0; now < 30; now++, ph_frame_next(frame)) {
      counts[now % depth] = random_below(&seed, PER_FRAME * (now + 1) / 30);
      for (size_t i = 0; i < counts[now % depth]; i++) {
        size_t size = random_size(&seed), align = random_align(&seed);
        blocks[now % depth * PER_FRAME + i] = fill(&seed, ph_frame_alloc(frame, size, align), size, align);
      }
      for (size_t age = 0; age < depth; age++) {
        for (size_t i = 0; i < counts[age]; i++) assert_filled(blocks[age * PER_FRAME + i]);
      }
    }
    ph_frame_destroy(frame);
  }
  assert_int_equal(heard.count[PH_EVENT_MISUSE], 0);
}

static void a_frame_that_spilled_fits_the_next_time(void **state) {
  (void)state;
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.depth = 2, .prewarm = 4096});
  for (int i = 0; i < 10000; i++) ph_frame_alloc(frame, 48, 16);
  assert_in_range(ph_get_stats(frame).peak, 480000, 490000);
  for (int now = 0; now < 4; now++) {
    ph_frame_next(frame);
    char *first = ph_frame_alloc(frame, 48, 16);
    for (size_t i = 1; i < 10000; i++) assert_ptr_equal(ph_frame_alloc(frame, 48, 16), first + 48 * i);
  }
  assert_int_equal(ph_get_stats(frame).chunks, 2);
  assert_int_equal(ph_get_stats(frame).in_use, 2 * 480000);
  ph_frame_destroy(frame);
}

static void one_huge_frame_is_forgotten_in_time(void **state) {
  (void)state;
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.depth = 2, .prewarm = 1 << 16});
  ph_frame_alloc(frame, 1 << 24, 16);
  for (int now = 0; now < 2100; now++, ph_frame_next(frame)) ph_frame_alloc(frame, 48, 16);
  assert_int_equal(ph_get_stats(frame).capacity, 2 << 16);
  assert_true(ph_get_stats(frame).peak >= 1 << 24);
  ph_frame_destroy(frame);
}

static void pressure_is_told_once_at_the_end_of_a_frame(void **state) {
  (void)state;
  upkeep_met_pressure = true;
  ph_frame_mark();
  ph_frame_mark();
  assert_int_equal(heard.count[PH_EVENT_PRESSURE], 1);
}

static void a_frame_with_a_max_holds_exactly_that(void **state) {
  (void)state;
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.max = 4800});
  for (int now = 0; now < 3; now++, ph_frame_next(frame)) {
    for (int i = 0; i < 100; i++) assert_non_null(ph_frame_alloc(frame, 48, 16));
    assert_null(ph_frame_alloc(frame, 1, 1));
  }
  ph_frame_destroy(frame);
}

static void expired_memory_is_poisoned_and_overruns_are_reported(void **state) {
  (void)state;
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.depth = 2});
  unsigned char *block = memset(ph_frame_alloc(frame, 5, 1), 1, 6);
  ph_frame_next(frame);
  assert_int_equal(block[0], 1);
  ph_frame_next(frame);
  memset(ph_frame_alloc(frame, 5, 1), 1, 5);
  assert_int_equal(block[0], 0xdd);
  assert_true(heard.last.status == PH_OVERRUN && heard.last.block == block);
  ph_frame_destroy(frame);

  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  ((char *)ph_arena_alloc(arena, 5, 1))[-1] = 0;
  ph_arena_destroy(arena);
  assert_int_equal(heard.last.status, PH_UNDERRUN);

  ph_ring *ring = ph_ring_create(&(ph_ring_desc){0});
  assert_int_equal(ph_ring_free(ring, memset(ph_ring_alloc(ring, 5, 1), 1, 6)), PH_OVERRUN);
  ph_ring_destroy(ring);
}

static void ring_follows_its_model(void **state) {
  (void)state;
  static char buffer[9001];
  for (uint64_t round = 0; round < 40; round++) {
    uint64_t seed = round;
    size_t room = 600 + 16 * random_below(&seed, 500), oldest = 0, next = 0, most_taken = 0;
    ph_ring *ring = ph_ring_create(&(ph_ring_desc){.size = room, .buffer = round % 3 ? NULL : buffer + 1});
    for (int step = 0; step < MOST; step++) {
      if (random_below(&seed, 100) < 35 + round) {
        size_t size = 1 + random_below(&seed, 200), align = (size_t)1 << random_below(&seed, 7);
        void *block = ph_ring_alloc(ring, size, align);
        // A record takes at most its size and 80, and the end of a lap may be skipped.
        if (!block) assert_true(most_taken + size + 80 + 280 + 32 > room);
        if (block) blocks[next++] = fill(&seed, block, size, align), most_taken += size + 80;
      } else if (oldest < next) {
        if (next - oldest > 1) assert_int_equal(ph_ring_free(ring, blocks[next - 1].start), PH_OUT_OF_ORDER);
        if (blocks[oldest].size > 1)
          assert_int_equal(ph_ring_free(ring, blocks[oldest].start + 1), PH_INTERIOR);
        assert_int_equal(ph_ring_free(ring, &seed), PH_FOREIGN);
        assert_filled(blocks[oldest]);
        assert_int_equal(ph_ring_free(ring, blocks[oldest].start), PH_OK);
        assert_int_equal(ph_ring_free(ring, blocks[oldest].start), PH_DOUBLE_FREE);
        most_taken -= blocks[oldest++].size + 80;
      }
      assert_true(ph_get_stats(ring).in_use <= most_taken + 32 * (next - oldest));
    }
    ph_ring_destroy(ring);
  }
}

static void an_empty_ring_has_room_for_its_largest_block(void **state) {
  (void)state;
  ph_ring *ring = ph_ring_create(&(ph_ring_desc){.size = 1024});
  for (size_t size = 1; size < 1000; size += 37) {
    assert_int_equal(ph_ring_free(ring, ph_ring_alloc(ring, size, 0)), PH_OK);
    assert_null(ph_ring_alloc(ring, 1009, 0));
    assert_int_equal(ph_ring_free(ring, ph_ring_alloc(ring, 1008, 0)), PH_OK);
  }
  ph_ring_destroy(ring);
}

static void a_tag_refuses_a_pointer_into_a_block(void **state) {
  (void)state;
  ph_tag *tag = ph_tag_create(&(ph_tag_desc){0});
  for (size_t size = 100; size <= 1000000; size *= 10) {
    char *block = ph_tag_alloc(tag, size, 0);
    assert_int_equal(ph_tag_free(block + size / 2), PH_INTERIOR);
    assert_int_equal(ph_tag_free(block), PH_OK);
    assert_int_equal(ph_get_stats(tag).in_use, 0);
  }
}

static size_t stacks_taken;

static void take_stack(void) {
  assert_true(allocators_are_unlocked());
  stacks_taken++;
}

static uint32_t no_label(const char *kind, const char *name, ph_tag *tag) {
  (void)kind, (void)name, (void)tag;
  return 0;
}

static void note_birth(watch_note *note, uint32_t label, const void *block, size_t counted_size) {
  (void)counted_size;
  (void)note, (void)label, (void)block;
  take_stack();
}

static void note_misuse(uint32_t label, const watched_misuse *found) {
  (void)label, (void)found;
  take_stack();
}

// A thread that forks holds the lock of the tracker's stacks while it waits for each allocator's.
static void the_tracker_takes_no_stack_under_a_lock(void **state) {
  (void)state;
  engine_watcher.tracker = &(engine_tracker){.label = no_label, .born = note_birth, .misuse = note_misuse};
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){0});
  ph_frame_alloc(frame, 8, 0);
  char *block = ph_arena_alloc(arena, 8, 0);
  block[8] = (char)~block[8];
  ph_arena_resize(arena, block, 8, 16, 0);
  engine_watcher.tracker = NULL;
  assert_int_equal(stacks_taken, 4);
  ph_arena_destroy(arena);
  ph_frame_destroy(frame);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH(arena_follows_its_model),
      BOTH(arena_keeps_its_memory_across_reset),
      BOTH(a_fixed_arena_holds_exactly_its_size),
      BOTH(bad_requests_give_null),
      PLAIN(scratch_avoids_the_arena_of_the_results),
      BOTH(frame_follows_its_model),
      PLAIN(a_frame_that_spilled_fits_the_next_time),
      PLAIN(one_huge_frame_is_forgotten_in_time),
      PLAIN(pressure_is_told_once_at_the_end_of_a_frame),
      BOTH(a_frame_with_a_max_holds_exactly_that),
      CHECKED(expired_memory_is_poisoned_and_overruns_are_reported),
      PLAIN(a_tag_refuses_a_pointer_into_a_block),
      CHECKED(the_tracker_takes_no_stack_under_a_lock),
      BOTH(ring_follows_its_model),
      BOTH(an_empty_ring_has_room_for_its_largest_block),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
