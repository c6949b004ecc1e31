#include "zone.h"

#include <mach/kern_return.h>

#include "heap/heap.h"
#include "heap/stats.h"
#include "os/darwin/darwin.h"

// Every function of a zone is given the zone, and there is only one.
#pragma clang diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static size_t zone_size(malloc_zone_t *zone, const void *block) {
  return served_size(block);
}

static void *zone_malloc(malloc_zone_t *zone, size_t size) {
  return served_malloc(size);
}

static void *zone_calloc(malloc_zone_t *zone, size_t count, size_t size) {
  return served_calloc(count, size);
}

static void *zone_valloc(malloc_zone_t *zone, size_t size) {
  return served_memalign(os_page_size(), size);
}

static void *zone_memalign(malloc_zone_t *zone, size_t alignment, size_t size) {
  return served_memalign(alignment, size);
}

static void *zone_realloc(malloc_zone_t *zone, void *block, size_t size) {
  return served_realloc(block, size);
}

static void zone_free(malloc_zone_t *zone, void *block) {
  served_free(block);
}

static size_t zone_good_size(malloc_zone_t *zone, size_t size) {
  return served_good_size(size);
}

static size_t zone_pressure_relief(malloc_zone_t *zone, size_t goal) {
  size_t before = heap_get_stats().warm_bytes;
  heap_trim();
  return excess(before, heap_get_stats().warm_bytes);
}

static void zone_statistics(malloc_zone_t *zone, malloc_statistics_t *answer) {
  heap_stats stats = heap_get_stats();
  size_t blocks = stats.large_count;
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) blocks += stats.classes[cls].in_use;
  size_t in_use = stats.small_bytes + stats.medium_bytes + stats.large_bytes;
  *answer =
      (malloc_statistics_t){(unsigned)blocks, in_use, in_use, in_use + stats.pooled_bytes + stats.warm_bytes};
}

static void before_fork(malloc_zone_t *zone) {
  darwin_at_fork.before();
}

static void after_fork(malloc_zone_t *zone) {
  darwin_at_fork.in_parent();
}

static void after_fork_in_child(malloc_zone_t *zone) {
  darwin_at_fork.in_child();
}

// libmalloc calls these without asking whether they are there. Apple's `leaks` and `heap` see no blocks.
static kern_return_t zone_enumerate(task_t task, void *context, unsigned kinds, vm_address_t zone,
                                    memory_reader_t reader, vm_range_recorder_t recorder) {
  return KERN_NOT_SUPPORTED;
}

static boolean_t zone_check(malloc_zone_t *zone) {
  return true;
}

static void zone_print(malloc_zone_t *zone, boolean_t verbose) {
  heap_print_stats();
}

static void zone_log(malloc_zone_t *zone, void *address) {}

static void zone_destroy(malloc_zone_t *zone) {}

// NOLINTEND(misc-unused-parameters)

void zone_register(void) {
  enum { WITH_REINIT_LOCK = 9 };
  static malloc_introspection_t introspection = {.enumerator = zone_enumerate,
                                                 .good_size = zone_good_size,
                                                 .check = zone_check,
                                                 .print = zone_print,
                                                 .log = zone_log,
                                                 .force_lock = before_fork,
                                                 .force_unlock = after_fork,
                                                 .statistics = zone_statistics,
                                                 .reinit_lock = after_fork_in_child};
  // Naming a zone makes its page read-only, so it has one to itself.
  malloc_zone_t *zone = os_map(NULL, os_page_size());
  if (!zone) __builtin_trap();
  *zone = (malloc_zone_t){.size = zone_size,
                          .malloc = zone_malloc,
                          .calloc = zone_calloc,
                          .valloc = zone_valloc,
                          .free = zone_free,
                          .realloc = zone_realloc,
                          .destroy = zone_destroy,
                          .zone_name = DARWIN_ZONE_NAME,
                          .introspect = &introspection,
                          .version = WITH_REINIT_LOCK,
                          .memalign = zone_memalign,
                          .pressure_relief = zone_pressure_relief};
  malloc_zone_register(zone);
}
