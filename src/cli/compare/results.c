// Draws medians, spreads and ratios from a comparison's samples.

#include "cli/compare/results.h"

#include <math.h>

static int by_value(const void *one, const void *other) {
  double difference = *(const double *)one - *(const double *)other;
  return (difference > 0) - (difference < 0);
}

static double quantile(const GArray *samples, double fraction) {
  g_autofree double *sorted = g_memdup2(samples->data, samples->len * sizeof *sorted);
  qsort(sorted, samples->len, sizeof *sorted, by_value);
  double place = fraction * (samples->len - 1);
  double below = sorted[(size_t)floor(place)];
  return below + (sorted[(size_t)ceil(place)] - below) * (place - floor(place));
}

static double divided(double part, double whole) {
  return whole == 0 ? NAN : part / whole;
}

// The Mann-Whitney test, two-sided at 5%. It goes by ranks, so one disturbed run cannot decide it.
static bool differ(const GArray *ones, const GArray *others) {
  const double critical_deviations = 1.96;
  double lead = 0;
  for (guint one = 0; one < ones->len; one++) {
    for (guint other = 0; other < others->len; other++)
      lead += by_value(&g_array_index(ones, double, one), &g_array_index(others, double, other));
  }
  double variance = (double)ones->len * others->len * (ones->len + others->len + 1) / 3;
  return fabs(lead) - 1 > critical_deviations * sqrt(variance);
}

const contender *results_baseline(const results *all) {
  const contender *first = NULL;
  for (guint index = 0; index < all->contenders->len; index++) {
    const contender *who = all->contenders->pdata[index];
    if (!who->failure && (!first || g_str_equal(who->name, "glibc"))) first = who;
  }
  return first;
}

bool results_summarise(const results *all, const contender *who, const char *measure, summary *figures) {
  const double quarter = 0.25;
  const GArray *samples = contender_samples(who, measure);
  if (!samples) return false;
  const GArray *base = contender_samples(results_baseline(all), measure);
  double median = quantile(samples, 2 * quarter);
  *figures = (summary){
      .median = median,
      .min = quantile(samples, 0),
      .max = quantile(samples, 1),
      .spread = divided(quantile(samples, 3 * quarter) - quantile(samples, quarter), fabs(median)),
      .ratio = base ? divided(median, quantile(base, 2 * quarter)) : NAN,
      .beyond_noise = base && differ(samples, base),
  };
  return true;
}
