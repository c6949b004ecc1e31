// The report as one page. It carries the JSON report, cut to what a browser opens at once, and a script to
// show it.

#include <string.h>

#include "cli/frames/play.h"
#include "cli/report/html_assets.h"
#include "cli/report/json_report.h"
#include "cli/report/remainder.h"
#include "cli/report/text_summary.h"
#include "cli/report/words.h"

enum { MAX_LISTED_SITES = 20000, MAX_LISTED_HELD = 50 };

typedef struct {
  GArray *listed, *rest;  // of share
} split_shares;

static void clear_split(split_shares *unwanted) {
  g_array_unref(unwanted->listed);
  g_array_unref(unwanted->rest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(split_shares, clear_split)

// Lists the largest, and any site that is in `wanted`, which may be NULL.
static split_shares split(const GArray *shares, GHashTable *wanted) {
  split_shares parts = {g_array_new(FALSE, FALSE, sizeof(share)), g_array_new(FALSE, FALSE, sizeof(share))};
  for (guint index = 0; index < shares->len; index++) {
    const share *each = &g_array_index(shares, share, index);
    bool is_listed =
        index < MAX_LISTED_SITES || (wanted && g_hash_table_contains(wanted, GUINT_TO_POINTER(each->site)));
    g_array_append_vals(is_listed ? parts.listed : parts.rest, each, 1);
  }
  return parts;
}

// Gives the largest leaks, and adds their heads to `wanted`: a head may be small however much hangs from it.
static GArray *largest_leaks(const findings *found, GHashTable *wanted) {
  GArray *leaks = g_array_new(FALSE, FALSE, sizeof(leak));
  for (guint index = 0; index < MIN(found->leaks->len, MAX_LISTED_SITES); index++) {
    leak each = g_array_index(found->leaks, leak, index);
    each.held_count = MIN(each.held_count, MAX_LISTED_HELD);
    g_array_append_val(leaks, each);
    g_hash_table_add(wanted, GUINT_TO_POINTER(each.whole.site));
  }
  return leaks;
}

static json_object *new_remainder(const findings *found, const GArray *rest, stack_numbers *numbers) {
  g_autoptr(GArray) groups = remainder_groups(found, rest);
  json_object *array = json_object_new_array();
  for (guint index = 0; index < groups->len; index++) {
    const remainder_group *group = &g_array_index(groups, remainder_group, index);
    json_object *object = new_amount(group->size);
    set_number(object, "sites", group->site_count);
    set_number(object, "stack", stack_number(numbers, group->stack));
    set_number(object, "depth", group->depth);
    json_object_array_add(array, object);
  }
  return array;
}

static json_object *new_wording(const findings *found, bool full) {
  g_autofree char *ending = ending_in_words(found->from->process);
  g_auto(GStrv) notes = notes_in_words(found, full);
  json_object *object = json_object_new_object();
  set(object, "program", text_or_null(program_name(found->from)));
  set(object, "ending", text_or_null(ending));
  set(object, "notes", new_texts(notes));
  return object;
}

static void write_timeline(FILE *out, const play_findings *play) {
  fputs("\"timeline\":[", out);
  for (guint index = 0; play && index < play->timeline->len; index++)
    write_value(out, index ? ",\n" : "\n", new_period(&g_array_index(play->timeline, capture_period, index)));
  fputs("],\n", out);
}

// html/data.js describes what this writes.
static void write_data(FILE *out, const findings *found, option_values options) {
  g_autoptr(stack_numbers) numbers = stack_numbers_new(found);
  g_autoptr(GHashTable) heads = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) leaks = largest_leaks(found, heads);
  g_auto(split_shares) lost = split(found->lost, heads);
  g_auto(split_shares) kept = split(found->kept, NULL);
  g_auto(split_shares) growing = split(found->growing, NULL);
  findings shown = *found;
  shown.leaks = leaks;
  shown.lost = lost.listed;
  shown.kept = kept.listed;
  shown.growing = growing.listed;
  options.reachable = true;
  fputs("{\"report\":", out);
  write_json_report(out, &shown, &options, numbers);
  fprintf(out, ",\"leak_count\":%u", found->leaks->len);
  write_value(out, ",\n\"unlisted\":{\"lost\":", new_remainder(found, lost.rest, numbers));
  write_value(out, ",\n\"kept\":", new_remainder(found, kept.rest, numbers));
  write_value(out, ",\n\"growing\":", new_remainder(found, growing.rest, numbers));
  fputs("},\n", out);
  write_timeline(out, found->play);
  stack_numbers_write(numbers, out);
  // Last, as only naming the stacks shows which names are missing.
  write_value(out, ",\n\"wording\":", new_wording(found, options.full));
  fputc('}', out);
}

// JSON has "<" only in its strings, and with none left, no text can end the element that holds it.
static ssize_t write_without_tags(void *out, const char *bytes, size_t length) {
  const char *end = bytes + length;
  for (const char *tag = NULL; (tag = memchr(bytes, '<', (size_t)(end - bytes))); bytes = tag + 1) {
    fwrite(bytes, 1, (size_t)(tag - bytes), out);
    fputs("\\u003c", out);
  }
  fwrite(bytes, 1, (size_t)(end - bytes), out);
  return (ssize_t)length;
}

// Writes the page from `at` up to `mark`, and gives what follows that.
static const char *write_until(FILE *out, const char *at, const char *mark) {
  const char *found = strstr(at, mark);
  fwrite(at, 1, (size_t)(found - at), out);
  return found + strlen(mark);
}

void render_html(FILE *out, const findings *found, const option_values *options) {
  const char *at = write_until(out, html_page, "<!--style-->");
  fputs(html_style, out);
  at = write_until(out, at, "<!--data-->");
  FILE *data = fopencookie(out, "w", (cookie_io_functions_t){.write = write_without_tags});
  write_data(data, found, *options);
  fclose(data);
  at = write_until(out, at, "<!--script-->");
  fputs(html_script, out);
  fputs(at, out);
}
