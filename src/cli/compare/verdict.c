// Sums up a comparison for a player, and claims no difference that noise could have made.

#include <math.h>
#include <stdio.h>

#include "cli/compare/results.h"

static const struct {
  const char *measure, *title, *less, *more;
} told[] = {{MEASURE_FRAME_LOW, "slowest 1% of frames", "shorter", "longer"},
            {MEASURE_FRAME_MEDIAN, "median frame", "shorter", "longer"},
            {MEASURE_WALL, "run time", "shorter", "longer"},
            {MEASURE_RSS, "peak memory", "lower", "higher"}};

void results_print_verdict(const results *all) {
  const contender *ours = contender_find(all->contenders, "poolhall");
  const contender *baseline = results_baseline(all);
  if (!ours || ours->failure || !g_str_equal(baseline->name, "glibc")) return;
  fputs("poolhall against glibc: ", stdout);
  if (all->rounds < ROUNDS_TO_TELL) {
    printf("it takes %d rounds to tell a difference from noise.\n", ROUNDS_TO_TELL);
    return;
  }
  const char *separator = "";
  for (size_t index = 0; index < G_N_ELEMENTS(told); index++) {
    summary figures;
    if (!results_summarise(all, ours, told[index].measure, &figures) || isnan(figures.ratio)) continue;
    double percent = round(fabs(figures.ratio - 1) * 100);
    printf("%s%s ", separator, told[index].title);
    separator = ", ";
    if (figures.beyond_noise && percent > 0) {
      printf("%.0f%% %s", percent, figures.ratio < 1 ? told[index].less : told[index].more);
    } else {
      fputs(figures.beyond_noise ? "the same" : "within noise", stdout);
    }
  }
  puts(".");
}
