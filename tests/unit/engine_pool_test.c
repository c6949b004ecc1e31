// Pools, against a model and at their edges.

#include "engine/pool.h"

#include "engine/support.h"

enum { MOST = 3000 };

typedef struct {
  ph_pool_desc desc;
  ph_pool *pool;
  filled_block live[MOST];
  ph_handle handles[MOST];
  size_t count, peak, failures;
} model;

static void check_is_live(void *slot, void *context) {
  const model *self = context;
  size_t index = 0;
  while (index < self->count && self->live[index].start != slot) index++;
  assert_true(index < self->count);
}

static void model_alloc(model *self, uint64_t *seed) {
  void *slot = ph_pool_alloc(self->pool);
  if (self->desc.max && self->count == self->desc.max) {
    assert_null(slot);
    self->failures++;
    return;
  }
  self->handles[self->count] = ph_pool_handle(self->pool, slot);
  self->live[self->count++] = fill(seed, slot, self->desc.size, self->desc.align);
  if (self->count > self->peak) self->peak = self->count;
}

static void model_free(model *self, uint64_t *seed) {
  size_t index = random_below(seed, self->count);
  filled_block block = self->live[index];
  assert_filled(block);
  if (block.size > 1)
    assert_int_equal(ph_pool_free(self->pool, block.start + 1 + random_below(seed, block.size - 1)),
                     PH_INTERIOR);
  assert_ptr_equal(ph_pool_resolve(self->pool, self->handles[index]),
                   self->desc.handles ? block.start : NULL);
  assert_int_equal(ph_pool_free(self->pool, block.start), PH_OK);
  assert_int_equal(ph_pool_free(self->pool, block.start), PH_DOUBLE_FREE);
  assert_null(ph_pool_resolve(self->pool, self->handles[index]));
  self->live[index] = self->live[--self->count];
  self->handles[index] = self->handles[self->count];
}

static void model_compare(model *self) {
  ph_stats stats = ph_get_stats(self->pool);
  assert_int_equal(stats.in_use, self->count);
  assert_int_equal(stats.free, stats.capacity - self->count);
  assert_int_equal(stats.peak, self->peak);
  assert_int_equal(stats.failures, self->failures);
  assert_true(stats.capacity >= self->count && (!self->desc.max || stats.capacity <= self->desc.max));
}

static ph_pool_desc random_desc(uint64_t *seed) {
  static const size_t size_limits[] = {4, 64, 64, 700, 9000};
  ph_pool_desc desc = {.size = 1 + random_below(seed, size_limits[random_below(seed, COUNT_OF(size_limits))]),
                       .align = (size_t)1 << random_below(seed, random_below(seed, 8) ? 7 : 15),
                       .max = random_below(seed, 3) ? 0 : 1 + random_below(seed, 900),
                       .shared = !random_below(seed, 3),
                       .guarded = !random_below(seed, 6),
                       .handles = !random_below(seed, 5)};
  if (random_below(seed, 2)) desc.prewarm = random_below(seed, desc.max ? desc.max + 1 : 500);
  if (desc.max && random_below(seed, 2)) {
    desc.buffer_size = (desc.max + 1) * (desc.size + desc.align + 48);
    char *aligned = malloc(desc.buffer_size + 1);
    desc.buffer = aligned + 1;
  }
  return desc;
}

static void pool_follows_its_model(void **state) {
  (void)state;
  static model self;
  for (uint64_t round = 0; round < 120; round++) {
    uint64_t seed = round;
    self = (model){.desc = random_desc(&seed)};
    self.pool = ph_pool_create(&self.desc);
    assert_true(ph_get_stats(self.pool).capacity >= self.desc.prewarm);
    for (int phase = 0; phase < 8; phase++) {
      size_t alloc_percent = 15 + random_below(&seed, 80);
      for (int step = 0; step < 700; step++) {
        if (random_below(&seed, 100) < alloc_percent && self.count < MOST) {
          model_alloc(&self, &seed);
        } else if (self.count) {
          model_free(&self, &seed);
        }
      }
      model_compare(&self);
      if (!random_below(&seed, 3)) ph_pool_trim(self.pool);
      assert_int_equal(ph_pool_visit(self.pool, phase ? NULL : check_is_live, &self), self.count);
      if (!random_below(&seed, 5)) ph_pool_reset(self.pool), self.count = 0;
      model_compare(&self);
    }
    assert_int_equal(ph_pool_destroy(self.pool), self.count);
    if (self.desc.buffer) free((char *)self.desc.buffer - 1);
  }
  assert_int_equal(ph_list_stats(NULL, 0), 0);
}

static void pool_refuses_each_wrong_pointer_with_its_own_status(void **state) {
  (void)state;
  static _Alignas(16) char buffer[480];
  for (int shared = 0; shared < 2; shared++) {
    ph_pool *own = ph_pool_create(&(ph_pool_desc){.name = "own", .size = 48, .shared = shared});
    ph_pool *twin = ph_pool_create(&(ph_pool_desc){.name = "own", .size = 48});
    ph_pool *lodger = ph_pool_create(&(ph_pool_desc){.size = 48, .buffer = buffer, .buffer_size = 480});
    assert_int_equal(ph_pool_free(own, &shared), PH_FOREIGN);
    char *slot = ph_pool_alloc(own);
    char *block = malloc(48);
    assert_int_equal(ph_pool_free(own, ph_pool_alloc(twin)), PH_WRONG_POOL);
    assert_int_equal(ph_pool_free(own, ph_pool_alloc(lodger)), PH_WRONG_POOL);
    assert_int_equal(ph_pool_free(lodger, slot), PH_WRONG_POOL);
    assert_ptr_equal(heard.last.source, lodger);
    assert_ptr_equal(heard.last.block, slot);
    const uintptr_t wild[] = {1, 4096, UINTPTR_MAX, ~(uintptr_t)slot, (uintptr_t)block};
    for (size_t i = 0; i < COUNT_OF(wild); i++)
      assert_int_equal(ph_pool_free(own, (void *)wild[i]), PH_FOREIGN);
    assert_int_equal(ph_pool_free(own, NULL), PH_NULL);
    assert_int_equal(ph_pool_free(NULL, slot), PH_NULL);
    assert_int_equal(ph_pool_free(own, slot + pool_of(own)->stride), PH_DOUBLE_FREE);
    assert_int_equal(ph_get_stats(lodger).capacity, 10);
    assert_int_equal(ph_pool_free(own, slot), PH_OK);
    assert_int_equal(ph_pool_destroy(own), 0);
    assert_int_equal(ph_pool_destroy(twin), 1);
    assert_int_equal(heard.last.status, PH_STILL_LIVE);
    ph_pool_destroy(lodger);
    free(block);
  }
}

static void bad_descriptors_give_null(void **state) {
  (void)state;
  char buffer[8];
  const ph_pool_desc bad[] = {{.size = 0},
                              {.size = SIZE_MAX},
                              {.size = 8, .align = 24},
                              {.size = 8, .align = SIZE_MAX / 2 + 1},
                              {.size = 48, .prewarm = SIZE_MAX / 48 + 2},
                              {.size = 8, .prewarm = 2, .max = 1},
                              {.size = 8, .buffer = buffer},
                              {.size = 64, .buffer = buffer, .buffer_size = sizeof buffer}};
  for (size_t i = 0; i < COUNT_OF(bad); i++) assert_null(ph_pool_create(&bad[i]));
  assert_null(ph_pool_create(NULL));
  assert_null(ph_pool_alloc(NULL));
  ph_pool_reset(NULL);
  assert_int_equal(ph_pool_trim(NULL) + ph_pool_destroy(NULL) + ph_pool_visit(NULL, NULL, NULL), 0);
}

static void descriptors_of_other_releases_work(void **state) {
  (void)state;
  struct {
    ph_pool_desc known;
    size_t newer;
  } desc = {{.size = 8, .max = 1}, 0};
  ph_pool *older = ph_pool_create_(&desc.known, offsetof(ph_pool_desc, max));
  assert_true(ph_pool_alloc(older) && ph_pool_alloc(older));
  ph_pool *newer = ph_pool_create_(&desc.known, sizeof desc);
  assert_true(ph_pool_alloc(newer) && !ph_pool_alloc(newer));
  desc.newer = 1;
  assert_null(ph_pool_create_(&desc.known, sizeof desc));
  ph_pool_destroy(older);
  ph_pool_destroy(newer);
}

static void trim_gives_back_empty_chunks_and_moves_nothing(void **state) {
  (void)state;
  enum { COUNT = 100000 };
  static void *slots[COUNT];
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 48});
  for (size_t i = 0; i < COUNT; i++) slots[i] = ph_pool_alloc(pool);
  for (size_t i = 1; i < COUNT; i++) assert_int_equal(ph_pool_free(pool, slots[i]), PH_OK);
  assert_true(ph_pool_trim(pool) > (size_t)COUNT * 47);
  assert_int_equal(ph_get_stats(pool).chunks, 1);
  assert_int_equal(ph_pool_free(pool, slots[COUNT - 1]), PH_FOREIGN);
  assert_int_equal(ph_pool_free(pool, slots[0]), PH_OK);
  ph_pool_destroy(pool);
}

typedef struct {
  int built, reset, destructed, fail_at;
} tally;

static bool construct(void *object, void *context) {
  tally *counts = context;
  if (counts->built + 1 == counts->fail_at) {
    counts->fail_at = 0;
    return false;
  }
  *(int *)object = ++counts->built;
  return true;
}

static void reset(void *object, void *context) {
  (void)object;
  ((tally *)context)->reset++;
}

static void destruct(void *object, void *context) {
  assert_in_range(*(int *)object, 1, ((tally *)context)->built);
  ((tally *)context)->destructed++;
}

static void objects_are_built_on_every_use(void **state) {
  (void)state;
  tally counts = {.fail_at = 2};
  ph_pool *pool = ph_pool_create(
      &(ph_pool_desc){.size = sizeof(int), .construct = construct, .destruct = destruct, .context = &counts});
  int *first = ph_pool_alloc(pool);
  assert_null(ph_pool_alloc(pool));
  ph_pool_free(pool, first);
  ph_pool_free(pool, first);
  assert_int_equal(counts.destructed, 1);
  assert_int_equal(*(int *)ph_pool_alloc(pool), 2);
  assert_int_equal(ph_pool_destroy(pool), 1);
  assert_int_equal(counts.destructed, 2);
}

static void objects_built_once_keep_their_state_while_free(void **state) {
  (void)state;
  tally counts = {0};
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = sizeof(int),
                                                 .prewarm = 3,
                                                 .max = 3,
                                                 .construct = construct,
                                                 .destruct = destruct,
                                                 .reset = reset,
                                                 .context = &counts});
  assert_int_equal(counts.built, 3);
  int *object = ph_pool_alloc(pool);
  *object = 3;
  ph_pool_free(pool, object);
  assert_ptr_equal(ph_pool_alloc(pool), object);
  assert_int_equal(*object, 3);
  ph_pool_reset(pool);
  assert_true(counts.built == 3 && counts.reset == 2 && counts.destructed == 0);
  ph_pool_trim(pool);
  assert_int_equal(counts.destructed, 3);
  assert_int_equal(*(int *)ph_pool_alloc(pool), 4);
  ph_pool_destroy(pool);
  assert_int_equal(counts.destructed, counts.built);
}

static void handles_stay_stale_across_reuse_and_trim(void **state) {
  (void)state;
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 8, .handles = true});
  ph_pool *other = ph_pool_create(&(ph_pool_desc){.size = 8, .handles = true});
  void *slot = ph_pool_alloc(pool);
  ph_handle first = ph_pool_handle(pool, slot);
  ph_pool_alloc(other);
  assert_null(ph_pool_resolve(other, first));
  assert_null(ph_pool_resolve(pool, 0));
  ph_pool_free(pool, slot);
  assert_int_equal(ph_pool_handle(pool, slot), 0);
  assert_ptr_equal(ph_pool_alloc(pool), slot);
  assert_null(ph_pool_resolve(pool, first));
  ph_pool_reset(pool);
  assert_true(ph_pool_trim(pool));
  ph_pool_alloc(pool);
  assert_null(ph_pool_resolve(pool, first));
  ph_pool_destroy(pool);
  ph_pool_destroy(other);
}

static void a_slot_retires_before_its_generation_wraps(void **state) {
  (void)state;
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 8, .max = 1, .handles = true});
  void *slot = ph_pool_alloc(pool);
  ph_handle first = ph_pool_handle(pool, slot);
  pool_chunk_number(pool_of(pool), 0)->notes[0].generation = UINT32_MAX - 2;
  for (int use = 0; use < 6; use++) {
    assert_int_equal(ph_pool_free(pool, slot), PH_OK);
    ph_pool_trim(pool);
    assert_non_null(slot = ph_pool_alloc(pool));
    assert_null(ph_pool_resolve(pool, first));
    assert_ptr_equal(ph_pool_resolve(pool, ph_pool_handle(pool, slot)), slot);
    assert_int_equal(ph_get_stats(pool).in_use, 1);
  }
  assert_int_equal(ph_get_stats(pool).capacity, 1);
  ph_pool_destroy(pool);
}

static void guards_touch_both_ends_of_every_size(void **state) {
  (void)state;
  for (size_t size = 1; size < 70; size++) {
    ph_pool *pool =
        ph_pool_create(&(ph_pool_desc){.size = size, .align = 32, .guarded = !engine_watcher.guards});
    char *slot = ph_pool_alloc(pool);
    slot[size] = 0;
    assert_int_equal(ph_pool_free(pool, slot), PH_OVERRUN);
    slot = ph_pool_alloc(pool);
    slot[-1] = 0;
    assert_int_equal(ph_pool_free(pool, slot), PH_UNDERRUN);
    slot[size - 1] = 0;
    assert_int_equal(ph_pool_free(pool, ph_pool_alloc(pool)), PH_OK);
    assert_int_equal(heard.last.status, PH_USE_AFTER_FREE);
    assert_int_equal(heard.count[PH_EVENT_MISUSE], 3 * size);
    ph_pool_destroy(pool);
  }
}

static void the_guards_of_an_earlier_pool_do_not_pass(void **state) {
  (void)state;
  static _Alignas(16) char buffer[80];
  char earlier[sizeof buffer];
  ph_pool_desc desc = {.name = "same", .size = 48, .buffer = buffer, .buffer_size = 80, .guarded = true};
  ph_pool *pool = ph_pool_create(&desc);
  ph_pool_alloc(pool);
  memcpy(earlier, buffer, sizeof buffer);
  ph_pool_destroy(pool);
  pool = ph_pool_create(&desc);
  void *slot = ph_pool_alloc(pool);
  memcpy(buffer, earlier, sizeof buffer);
  assert_int_equal(ph_pool_free(pool, slot), PH_OVERRUN);
  ph_pool_destroy(pool);
}

static bool make_room(const ph_event *event, void *slot) {
  return ph_pool_free((ph_pool *)event->source, slot) == PH_OK;
}

static void the_handler_can_make_room(void **state) {
  (void)state;
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 8, .max = 1});
  void *slot = ph_pool_alloc(pool);
  ph_set_handler(make_room, slot);
  assert_ptr_equal(ph_pool_alloc(pool), slot);
  assert_int_equal(ph_get_stats(pool).failures, 0);
  ph_set_handler(note_event, NULL);
  ph_pool_destroy(pool);
}

// Each of two racing frees finds the ticket out, which putting it back imitates.
static void a_slot_that_two_frees_raced_for_gets_one_holder(void **state) {
  (void)state;
  for (size_t size = 1; size <= 48; size += 47) {
    ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = size, .shared = true});
    ph_pool_alloc(pool);
    void *slot = ph_pool_alloc(pool);
    assert_int_equal(ph_pool_free(pool, slot), PH_OK);
    **(*(struct ph_stack_ **)ph_seat_(pool->seats, 1, pool->seat_distance))->top = (uintptr_t)slot;
    assert_int_equal(ph_pool_free(pool, slot), PH_OK);
    assert_ptr_equal(ph_pool_alloc(pool), slot);
    void *other = ph_pool_alloc(pool);
    assert_true(heard.last.status == PH_DOUBLE_FREE && heard.last.block == slot && other != slot);
    assert_int_equal(ph_get_stats(pool).in_use, 3);
    assert_int_equal(ph_pool_free(pool, other), PH_OK);
    ph_pool_reset(pool);
    ph_pool_destroy(pool);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      BOTH(pool_follows_its_model),
      BOTH(pool_refuses_each_wrong_pointer_with_its_own_status),
      PLAIN(bad_descriptors_give_null),
      PLAIN(descriptors_of_other_releases_work),
      BOTH(trim_gives_back_empty_chunks_and_moves_nothing),
      BOTH(objects_are_built_on_every_use),
      BOTH(objects_built_once_keep_their_state_while_free),
      PLAIN(handles_stay_stale_across_reuse_and_trim),
      PLAIN(a_slot_retires_before_its_generation_wraps),
      BOTH(guards_touch_both_ends_of_every_size),
      PLAIN(the_guards_of_an_earlier_pool_do_not_pass),
      PLAIN(the_handler_can_make_room),
      PLAIN(a_slot_that_two_frees_raced_for_gets_one_holder),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
