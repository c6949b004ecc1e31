// Finds which of many address ranges holds an address. Ranges may nest or overlap.

#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
  uint64_t start, end;
  uint64_t reach;  // the highest end among this span and those sorted before it
  guint item;      // the caller's; of equal spans, the highest wins
} span;

GArray *spans_new(void);
void spans_add(GArray *spans, uint64_t start, uint64_t end, guint item);

// Call after the last spans_add and before spans_find.
void spans_sort(GArray *spans);

// Gives the span around `address` that starts last, or NULL.
const span *spans_find(const GArray *spans, uint64_t address);
