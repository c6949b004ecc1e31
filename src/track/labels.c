#include "track/labels.h"

#include <string.h>

#include "os/os.h"

enum { LABEL_LIMIT = 1 << TAG_BITS };

static label *labels;
static _Atomic uint32_t last_label;

uint32_t labels_add(unsigned kind, const char *name, ph_tag *tag) {
  uint32_t last = load_relaxed(&last_label);
  for (uint32_t number = 1; number <= last && !tag; number++) {
    if (labels[number].kind == kind && strncmp(labels[number].name, name, LABEL_NAME_BYTES - 1) == 0)
      return number;
  }
  if (!labels) labels = os_map_sparse(round_up(LABEL_LIMIT * sizeof *labels, os_page_size()));
  if (!labels || ++last == LABEL_LIMIT) return 0;
  labels[last].kind = kind;
  labels[last].tag = tag;
  memcpy(labels[last].name, name, strnlen(name, LABEL_NAME_BYTES - 1));
  // Pairs with the acquire in labels_at.
  atomic_store_explicit(&last_label, last, memory_order_release);
  return last;
}

label *labels_at(uint32_t number) {
  return number && number <= atomic_load_explicit(&last_label, memory_order_acquire) ? &labels[number] : NULL;
}

void labels_sum(capture_tag *sum, const ph_stats *stats) {
  uint64_t unit = stats->unit;
  if (sum->kind == CAPTURE_TAG_POOL) sum->slot_bytes = unit;
  sum->chunks += stats->chunks;
  sum->reserved_bytes += stats->capacity * unit;
  sum->used_bytes += stats->in_use * unit;
  if (stats->peak * unit > sum->peak_bytes) sum->peak_bytes = stats->peak * unit;
  sum->failures += stats->failures;
  sum->soft_budget = stats->soft_budget;
  sum->hard_budget = stats->hard_budget;
}
