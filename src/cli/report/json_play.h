// The frames' part of the JSON report.

#pragma once

#include "cli/frames/play.h"
#include "cli/report/json_values.h"

// Spells a site's stack as the rest of the document does.
typedef struct {
  json_object *(*make)(void *context, uint64_t site);
  void *context;
} stack_speller;

// Writes the keys "growing", "advice" and "frames", each after a comma.
void write_json_play(FILE *out, const findings *found, stack_speller stacks);
