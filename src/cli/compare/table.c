// Prints a comparison as a table: a row for each contender, and a few measures side by side.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/compare/results.h"

enum { MEASURES_ABREAST = 4, SPREAD_WIDTH = 6, RATIO_WIDTH = 6, FIGURE_WIDTH = 7, PERCENT = 100 };

typedef struct {
  const char *measure, *title;
  double unit;
} column;

static column column_for(const char *measure) {
  static const column own[] = {{MEASURE_WALL, "wall ms", 1e-3},
                               {MEASURE_CPU, "CPU ms", 1e-3},
                               {MEASURE_RSS, "RSS MiB", 1 << 20},
                               {MEASURE_FAULTS, "faults", 1},
                               {MEASURE_FRAME_MEDIAN, "median frame ms", 1e-3},
                               {MEASURE_FRAME_LOW, "1% low ms", 1e-3},
                               {MEASURE_FRAME_WORST, "worst frame ms", 1e-3},
                               {MEASURE_FRAMES, "frames", 1}};
  for (size_t index = 0; index < G_N_ELEMENTS(own); index++) {
    if (g_str_equal(measure, own[index].measure)) return own[index];
  }
  return (column){measure, measure, 1};
}

// Four significant digits, and never an exponent.
static char *figure_text(double value) {
  enum { DIGITS = 4, MAX_DECIMALS = 9 };
  int decimals = value == floor(value) ? 0 : DIGITS - 1 - (int)floor(log10(fabs(value)));
  return g_strdup_printf("%.*f", CLAMP(decimals, 0, MAX_DECIMALS), value);
}

static char *cell_text(const results *all, const contender *who, const column *shown) {
  summary figures;
  if (!results_summarise(all, who, shown->measure, &figures))
    return g_strdup_printf("%s%*s", who->failure ? "failed" : "-", SPREAD_WIDTH + RATIO_WIDTH + 1, "");
  g_autofree char *median = figure_text(figures.median / shown->unit);
  // One sample says nothing of the spread, and 0% would claim that there is none.
  if (contender_samples(who, shown->measure)->len == 1) figures.spread = NAN;
  g_autofree char *spread =
      isnan(figures.spread) ? g_strdup("") : g_strdup_printf("~%.0f%%", figures.spread * PERCENT);
  g_autofree char *ratio = isnan(figures.ratio) ? g_strdup("") : g_strdup_printf("%.2fx", figures.ratio);
  return g_strdup_printf("%s %-*s%*s", median, SPREAD_WIDTH, spread, RATIO_WIDTH, ratio);
}

static glong width_of(const char *text) {
  return g_utf8_validate(text, -1, NULL) ? g_utf8_strlen(text, -1) : (glong)strlen(text);
}

// Appends one cell to each line, all padded to the widest.
static void append_cells(GPtrArray *lines, const GPtrArray *cells, bool to_the_right) {
  glong widest = 0;
  for (guint row = 0; row < cells->len; row++) widest = MAX(widest, width_of(cells->pdata[row]));
  for (guint row = 0; row < cells->len; row++) {
    char *before = lines->pdata[row];
    const char *cell = cells->pdata[row];
    int gap = (int)(widest - width_of(cell));
    lines->pdata[row] = to_the_right ? g_strdup_printf("%s   %*s%s", before, gap, "", cell)
                                     : g_strdup_printf("%s%*s", cell, gap, "");
    g_free(before);
  }
}

static void print_block(const results *all, guint first, guint end) {
  const GPtrArray *who = all->contenders;
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_set_size(lines, (int)who->len + 1);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_ptr_array_add(names, "");
  for (guint row = 0; row < who->len; row++) g_ptr_array_add(names, ((contender *)who->pdata[row])->name);
  append_cells(lines, names, false);
  for (guint index = first; index < end; index++) {
    column shown = column_for(all->measures->pdata[index]);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    int past_figure = SPREAD_WIDTH + RATIO_WIDTH + 1;
    int overhang = CLAMP((int)width_of(shown.title) - FIGURE_WIDTH, 0, past_figure);
    g_ptr_array_add(cells, g_strdup_printf("%s%*s", shown.title, past_figure - overhang, ""));
    for (guint row = 0; row < who->len; row++)
      g_ptr_array_add(cells, cell_text(all, who->pdata[row], &shown));
    append_cells(lines, cells, true);
  }
  for (guint row = 0; row < lines->len; row++) puts(g_strchomp(lines->pdata[row]));
  puts("");
}

void results_print_table(const results *all) {
  const contender *baseline = results_baseline(all);
  if (!baseline) return;
  for (guint first = 0; first < all->measures->len; first += MEASURES_ABREAST)
    print_block(all, first, MIN(first + MEASURES_ABREAST, all->measures->len));
  printf("Each cell: the median of %d round%s, ~ the interquartile range, and the ratio to %s.\n",
         all->rounds, all->rounds == 1 ? "" : "s", baseline->name);
}
