#include "cli/frames/top_screen.h"

#include <string.h>

#include "cli/report/text_play.h"
#include "cli/report/text_stack.h"

enum { LABEL_COLUMNS = 14, SECTIONS = 3, SITES_NAMED = 100 };

static const capture_period *period_from_end(const play_findings *play, guint back) {
  return &g_array_index(play->timeline, capture_period, play->timeline->len - 1 - back);
}

// Slices all last as long, so their height is their allocations.
static uint64_t height_of(const page *sheet, const capture_period *period) {
  return sheet->found->from->play->sliced ? period->allocations / MAX(period->frames, 1) : period->longest_ns;
}

static void put_bars(page *sheet, guint count) {
  static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const capture_play *whole = sheet->found->from->play;
  const play_findings *play = sheet->found->play;
  uint64_t highest = 1;
  for (guint back = 0; back < count; back++)
    highest = MAX(highest, height_of(sheet, period_from_end(play, back)));
  put_label(sheet, "lately");
  for (guint back = count; back--;) {
    uint64_t height = height_of(sheet, period_from_end(play, back));
    size_t bar = (size_t)((double)height / (double)highest * (G_N_ELEMENTS(bars) - 1));
    put(sheet, !whole->sliced && height > whole->budget_ns ? BAD : PLAIN, "%s", bars[bar]);
  }
  put_line(sheet, FAINT, " up to %s",
           whole->sliced ? count_in_words(highest, "allocation").text : frame_time_in_words(highest).text);
}

static void put_last_second(page *sheet, guint available) {
  const play_findings *play = sheet->found->play;
  capture_period sum = {0};
  for (guint back = 0; back < available && sum.duration_ns < NS_PER_SECOND; back++) {
    const capture_period *period = period_from_end(play, back);
    sum.frames += period->frames;
    sum.duration_ns += period->duration_ns;
    sum.allocations += period->allocations;
    sum.allocated_bytes += period->allocated_bytes;
    sum.faults += period->faults;
  }
  double seconds = (double)MAX(sum.duration_ns, 1) / NS_PER_SECOND;
  put_label(sheet, "a second");
  if (!sheet->found->from->play->sliced) put(sheet, STRONG, "%.1f frames, ", (double)sum.frames / seconds);
  put_line(sheet, PLAIN, "%s of %s, %s",
           count_in_words((uint64_t)((double)sum.allocations / seconds), "allocation").text,
           rate_in_words((double)sum.allocated_bytes / seconds).text,
           count_in_words((uint64_t)((double)sum.faults / seconds), "page fault").text);
}

static void put_frames(page *sheet, guint columns) {
  enum { SCALE_COLUMNS = 28 };
  const play_findings *play = sheet->found->play;
  put_frame_times(sheet);
  if (!play->timeline->len) return;
  guint available = play->timeline->len;
  available -= period_is_start_up(sheet->found->from, period_from_end(play, available - 1));
  if (available) {
    put_bars(sheet,
             MIN(available, MAX(columns, LABEL_COLUMNS + SCALE_COLUMNS + 1) - LABEL_COLUMNS - SCALE_COLUMNS));
    put_last_second(sheet, available);
  }
  put_label(sheet, "memory");
  put_line(sheet, PLAIN, "%s live, %s resident", bytes_in_words(period_from_end(play, 0)->live_bytes).text,
           bytes_in_words(period_from_end(play, 0)->resident_bytes).text);
}

// Adds up the sites whose rows would read alike.
static void merge_alike(const page *sheet, GArray *shares) {
  g_autoptr(GHashTable) place_by_row = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  guint kept = 0;
  for (guint index = 0; index < MIN(shares->len, SITES_NAMED); index++) {
    share each = g_array_index(shares, share, index);
    page row = *sheet;
    row.text = g_string_new(NULL);
    put_lead_and_caller(&row, site_at(sheet->found->from, each.site)->stack);
    void *place = GUINT_TO_POINTER(kept);
    if (g_hash_table_lookup_extended(place_by_row, row.text->str, NULL, &place)) {
      amount_add(&g_array_index(shares, share, GPOINTER_TO_UINT(place)).size, each.size);
    } else {
      g_array_index(shares, share, kept) = each;
      g_hash_table_insert(place_by_row, g_strdup(row.text->str), GUINT_TO_POINTER(kept++));
    }
    g_string_free(row.text, TRUE);
  }
  shares_sort(g_array_set_size(shares, kept));
}

// Each share's `bytes` is the figure, which `spell` puts into words.
static void put_section(page *sheet, const char *title, GArray *shares, words (*spell)(uint64_t),
                        guint rows) {
  enum { FIGURE_COLUMNS = 15 };
  shares_sort(shares);
  merge_alike(sheet, shares);
  end_line(sheet);
  put(sheet, STRONG, "%s", title);
  put_line(sheet, PLAIN, "%s", shares->len ? "" : ": nothing");
  for (guint index = 0; index < MIN(shares->len, rows); index++) {
    const share *each = &g_array_index(shares, share, index);
    put(sheet, PLAIN, "%*s  ", FIGURE_COLUMNS, spell(each->size.bytes).text);
    put_lead_and_caller(sheet, site_at(sheet->found->from, each->site)->stack);
    end_line(sheet);
  }
}

static void add_share(GArray *shares, uint64_t figure, uint64_t site) {
  if (figure) g_array_append_vals(shares, &(share){{figure, 0}, (guint)site}, 1);
}

static guint rows_left(const page *sheet, guint rows, guint sections) {
  guint used = 2 * sections;
  for (const char *at = sheet->text->str; (at = strchr(at, '\n')); at++) used++;
  return rows > used ? (rows - used) / sections : 0;
}

static void put_changes(page *sheet, guint rows) {
  const capture *from = sheet->found->from;
  const GArray *growing = sheet->found->play->growing;
  g_autoptr(GArray) rising = g_array_new(FALSE, FALSE, sizeof(share));
  for (guint index = 0; index < growing->len; index++) {
    const growing_site *each = &g_array_index(growing, growing_site, index);
    add_share(rising, (uint64_t)CLAMP(each->bytes_per_second, 1, 0x1p62), each->held.site);
  }
  put_section(sheet, "Growing, a second", rising, bytes_in_words, rows_left(sheet, rows, SECTIONS));
  g_autoptr(GArray) busy = g_array_new(FALSE, FALSE, sizeof(share));
  for (guint index = 1; index < from->site_use_table->len; index++)
    add_share(busy, site_use_at(from, index)->recent_allocations, site_use_at(from, index)->site);
  put_section(sheet, "Allocations, a second", busy, number_in_words, rows_left(sheet, rows, SECTIONS - 1));
}

void put_top_screen(page *sheet, guint rows, guint columns) {
  const capture *from = sheet->found->from;
  put(sheet, STRONG, "%s", file_name_of(capture_program(from)->path.bytes));
  put_line(sheet, PLAIN, " (pid %" PRIu64 "), running for %s", from->process->pid,
           time_in_words(from->process->elapsed_ns).text);
  g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(share));
  amount total = {0};
  for (guint site = 1; site < from->site_table->len; site++) {
    add_share(live, site_at(from, site)->live_bytes, site);
    amount_add(&total, site_live(site_at(from, site)));
  }
  if (from->play) {
    put_frames(sheet, columns);
    put_changes(sheet, rows);
  } else {
    put_label(sheet, "live");
    put_line(sheet, PLAIN, "%s", amount_in_words(total).text);
    put_label(sheet, "note");
    put_line(sheet, PLAIN, "each look pauses this game; under `poolhall frames` none does");
  }
  put_section(sheet, "Live", live, bytes_in_words, rows_left(sheet, rows, 1));
}
