// A finished comparison, and the figures drawn from its samples.

#pragma once

#include "cli/compare/contender.h"

#define MEASURE_WALL "wall_seconds"
#define MEASURE_CPU "cpu_seconds"
#define MEASURE_RSS "peak_rss_bytes"
#define MEASURE_FAULTS "faults"
enum { OWN_MEASURE_COUNT = 4 };

// Only for a command that ends frames.
#define MEASURE_FRAMES "frame_count"
#define MEASURE_FRAME_MEDIAN "frame_median_seconds"
#define MEASURE_FRAME_LOW "frame_low_seconds"
#define MEASURE_FRAME_WORST "frame_worst_seconds"

typedef struct {
  char **command;
  int rounds;  // that were finished
  GPtrArray *contenders;
  GPtrArray *measures;  // interned names: ours, then the command's in the order first seen
} results;

typedef struct {
  double median, min, max;
  double spread;      // the interquartile range over the median; NAN if the median is 0
  double ratio;       // the median over the baseline's; NAN if that is 0 or missing
  bool beyond_noise;  // chance would part its samples so from the baseline's less than once in 20
} summary;

// With fewer samples on each side, no difference is beyond noise.
enum { ROUNDS_TO_TELL = 4 };

// Gives the contender that ratios refer to: glibc if it has figures, or else the first that has. NULL if
// none.
const contender *results_baseline(const results *all);

// Gives false if the contender has no samples of this measure.
bool results_summarise(const results *all, const contender *who, const char *measure, summary *figures);

void results_print_table(const results *all);

// Says in a line how poolhall did against glibc, if both have figures.
void results_print_verdict(const results *all);

// The caller frees the text.
char *results_as_json(const results *all);
