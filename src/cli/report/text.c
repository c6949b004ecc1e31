// The report for people: an entry for each finding, largest first, and then the summary.

#include "cli/report/progress.h"
#include "cli/report/render.h"
#include "cli/report/text_error.h"
#include "cli/report/text_play.h"
#include "cli/report/text_rules.h"
#include "cli/report/text_stack.h"
#include "cli/report/text_summary.h"
#include "cli/report/words.h"

enum { MAX_HELD_ROWS = 5 };

// Continues the line with when and where a site's blocks were allocated, then writes its stack.
static void put_origin(page *sheet, const capture_site *site) {
  words first = time_in_words(site->first_ns);
  words last = time_in_words(site->last_ns);
  if (site->last_ns > site->first_ns && !g_str_equal(first.text, last.text)) {
    put(sheet, PLAIN, " from %s to %s into the run", first.text, last.text);
  } else if (site->first_ns) {
    put(sheet, PLAIN, " %s into the run", first.text);
  }
  if (site->many_threads) put(sheet, PLAIN, " on several threads");
  if (!site->many_threads) put_thread(sheet, site->thread);
  put_tag(sheet, site->tag);
  put_line(sheet, PLAIN, ":");
  put_stack(sheet, site->stack);
}

static void put_held(page *sheet, const leak *holder) {
  const findings *found = sheet->found;
  amount rest = {holder->whole.size.bytes - holder->direct.bytes,
                 holder->whole.size.blocks - holder->direct.blocks};
  put_line(sheet, PLAIN, "    Lost with %s:", holder->direct.blocks == 1 ? "it" : "them");
  for (guint index = 0; index < holder->held_count; index++) {
    if (!sheet->full && index == MAX_HELD_ROWS && index + 1 < holder->held_count) {
      put_line(sheet, PLAIN, "      %s from %s", amount_in_words(rest).text,
               count_in_words(holder->held_count - index, "more site").text);
      return;
    }
    const share *part = &g_array_index(found->held, share, holder->first_held + index);
    uint64_t stack = site_at(found->from, part->site)->stack;
    rest = (amount){rest.bytes - part->size.bytes, rest.blocks - part->size.blocks};
    put(sheet, PLAIN, "      %s from ", amount_in_words(part->size).text);
    if (part->site == holder->whole.site) {
      put_line(sheet, PLAIN, "the same stack, as in a list, tree or cycle");
      continue;
    }
    put_lead_and_callee(sheet, stack);
    end_line(sheet);
    if (sheet->full) put_stack(sheet, stack);
  }
}

static void put_leak(page *sheet, guint rank, const leak *each) {
  const capture_site *site = site_at(sheet->found->from, each->whole.site);
  put(sheet, STRONG, "#%-2u ", rank);
  put(sheet, BAD, "%s lost", amount_in_words(each->whole.size).text);
  put(sheet, PLAIN, " from ");
  put_lead(sheet, site->stack);
  end_line(sheet);
  if (each->held_count) {
    put(sheet, PLAIN, "    At its head, %s, allocated", amount_in_words(each->direct).text);
  } else {
    put(sheet, PLAIN, "    Allocated");
  }
  put_origin(sheet, site);
  if (each->held_count) put_held(sheet, each);
  end_line(sheet);
}

static void put_leaks(page *sheet) {
  const GArray *leaks = sheet->found->leaks;
  guint rank = 0;
  for (guint index = 0; index < leaks->len; index++) {
    const leak *each = &g_array_index(leaks, leak, index);
    if (is_listed(sheet, each) && ++rank <= sheet->top) put_leak(sheet, rank, each);
  }
  put_omitted(sheet, rank, "smaller leak");
}

static void put_errors(page *sheet) {
  const GArray *errors = sheet->found->errors;
  for (guint index = 0; index < MIN(errors->len, sheet->top); index++) {
    put(sheet, STRONG, "E%-2u ", index + 1);
    put_error(sheet, error_at(sheet->found->from, g_array_index(errors, guint, index)));
    end_line(sheet);
  }
  put_omitted(sheet, errors->len, "later error");
}

static void put_kept(page *sheet) {
  const findings *found = sheet->found;
  bool scanned = found->from->process->scanned;
  for (guint index = 0; index < MIN(found->kept->len, sheet->top); index++) {
    const share *each = &g_array_index(found->kept, share, index);
    capture_site site = *site_at(found->from, each->site);
    // Where some are lost, the times are those of the lost blocks.
    if (each->size.blocks != site.live_blocks) site = (capture_site){.stack = site.stack, .tag = site.tag};
    put(sheet, STRONG, "%c%-2u %s %s", scanned ? 'R' : '#', index + 1, amount_in_words(each->size).text,
        scanned ? "reachable" : "live");
    put(sheet, PLAIN, " from ");
    put_lead(sheet, site.stack);
    end_line(sheet);
    put(sheet, PLAIN, "    Allocated");
    put_origin(sheet, &site);
    end_line(sheet);
  }
  put_omitted(sheet, found->kept->len, "smaller site");
}

static void put_growing(page *sheet) {
  const findings *found = sheet->found;
  const capture_process *before = found->earlier->process;
  const capture_process *after = found->from->process;
  bool same_run = before->pid == after->pid && before->elapsed_ns < after->elapsed_ns;
  for (guint index = 0; index < MIN(found->growing->len, sheet->top); index++) {
    const share *each = &g_array_index(found->growing, share, index);
    const capture_site *site = site_at(found->from, each->site);
    put(sheet, STRONG, "#%-2u ", index + 1);
    put(sheet, BAD, "%s more", bytes_in_words(each->size.bytes).text);
    put(sheet, PLAIN, " from ");
    put_lead(sheet, site->stack);
    end_line(sheet);
    bool fewer = (int64_t)each->size.blocks < 0;
    put(sheet, PLAIN, "    Now %s (%s %s)", amount_in_words(site_live(site)).text,
        number_in_words(fewer ? -each->size.blocks : each->size.blocks).text, fewer ? "fewer" : "more");
    if (same_run) {
      double rate =
          (double)each->size.bytes * NS_PER_SECOND / (double)(after->elapsed_ns - before->elapsed_ns);
      put(sheet, PLAIN, ", growing by %s a second", bytes_in_words((uint64_t)MIN(rate, 0x1p62)).text);
    }
    put_tag(sheet, site->tag);
    put_line(sheet, PLAIN, ":");
    put_stack(sheet, site->stack);
    end_line(sheet);
  }
  put_omitted(sheet, found->growing->len, "smaller site");
}

void render_text(FILE *out, const findings *found, const option_values *options) {
  g_auto(page) sheet = page_for(out, found, options);
  if (found->earlier) {
    put_growing(&sheet);
  } else {
    put_errors(&sheet);
    put_leaks(&sheet);
    if (options->reachable || !found->from->process->scanned) put_kept(&sheet);
    if (found->play) put_play(&sheet);
  }
  put_summary(&sheet);
  if (options->gen_suppressions && findings_are_bad(found)) {
    end_line(&sheet);
    put_suppressions(&sheet);
  }
  progress_end();
  // In one piece, so that the reports of two processes do not mingle.
  fwrite(sheet.text->str, 1, sheet.text->len, out);
}
