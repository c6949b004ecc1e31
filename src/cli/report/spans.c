#include "cli/report/spans.h"

GArray *spans_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(span));
}

void spans_add(GArray *spans, uint64_t start, uint64_t end, guint item) {
  // Linkers leave the ranges of discarded code at 0 or 1, where they would cover real code.
  if (start > 1 && start < end) g_array_append_vals(spans, &(span){start, end, end, item}, 1);
}

static int by_start(const void *left, const void *right) {
  const span *one = left;
  const span *other = right;
  if (one->start != other->start) return one->start < other->start ? -1 : 1;
  return (one->item > other->item) - (one->item < other->item);
}

void spans_sort(GArray *spans) {
  g_array_sort(spans, by_start);
  span *all = (span *)spans->data;
  for (guint index = 1; index < spans->len; index++)
    all[index].reach = MAX(all[index].end, all[index - 1].reach);
}

const span *spans_find(const GArray *spans, uint64_t address) {
  const span *all = (const span *)spans->data;
  guint after = 0;
  for (guint high = spans->len; after < high;) {
    guint middle = after + (high - after) / 2;
    if (all[middle].start <= address) {
      after = middle + 1;
    } else {
      high = middle;
    }
  }
  for (; after && all[after - 1].reach > address; after--) {
    if (all[after - 1].end > address) return &all[after - 1];
  }
  return NULL;
}
