// The allocators that several threads share. This also runs under ThreadSanitizer.

#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/support.h"

enum { THREADS = 4 };

// cmocka's assertions belong to the main thread.
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

static void *(*current_work)(void *);
static pthread_barrier_t all_done;

// The kernel orders a thread's end before whoever takes its seat, which the sanitizer cannot see.
static void *work_and_wait(void *index) {
  current_work(index);
  pthread_barrier_wait(&all_done);
  return NULL;
}

static void on_threads(size_t count, void *(*work)(void *)) {
  pthread_t threads[count];
  current_work = work;
  pthread_barrier_init(&all_done, NULL, count);
  for (size_t i = 0; i < count; i++)
    REQUIRE(pthread_create(&threads[i], NULL, work_and_wait, (void *)i) == 0);
  for (size_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
}

static ph_pool *pool;
static _Atomic(uintptr_t *) exchange[64];

// Bursts overflow the caches, and the exchange makes threads free each other's slots.
static void *trade_slots(void *index) {
  enum { BURST = 1500 };
  uint64_t seed = (uintptr_t)index;
  uintptr_t *held[BURST];
  for (int round = 0; round < 30; round++) {
    size_t count = 1 + random_below(&seed, BURST);
    for (size_t i = 0; i < count; i++) {
      REQUIRE(held[i] = ph_pool_alloc(pool));
      *held[i] = (uintptr_t)&held[i];
    }
    for (size_t i = 0; i < count; i++) {
      REQUIRE(*held[i] == (uintptr_t)&held[i]);
      uintptr_t *slot = atomic_exchange(&exchange[random_below(&seed, COUNT_OF(exchange))], held[i]);
      REQUIRE(!slot || ph_pool_free(pool, slot) == PH_OK);
    }
  }
  return NULL;
}

static void a_shared_pool_gives_each_slot_to_one_thread(void **state) {
  (void)state;
  const ph_pool_desc descs[] = {{.size = 48, .shared = true},
                                {.size = 4000, .shared = true},
                                {.size = 48, .shared = true, .handles = true, .guarded = true},
                                {.size = 48, .shared = true, .max = 1500 * THREADS + COUNT_OF(exchange)}};
  for (size_t i = 0; i < COUNT_OF(descs); i++) {
    pool = ph_pool_create(&descs[i]);
    on_threads(THREADS, trade_slots);
    assert_int_equal(ph_get_stats(pool).in_use, COUNT_OF(exchange));
    for (size_t at = 0; at < COUNT_OF(exchange); at++)
      assert_int_equal(ph_pool_free(pool, atomic_exchange(&exchange[at], NULL)), PH_OK);
    ph_pool_trim(pool);
    assert_int_equal(ph_get_stats(pool).chunks, 0);
    assert_int_equal(ph_pool_destroy(pool), 0);
  }
}

static ph_tag *tag;

static void *trade_blocks(void *index) {
  uint64_t seed = (uintptr_t)index;
  for (int step = 0; step < 10000; step++) {
    uintptr_t *block = ph_tag_alloc(tag, 8 + random_below(&seed, step % 64 ? 600 : 90000), 0);
    if (block) *block = (uintptr_t)block;
    block = atomic_exchange(&exchange[random_below(&seed, COUNT_OF(exchange))], block);
    REQUIRE(!block || (*block == (uintptr_t)block && ph_tag_free(block) == PH_OK));
  }
  return NULL;
}

static void threads_keep_a_tag_within_its_budget(void **state) {
  (void)state;
  tag = ph_tag_create(&(ph_tag_desc){.hard_budget = 100000});
  ph_set_handler(NULL, NULL);
  on_threads(THREADS, trade_blocks);
  for (size_t at = 0; at < COUNT_OF(exchange); at++) ph_tag_free(atomic_exchange(&exchange[at], NULL));
  ph_stats stats = ph_get_stats(tag);
  assert_true(stats.in_use == 0 && stats.peak <= 100000 && stats.failures > 0);
}

static _Atomic size_t taken;

static void *take_all(void *unused) {
  ph_pool_free(pool, ph_pool_alloc(pool));
  while (ph_pool_alloc(pool)) taken++;
  return unused;
}

static void a_shared_pool_gives_exactly_its_max(void **state) {
  (void)state;
  pool = ph_pool_create(&(ph_pool_desc){.size = 48, .max = 5000, .shared = true});
  ph_set_handler(NULL, NULL);
  on_threads(THREADS, take_all);
  assert_int_equal(taken, 5000);
  ph_pool_reset(pool);
  ph_pool_destroy(pool);
}

// Slots are scarce, so most come from another thread's rack, and none is spare.
static void *keep_to_a_share(void *index) {
  enum { SHARE = 2 };
  uintptr_t *held[SHARE];
  for (int round = 0; round < 20000; round++) {
    for (size_t i = 0; i < SHARE; i++) {
      REQUIRE(held[i] = ph_pool_alloc(pool));
      *held[i] = (uintptr_t)index;
    }
    for (size_t i = 0; i < SHARE; i++) {
      REQUIRE(*held[i] == (uintptr_t)index);
      uintptr_t *slot = atomic_exchange(&exchange[0], held[i]);
      REQUIRE(!slot || ph_pool_free(pool, slot) == PH_OK);
      if (round % 2 && (slot = atomic_exchange(&exchange[0], NULL))) ph_pool_free(pool, slot);
    }
  }
  return NULL;
}

static void a_shared_pool_gives_null_only_when_all_slots_are_out(void **state) {
  (void)state;
  pool = ph_pool_create(&(ph_pool_desc){.size = 8, .max = 2 * THREADS + 1, .shared = true});
  on_threads(THREADS, keep_to_a_share);
  ph_pool_free(pool, atomic_exchange(&exchange[0], NULL));
  // The slots now lie with threads that have ended.
  for (size_t i = 0; i < 2 * THREADS + 1; i++) assert_non_null(ph_pool_alloc(pool));
  assert_null(ph_pool_alloc(pool));
  ph_pool_reset(pool);
  ph_pool_destroy(pool);
}

static pthread_barrier_t barrier;
static void *contested[5000];

static void *free_every_slot(void *unused) {
  pthread_barrier_wait(&barrier);
  for (size_t i = 0; i < COUNT_OF(contested); i++) {
    ph_status status = ph_pool_free(pool, contested[i]);
    REQUIRE(status == PH_OK || status == PH_DOUBLE_FREE);
    taken += status == PH_OK;
  }
  return unused;
}

static bool ignore(const ph_event *event, void *context) {
  (void)event, (void)context;
  return false;
}

static void a_shared_pool_with_a_max_takes_one_of_several_frees_at_once(void **state) {
  (void)state;
  pool = ph_pool_create(&(ph_pool_desc){.size = 48, .max = COUNT_OF(contested), .shared = true});
  for (size_t i = 0; i < COUNT_OF(contested); i++) contested[i] = ph_pool_alloc(pool);
  ph_set_handler(ignore, NULL);
  taken = 0;
  pthread_barrier_init(&barrier, NULL, THREADS);
  on_threads(THREADS, free_every_slot);
  assert_int_equal(taken, COUNT_OF(contested));
  assert_int_equal(ph_pool_destroy(pool), 0);
}

static ph_frame *frame;

static void *meet_and_allocate(void *index) {
  uintptr_t *slot = ph_pool_alloc(pool);
  uintptr_t *block = ph_frame_alloc(frame, 8, 8);
  uintptr_t *scratch = ph_arena_alloc(ph_scratch(NULL).arena, 8, 8);
  *slot = *block = *scratch = (uintptr_t)index;
  pthread_barrier_wait(&barrier);
  REQUIRE(*slot == (uintptr_t)index && *block == *slot && *scratch == *slot);
  REQUIRE(ph_pool_free(pool, slot) == PH_OK);
  return NULL;
}

static void seats_pass_on_and_more_threads_than_seats_work(void **state) {
  (void)state;
  enum { MANY = 270 };
  pool = ph_pool_create(&(ph_pool_desc){.size = 8, .shared = true});
  frame = ph_frame_create(&(ph_frame_desc){0});
  pthread_barrier_init(&barrier, NULL, 1);
  for (int i = 0; i < 50; i++) on_threads(1, meet_and_allocate);
  assert_int_equal(ph_get_stats(pool).peak, 1);
  pthread_barrier_init(&barrier, NULL, MANY);
  on_threads(MANY, meet_and_allocate);
  assert_int_equal(ph_pool_destroy(pool), 0);
  ph_frame_destroy(frame);
}

// One thread moves to the next frame while the others are allocating.
static void *run_jobs(void *index) {
  enum { BLOCKS = 2000 };
  uintptr_t *held[BLOCKS];
  for (size_t now = 1; now <= 40; now++) {
    size_t count = BLOCKS * now / 40;
    for (size_t i = 0; i < count; i++) {
      if (!index && i == count / 2) ph_frame_next(frame);
      REQUIRE(held[i] = ph_frame_alloc(frame, 8 + i % 90, 8));
      *held[i] = (uintptr_t)&held[i];
    }
    pthread_barrier_wait(&barrier);
    for (size_t i = 0; i < count; i++) REQUIRE(*held[i] == (uintptr_t)&held[i]);
    pthread_barrier_wait(&barrier);
  }
  return NULL;
}

static void job_threads_share_a_frame(void **state) {
  (void)state;
  frame = ph_frame_create(&(ph_frame_desc){.depth = 2});
  pthread_barrier_init(&barrier, NULL, THREADS);
  on_threads(THREADS, run_jobs);
  ph_frame_destroy(frame);
}

static ph_ring *ring;

static void *pass_messages(void *is_consumer) {
  for (size_t number = 0; number < 20000; number++) {
    _Atomic(uintptr_t *) *box = &exchange[number % COUNT_OF(exchange)];
    size_t words = 1 + number * 7 % 61;
    uintptr_t *message = NULL;
    if (is_consumer) {
      while (!(message = atomic_exchange(box, NULL))) sched_yield();
      for (size_t i = 0; i < words; i++) REQUIRE(message[i] == number);
      REQUIRE(ph_ring_free(ring, message) == PH_OK);
    } else {
      while (!(message = ph_ring_alloc(ring, words * sizeof *message, 0))) sched_yield();
      for (size_t i = 0; i < words; i++) message[i] = number;
      while (atomic_load_explicit(box, memory_order_relaxed)) sched_yield();
      atomic_store(box, message);
    }
  }
  return NULL;
}

static void a_ring_joins_a_producer_and_a_consumer(void **state) {
  (void)state;
  ring = ph_ring_create(&(ph_ring_desc){.size = 8192});
  on_threads(2, pass_messages);
  assert_int_equal(ph_get_stats(ring).in_use, 0);
  ph_ring_destroy(ring);
}

static void use_every_lock(void) {
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  REQUIRE(ph_arena_alloc(arena, 100, 0) && ph_pool_free(pool, ph_pool_alloc(pool)) == PH_OK);
  ph_get_stats(pool);
  ph_arena_destroy(arena);
}

static void *fork_or_churn(void *churns) {
  static _Atomic bool done;
  while (churns && !done) use_every_lock();
  for (int i = 0; !churns && i < 30; i++) {
    int status = 0;
    if (fork() == 0) alarm(20), use_every_lock(), _exit(0);
    REQUIRE(wait(&status) > 0 && status == 0);
  }
  done = true;
  return NULL;
}

static void a_child_of_fork_finds_no_lock_taken(void **state) {
  (void)state;
  pool = ph_pool_create(&(ph_pool_desc){.size = 8, .shared = true});
  on_threads(2, fork_or_churn);
  assert_int_equal(ph_pool_destroy(pool), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      PLAIN(a_shared_pool_gives_each_slot_to_one_thread),
      PLAIN(a_shared_pool_gives_exactly_its_max),
      PLAIN(threads_keep_a_tag_within_its_budget),
      BOTH(job_threads_share_a_frame),
      BOTH(a_ring_joins_a_producer_and_a_consumer),
      PLAIN(a_child_of_fork_finds_no_lock_taken),
      PLAIN(a_shared_pool_gives_null_only_when_all_slots_are_out),
      PLAIN(a_shared_pool_with_a_max_takes_one_of_several_frees_at_once),
      PLAIN(seats_pass_on_and_more_threads_than_seats_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
