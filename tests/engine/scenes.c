// Small games that use the engine's allocators with poolhall as their malloc. usage: scenes NAME [ARGUMENT]

#include <errno.h>
#include <malloc.h>
#include <poolhall.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static const char *argument = "";
static size_t events[8];
static ph_event last_event;
static void *volatile kept;

static bool note_event(const ph_event *event, void *spare) {
  events[event->kind]++;
  last_event = *event;
  if (!spare || !*(void **)spare) return false;
  free(*(void **)spare);
  *(void **)spare = NULL;
  return true;
}

static void free_and_realloc(void) {
  static char buffer[480];
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 48});
  ph_pool *lodger =
      ph_pool_create(&(ph_pool_desc){.size = 48, .buffer = buffer, .buffer_size = sizeof buffer});
  free(ph_pool_alloc(pool));
  free(ph_pool_alloc(lodger));
  char *slot = strcpy(ph_pool_alloc(pool), "slot");
  REQUIRE(malloc_usable_size(slot) == 48);
  slot = realloc(slot, 1000);
  REQUIRE(strcmp(slot, "slot") == 0 && ph_pool_destroy(pool) + ph_pool_destroy(lodger) == 0);
  free(slot);

  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){0});
  char *blocks[] = {ph_arena_alloc(arena, 48, 0), ph_arena_alloc(arena, 48, 0), ph_frame_alloc(frame, 48, 0)};
  for (int i = 0; i < 3; i++) free(strcpy(blocks[i], "kept"));
  for (int i = 0; i < 1000; i++) free(memset(malloc(48), 1, 48));
  for (int i = 0; i < 3; i++) REQUIRE(strcmp(blocks[i], "kept") == 0);
  char *copy = realloc(blocks[1], 100000);
  REQUIRE(strcmp(copy, "kept") == 0);
  free(copy);
}

static size_t used_by(const ph_tag *tag) {
  return ph_get_stats(tag).in_use;
}

static void *free_it(void *block) {
  free(block);
  return NULL;
}

static void tags(void) {
  enum { COUNT = 2000 };
  static char *blocks[COUNT];
  ph_tag *physics = ph_tag_create(&(ph_tag_desc){.name = "physics"});
  ph_tag *ai = ph_tag_create(&(ph_tag_desc){.name = "ai"});
  char *untagged = malloc(10);
  size_t asked = 0;
  REQUIRE(!ph_tag_use(physics));
  for (size_t i = 0; i < COUNT; i++) {
    size_t size = 1 + i * i * 31 % (i % 50 ? 500 : 200000);
    blocks[i] = i % 3 == 0 ? malloc(size) : i % 3 == 1 ? calloc(size, 1) : aligned_alloc(256, size);
    REQUIRE(i % 3 != 1 || (!blocks[i][0] && !blocks[i][size - 1]));
    REQUIRE((i % 3 != 2 || (uintptr_t)blocks[i] % 256 == 0) && malloc_usable_size(blocks[i]) >= size);
    memset(blocks[i], (char)i, size);
    asked += size;
  }
  REQUIRE(ph_tag_use(ai) == physics);
  untagged = realloc(untagged, 5000);
  blocks[0] = realloc(blocks[0], 70000);
  REQUIRE(used_by(ai) == 0 && used_by(physics) >= asked + 69999 && used_by(physics) < 2 * asked);
  char *thought = malloc(48);
  ph_tag_use(NULL);
  REQUIRE(used_by(ai) == 48 && ph_get_stats(ai).capacity >= 48);
  for (size_t i = 0; *argument && i < COUNT; i++)
    REQUIRE((uintptr_t)blocks[i] >> 12 != (uintptr_t)thought >> 12);
  pthread_t thread;
  pthread_create(&thread, NULL, free_it, thought);
  pthread_join(thread, NULL);
  for (size_t i = 0; i < COUNT; i++) {
    blocks[i] = realloc(blocks[i], 1 + i % 700);
    REQUIRE(blocks[i][0] == (char)i);
    free(blocks[i]);
  }
  REQUIRE(used_by(physics) + used_by(ai) == 0 && ph_get_stats(physics).peak >= asked);
  ph_trim();
  REQUIRE(ph_get_stats(physics).capacity == 0);
  free(untagged);
}

static void wrong_tag_frees(void) {
  ph_tag *tag = ph_tag_create(&(ph_tag_desc){0});
  for (size_t size = 100; size <= 100000; size *= 1000) {
    char *block = ph_tag_alloc(tag, size, 0);
    REQUIRE(ph_tag_free(block + size / 2) == PH_INTERIOR && ph_tag_free(block) == PH_OK);
  }
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 8});
  void *slot = ph_pool_alloc(pool);
  REQUIRE(ph_tag_free(&tag) == PH_FOREIGN && ph_tag_free(slot) == PH_WRONG_POOL);
  REQUIRE(used_by(tag) == 0 && ph_pool_free(pool, slot) == PH_OK);
}

static void budgets(void) {
  void *spare = NULL;
  void *blocks[100];
  ph_set_handler(note_event, &spare);
  ph_tag *tag = ph_tag_create(&(ph_tag_desc){.name = "audio", .soft_budget = 51200, .hard_budget = 102400});
  ph_tag_use(tag);
  for (size_t i = 0; i < 100; i++) {
    REQUIRE(blocks[i] = malloc(1024));
    REQUIRE(events[PH_EVENT_OVER_BUDGET] == (i >= 50));
  }
  REQUIRE(last_event.source == tag && last_event.size == 52224);
  errno = 0;
  REQUIRE(!malloc(1) && errno == ENOMEM && !realloc(blocks[0], 2000));
  REQUIRE(events[PH_EVENT_OUT_OF_MEMORY] == 2 && ph_get_stats(tag).failures == 2);
  spare = blocks[0];
  REQUIRE(blocks[0] = malloc(1024));
  ph_tag_use(NULL);
  for (size_t i = 0; i < 100; i++) REQUIRE(ph_tag_free(blocks[i]) == PH_OK);

  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.size = 1000, .tag = tag});
  while (ph_pool_alloc(pool)) continue;
  REQUIRE(ph_get_stats(pool).in_use > 90 && used_by(tag) <= 102400 && events[PH_EVENT_OVER_BUDGET] == 2);
  ph_pool_reset(pool);
  ph_pool_destroy(pool);
  REQUIRE(used_by(tag) == 0);
}

static void process_budget(void) {
  enum { MIB = 1 << 20 };
  void *spare = NULL;
  ph_set_handler(note_event, &spare);
  REQUIRE(ph_set_budget(1) == PH_NO_MEMORY && ph_set_budget(32 * MIB) == PH_OK);
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  spare = malloc(8 * MIB);
  size_t taken = 0;
  while (malloc(MIB)) taken++;
  REQUIRE(taken >= 28 && taken < 32 && !spare && !last_event.source && last_event.size == MIB);
  REQUIRE(!ph_arena_alloc(arena, 2 * MIB, 0) && last_event.source == arena);
}

static void print_survivor(const char *name, const void *block, size_t size, void *context) {
  (void)context;
  fprintf(stderr, "%s %s %zu\n", name, block ? "block" : "growth", size);
}

static void checkpoint(void) {
  ph_tag *tag = ph_tag_create(&(ph_tag_desc){.name = "ai"});
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.name = "enemies", .size = 40, .tag = tag});
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){.name = "level"});
  void *old[] = {ph_pool_alloc(pool), ph_pool_alloc(pool), malloc(11), ph_arena_alloc(arena, 16, 0)};
  ph_checkpoint *first = ph_checkpoint_create();
  REQUIRE(ph_checkpoint_visit(first, NULL, NULL) == 0);
  REQUIRE(ph_pool_free(pool, old[0]) == PH_OK && ph_pool_alloc(pool) == old[0]);
  ph_pool_free(pool, ph_pool_alloc(pool));
  free(malloc(22));
  kept = malloc(33);
  kept = ph_tag_alloc(tag, 64, 0);
  ph_arena_alloc(arena, 80, 0);
  ph_checkpoint *second = ph_checkpoint_create();
  REQUIRE(ph_checkpoint_visit(second, NULL, NULL) == 0 && ph_get_stats(pool).in_use == 2);
  fprintf(stderr, "%zu in all\n", ph_checkpoint_visit(first, print_survivor, NULL));
  REQUIRE(ph_pool_free(pool, old[1]) == PH_OK && ph_pool_destroy(pool) == 1);
  ph_checkpoint_destroy(first);
  ph_checkpoint_destroy(second);
}

static bool build_owner(void *object, void *context) {
  (void)context;
  *(void **)object = malloc(1);
  return true;
}

static void leave_alone(void *object, void *context) {
  (void)object;
  (void)context;
}

__attribute__((noinline)) static void lose_bullets(ph_pool *pool) {
  for (int i = 0; i < 5; i++) *(void **)ph_pool_alloc(pool) = i ? NULL : malloc(1000);
}

__attribute__((noinline)) static void lose_body(ph_tag *tag) {
  ph_tag_use(tag);
  kept = malloc(77);
  ph_tag_use(NULL);
}

// Only lose_bullets, lose_body and the block of 300 bytes leak.
__attribute__((noinline)) static void hold_and_lose(void) {
  ph_pool *bullets = ph_pool_create(&(ph_pool_desc){.name = "bullets", .size = 48});
  lose_bullets(bullets);
  lose_body(ph_tag_create(&(ph_tag_desc){.name = "physics", .soft_budget = 999}));
  *(void **)(kept = ph_pool_alloc(bullets)) = malloc(100);
  void **freed = ph_pool_alloc(bullets);
  *freed = malloc(300);
  ph_pool_free(bullets, freed);
  ph_pool *named = ph_pool_create(&(ph_pool_desc){.size = 8, .handles = true});
  *(void **)ph_pool_alloc(named) = malloc(2);
  ph_pool *recycled =
      ph_pool_create(&(ph_pool_desc){.size = 8, .construct = build_owner, .reset = leave_alone});
  ph_pool_free(recycled, ph_pool_alloc(recycled));
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.prewarm = 4096});
  ph_ring *ring = ph_ring_create(&(ph_ring_desc){0});
  for (int i = 0; i < 50; i++) {
    *(void **)ph_arena_alloc(arena, 1000, 0) = malloc(3);
    *(void **)ph_frame_alloc(frame, 1000, 0) = malloc(4);
    *(void **)ph_ring_alloc(ring, 1000, 0) = malloc(5);
  }
}

static void leaks(void) {
  hold_and_lose();
  volatile char over_old_frames[16384];
  for (size_t at = 0; at < sizeof over_old_frames; at++) over_old_frames[at] = 0;
}

// A sanitizer stops at the first wrong access, so `argument` picks one.
static void overrun(void) {
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.name = "bullets", .size = 45});
  ph_arena *arena = ph_arena_create(&(ph_arena_desc){.name = "level"});
  ph_frame *frame = ph_frame_create(&(ph_frame_desc){.name = "frame"});
  ph_ring *ring = ph_ring_create(&(ph_ring_desc){.name = "sounds"});
  volatile char *blocks[] = {ph_pool_alloc(pool), ph_arena_alloc(arena, 45, 1), ph_frame_alloc(frame, 45, 1),
                             ph_ring_alloc(ring, 45, 1)};
  void **owner = ph_pool_alloc(pool);
  *owner = malloc(9);
  ph_arena_alloc(arena, 45, 1);
  for (int i = 0; i < 4; i++) blocks[i][0] = blocks[i][44] = 1;
  volatile char *chosen = *argument ? blocks[argument[0] - '0'] : NULL;
  if (chosen && argument[1] != 'f') chosen[argument[1] == '+' ? 45 : -1] = 0;
  ph_pool_free(pool, (void *)blocks[0]);
  ph_arena_reset(arena);
  ph_frame_next(frame);
  ph_ring_free(ring, (void *)blocks[3]);
  if (chosen && argument[1] == 'f') chosen[3] = 0;
  kept = ph_pool_alloc(pool);
  *(void **)kept = owner;
}

static void wrong_frees(void) {
  ph_pool *pool = ph_pool_create(&(ph_pool_desc){.name = "bullets", .size = 48});
  ph_pool *other = ph_pool_create(&(ph_pool_desc){.name = "sparks", .size = 48});
  char *slot = ph_pool_alloc(pool);
  REQUIRE(ph_pool_free(other, slot) == PH_WRONG_POOL && ph_pool_free(pool, slot + 8) == PH_INTERIOR);
  REQUIRE(ph_pool_free(pool, &slot) == PH_FOREIGN && ph_pool_free(pool, slot) == PH_OK);
  free(slot);
}

static ph_pool *shared_pools[2];
static ph_frame *shared_frame;
static ph_tag *shared_tag;

static void *work(void *unused) {
  for (int round = 0; round < 20; round++) {
    ph_arena *arena = ph_arena_create(&(ph_arena_desc){0});
    int *blocks[300][2];
    for (int i = 0; i < 300; i++) {
      *(blocks[i][0] = ph_pool_alloc(shared_pools[i % 2])) =
          *(blocks[i][1] = ph_tag_alloc(shared_tag, 40, 0)) = i;
      *(int *)ph_arena_alloc(arena, 40, 0) = *(int *)ph_frame_alloc(shared_frame, 40, 0) = i;
    }
    for (int i = 0; i < 300; i++)
      REQUIRE(!ph_pool_free(shared_pools[i % 2], blocks[i][0]) && !ph_tag_free(blocks[i][1]));
    ph_arena_destroy(arena);
  }
  return unused;
}

static void jobs(void) {
  pthread_t threads[3];
  for (size_t i = 0; i < 2; i++)
    shared_pools[i] = ph_pool_create(&(ph_pool_desc){.size = 40, .max = i * 900, .shared = true});
  shared_frame = ph_frame_create(&(ph_frame_desc){0});
  shared_tag = ph_tag_create(&(ph_tag_desc){0});
  for (size_t i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (size_t i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  REQUIRE(ph_pool_destroy(shared_pools[0]) + ph_pool_destroy(shared_pools[1]) + used_by(shared_tag) == 0);
}

static void peaks(void) {
  for (size_t level = 1; level <= 2; level++) {
    ph_pool *pool = ph_pool_create(&(ph_pool_desc){.name = "bullets\n", .size = 48});
    for (size_t i = 0; i < 2000 / level; i++) ph_pool_alloc(pool);
    ph_pool_reset(pool);
    if (level == 1) ph_pool_destroy(pool);
  }
}

int main(int count, char **arguments) {
#define SCENE(name) \
  { #name, name }
  static const struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {SCENE(free_and_realloc), SCENE(tags),  SCENE(budgets), SCENE(process_budget),
                SCENE(checkpoint),       SCENE(leaks), SCENE(overrun), SCENE(wrong_frees),
                SCENE(wrong_tag_frees),  SCENE(peaks), SCENE(jobs)};
  if (count > 2) argument = arguments[2];
  for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(arguments[1], scenes[i].name) != 0) continue;
    scenes[i].play();
    return 0;
  }
  return 2;
}
