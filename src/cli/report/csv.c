// Tables for spreadsheets, as RFC 4180 has them: one of findings and one of frames.

#include <string.h>

#include "cli/frames/play.h"
#include "cli/report/error_kinds.h"
#include "cli/report/json_values.h"
#include "cli/report/progress.h"
#include "cli/report/render.h"
#include "cli/report/words.h"

typedef struct {
  const char *kind;
  uint64_t stack, tag;
  const amount *size;  // each pointer is NULL for an empty cell
  const uint64_t *errors, *frame;
  const double *bytes_per_second;
} finding_row;

static void append_cell(GString *line, const char *text) {
  g_autoptr(GString) cell = g_string_new(NULL);
  append_printable(cell, text ? text : "");
  // A spreadsheet would run such a cell as a formula, even in quotes.
  char first = cell->str[strspn(cell->str, " ")];
  if (first && strchr("=+-@", first)) g_string_prepend_c(cell, '\'');
  g_string_replace(cell, "\"", "\"\"", 0);
  g_string_append(line, cell->len ? ",\"" : ",");
  g_string_append_len(line, cell->str, (gssize)cell->len);
  if (cell->len) g_string_append_c(line, '"');
}

static void append_number(GString *line, const uint64_t *number) {
  g_string_append_c(line, ',');
  if (number) g_string_append_printf(line, "%" PRId64, (int64_t)*number);
}

static void append_stack(GString *line, const findings *found, uint64_t stack) {
  g_autoptr(GArray) calls = blame_calls(found->from, found->names, found->owners, stack, true);
  g_autoptr(GString) names = g_string_new(NULL);
  guint lead = blame_lead(calls, found->owners);
  if (!calls->len) g_string_append(line, ",,,,");
  for (guint index = 0; index < calls->len; index++) {
    const call *each = &g_array_index(calls, call, index);
    g_autofree char *name = blame_name(found->from, each);
    g_string_append(g_string_append(names, index ? "; " : ""), name);
    if (index != lead) continue;
    append_cell(line, name);
    append_cell(line, each->source.file);
    append_number(line, each->source.line ? &(uint64_t){each->source.line} : NULL);
    append_cell(line, module_at(found->from, each->frame.module)->path.bytes);
  }
  append_cell(line, names->str);
}

static void write_row(FILE *out, const findings *found, finding_row row) {
  g_autoptr(GString) line = g_string_new(row.kind);
  append_number(line, row.size ? &row.size->bytes : NULL);
  append_number(line, row.size ? &row.size->blocks : NULL);
  append_number(line, row.errors);
  append_number(line, row.frame);
  g_string_append_c(line, ',');
  if (row.bytes_per_second) g_string_append_printf(line, "%.0f", *row.bytes_per_second);
  append_cell(line, tag_at(found->from, row.tag)->name.bytes);
  append_stack(line, found, row.stack);
  fprintf(out, "%s\r\n", line->str);
}

static finding_row site_row(const findings *found, const char *kind, uint64_t site, const amount *size) {
  const capture_site *which = site_at(found->from, site);
  return (finding_row){.kind = kind, .stack = which->stack, .tag = which->tag, .size = size};
}

static void write_shares(FILE *out, const findings *found, const char *kind, const GArray *shares) {
  for (guint index = 0; index < shares->len && !ferror(out); index++) {
    progress_show("writing CSV: %u of %u", index, shares->len);
    const share *part = &g_array_index(shares, share, index);
    write_row(out, found, site_row(found, kind, part->site, &part->size));
  }
}

static void write_errors(FILE *out, const findings *found) {
  for (guint index = 0; index < found->errors->len; index++) {
    const capture_error *error = error_at(found->from, g_array_index(found->errors, guint, index));
    write_row(out, found,
              (finding_row){.kind = error_kind_name(error->kind),
                            .stack = error_blamed_stack(error),
                            .tag = error->tag,
                            .size = error->has_block ? &(amount){error->block_bytes, 1} : NULL,
                            .errors = &(uint64_t){error_count(error)}});
  }
}

static void write_hitch(FILE *out, const findings *found, const hitch *worst) {
  for (guint index = 0; index < worst->culprits->len; index++) {
    const capture_frame_site *did = g_array_index(worst->culprits, culprit, index).did;
    amount size = {did->allocated_bytes, did->allocations};
    uint64_t frame = worst->frame->id - 1;
    finding_row row = site_row(found, "hitch", did->site, &size);
    row.frame = &frame;
    write_row(out, found, row);
  }
}

static void write_advice(FILE *out, const findings *found, const char *kind, const GPtrArray *uses) {
  for (guint index = 0; index < uses->len; index++) {
    const capture_site_use *use = uses->pdata[index];
    write_row(out, found,
              site_row(found, kind, use->site, &(amount){use->allocated_bytes, use->allocations}));
  }
}

static void write_play(FILE *out, const findings *found) {
  const play_findings *play = found->play;
  for (guint index = 0; index < play->hitches->len; index++)
    write_hitch(out, found, &g_array_index(play->hitches, hitch, index));
  for (guint index = 0; index < play->growing->len; index++) {
    const growing_site *each = &g_array_index(play->growing, growing_site, index);
    finding_row row = site_row(found, "growing", each->held.site, &each->held.size);
    row.frame = &each->first_frame;
    row.bytes_per_second = &each->bytes_per_second;
    write_row(out, found, row);
  }
  write_advice(out, found, "frame-allocator", play->short_lived);
  write_advice(out, found, "pool", play->single_sized);
}

void render_csv(FILE *out, const findings *found, const option_values *options) {
  fputs("kind,bytes,blocks,errors,frame,bytes_per_second,tag,function,file,line,module,stack\r\n", out);
  if (found->earlier) {
    write_shares(out, found, "growing", found->growing);
    return;
  }
  bool scanned = found->from->process->scanned;
  write_errors(out, found);
  if (found->play) write_play(out, found);
  write_shares(out, found, "lost", found->lost);
  if (options->reachable || !scanned) write_shares(out, found, scanned ? "reachable" : "live", found->kept);
}

// The columns are the keys of a frame in JSON, all of which hold numbers.
static void write_period(FILE *out, const capture_period *period, bool as_titles) {
  json_object *figures = new_period(period);
  const char *separator = "";
  json_object_iter each;
  json_object_object_foreachC(figures, each) {
    fprintf(out, "%s%s", separator, as_titles ? each.key : json_object_get_string(each.val));
    separator = ",";
  }
  fputs("\r\n", out);
  json_object_put(figures);
}

void render_frames_csv(FILE *out, const findings *found, const option_values *options) {
  (void)options;
  write_period(out, period_at(found->from, 0), true);
  for (guint index = 0; found->play && index < found->play->timeline->len; index++)
    write_period(out, &g_array_index(found->play->timeline, capture_period, index), false);
}
