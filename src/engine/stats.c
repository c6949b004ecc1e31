#include "engine/stats.h"

#include <string.h>

#include "heap/heap.h"
#include "heap/tenant.h"
#include "os/message.h"

// The figures of an allocator, with a name of their own. They are printed with no lock held.
typedef struct row {
  struct row *next;
  ph_stats stats;
  char name[SHOWN_NAME_BYTES];
} row;

// The list's lock guards these. Allocators of one name, kind and unit share a row.
static bool keeping_peaks;
static row *destroyed;

const char *shown_name(char shown[SHOWN_NAME_BYTES], const char *name) {
  size_t length = strnlen(name, SHOWN_NAME_BYTES - 1);
  // A cut falls between the characters of UTF-8.
  while (length && (name[length] & 0xc0) == 0x80) length--;
  for (size_t at = 0; at < length; at++) {
    shown[at] = name[at];
    if ((unsigned char)name[at] < ' ' || name[at] == '\x7f') shown[at] = '?';
  }
  shown[length] = '\0';
  return shown;
}

ph_stats stats_unlocked(allocator *self) {
  ph_stats stats = {.source = self->handle, .name = self->name, .kind = self->kind->name, .unit = 1};
  stats.chunks = load_relaxed(&self->chunks);
  self->kind->measure(self, &stats);
  stats.failures = load_relaxed(&self->failures);
  stats.free = excess(stats.capacity, stats.in_use);
  if (!self->kind->peaks_apart) stats.peak = max_size(stats.peak, stats.in_use);
  return stats;
}

ph_stats stats_of(allocator *self) {
  allocator_lock(self);
  ph_stats stats = stats_unlocked(self);
  allocator_unlock(self);
  return stats;
}

void ph_get_stats_(const void *source, ph_stats *stats, size_t stats_size) {
  if (!stats) return;
  ph_stats own = source ? stats_of(allocator_of(source)) : (ph_stats){.name = "", .kind = ""};
  memset(stats, 0, stats_size);
  memcpy(stats, &own, min_size(stats_size, sizeof own));
}

size_t ph_list_stats_(ph_stats *list, size_t count, size_t stats_size) {
  size_t total = 0;
  engine_start();
  for (allocator *each = allocators_lock(); each; each = each->next, total++) {
    if (list && total < count)
      ph_get_stats_(each->handle, (ph_stats *)(void *)((char *)list + total * stats_size), stats_size);
  }
  allocators_unlock();
  return total;
}

static row *new_row(ph_stats stats) {
  row *added = own_alloc(1, sizeof *added);
  if (!added) return NULL;
  added->stats = stats;
  added->stats.name = shown_name(added->name, stats.name);
  return added;
}

static void free_rows(row *rows) {
  while (rows) {
    row *next = rows->next;
    own_free(rows);
    rows = next;
  }
}

static row *live_rows(void) {
  row *rows = NULL;
  row **end = &rows;
  for (allocator *each = allocators_lock(); each; each = each->next) {
    *end = new_row(stats_of(each));
    if (*end) end = &(*end)->next;
  }
  allocators_unlock();
  return rows;
}

static void merge_peak(row **rows, ph_stats stats) {
  char name[SHOWN_NAME_BYTES];
  shown_name(name, stats.name);
  for (; *rows; rows = &(*rows)->next) {
    ph_stats *known = &(*rows)->stats;
    if (known->kind != stats.kind || known->unit != stats.unit || strcmp(known->name, name) != 0) continue;
    known->peak = max_size(known->peak, stats.peak);
    known->failures += stats.failures;
    return;
  }
  *rows = new_row(stats);
}

void stats_keep_peaks(void) {
  keeping_peaks = true;
}

void stats_remember(allocator *self) {
  if (!keeping_peaks && !engine_watcher.tracker) return;
  ph_stats last = stats_of(self);
  if (keeping_peaks) merge_peak(&destroyed, last);
  if (engine_watcher.tracker) engine_watcher.tracker->gone(self->label, &last);
}

#define HEADING_FORMAT "%-6s %8s %7s %12s %12s %12s %12s %9s  %s"
#define HEADINGS "kind", "unit", "chunks", "capacity", "in use", "free", "peak", "failures", "name"
#define ROW_FORMAT "%-6s %8zu %7zu %12zu %12zu %12zu %12zu %9zu  %s"
#define FIGURES(s) \
  (s).kind, (s).unit, (s).chunks, (s).capacity, (s).in_use, (s).free, (s).peak, (s).failures, (s).name

void ph_print_stats(FILE *stream) {
  if (!stream) return;
  engine_start();
  row *rows = live_rows();
  fprintf(stream, HEADING_FORMAT "\n", HEADINGS);
  for (const row *each = rows; each; each = each->next)
    fprintf(stream, ROW_FORMAT "\n", FIGURES(each->stats));
  free_rows(rows);
}

// The peak and an eighth more, rounded up to two digits.
static size_t suggested(size_t peak) {
  size_t wanted = peak + peak / 8;
  size_t step = 1;
  while (wanted / step >= 100) step *= 10;
  return (wanted + step - 1) / step * step;
}

static void suggest(const ph_stats *stats) {
  if (!stats->peak || strcmp(stats->kind, "tag") == 0) return;
  print_line("%s \"%s\": peak %zu%s; try .%s = %zu", stats->kind, stats->name, stats->peak,
             stats->failures ? ", and it ran out" : "", strcmp(stats->kind, "ring") == 0 ? "size" : "prewarm",
             suggested(stats->peak));
}

void stats_print_at_exit(void) {
  if (!load_relaxed(&heap_current_tenant) || this_thread.busy) return;
  if (!allocators_are_unlocked()) {
    complain("no statistics of the engine's allocators, because one is being changed");
    return;
  }
  row *rows = live_rows();
  if (rows) print_line(HEADING_FORMAT, HEADINGS);
  allocators_lock();
  for (const row *each = rows; each; each = each->next) {
    print_line(ROW_FORMAT, FIGURES(each->stats));
    merge_peak(&destroyed, each->stats);
  }
  for (const row *each = destroyed; each; each = each->next) suggest(&each->stats);
  allocators_unlock();
  free_rows(rows);
}
