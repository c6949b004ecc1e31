// The names of the engine's tags and allocators, as the small numbers that fit a block's record. Allocators
// of one kind and name share a label. One thread at a time may add or change; any may read.

#pragma once

#include "capture/format.h"
#include "poolhall.h"
#include "track/record.h"

enum { LABEL_NAME_BYTES = 256 };

typedef struct {
  unsigned kind;  // CAPTURE_TAG_SUBSYSTEM...
  char name[LABEL_NAME_BYTES];
  ph_tag *tag;         // if it is one; no two share a label
  capture_tag former;  // the figures of allocators that have been destroyed
} label;

// Gives 0, which is no label, if the table is full.
uint32_t labels_add(unsigned kind, const char *name, ph_tag *tag);

// NULL unless labels_add has given this number.
label *labels_at(uint32_t number);

// Adds an allocator's figures to its label's.
void labels_sum(capture_tag *sum, const ph_stats *stats);
