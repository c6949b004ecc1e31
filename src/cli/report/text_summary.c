#include "cli/report/text_summary.h"

#include <string.h>

#include "cli/report/text_error.h"
#include "cli/report/text_play.h"
#include "cli/report/text_stack.h"
#include "cli/report/words.h"

// With the totals and hints, these fit 24 lines.
enum { MAX_RANKED = 7, MAX_RANKED_ERRORS = 3, MAX_MODULES = 4, MAX_RULES = 3, MAX_COMMAND_LETTERS = 60 };
enum { MAX_RANKED_BESIDE_FRAMES = 2 };

static void put_ending(page *sheet, const capture_process *process) {
  const char *signal_name = process->status < NSIG ? sigabbrev_np((int)process->status) : NULL;
  if (process->ending == CAPTURE_EXITED) {
    put(sheet, PLAIN, "exited with status %" PRIu64, process->status);
  } else if (process->ending == CAPTURE_SNAPSHOT) {
    put(sheet, PLAIN, "was still running");
  } else if (process->ending == CAPTURE_EXECUTED) {
    put(sheet, PLAIN, "became another program");
  } else {
    put(sheet, PLAIN, process->ending == CAPTURE_CRASHED ? "crashed" : "was ended");
    if (signal_name) put(sheet, PLAIN, " by SIG%s", signal_name);
  }
  put(sheet, PLAIN, " after %s", time_in_words(process->elapsed_ns).text);
}

char *ending_in_words(const capture_process *process) {
  page sheet = {.text = g_string_new(NULL)};
  put_ending(&sheet, process);
  return g_string_free(sheet.text, FALSE);
}

static void put_process(page *sheet) {
  const capture_process *process = sheet->found->from->process;
  put(sheet, STRONG, "poolhall: %.*s", MAX_COMMAND_LETTERS, program_name(sheet->found->from));
  put(sheet, PLAIN, " (pid %" PRIu64, process->pid);
  if (process->forked) put(sheet, PLAIN, ", forked from %" PRIu64, process->parent_pid);
  put(sheet, PLAIN, ") ");
  put_ending(sheet, process);
  end_line(sheet);
}

static void start_rank(page *sheet, guint rank, amount size, int bytes_column) {
  g_autofree char *number = rank ? g_strdup_printf("#%u", rank) : g_strdup("");
  put(sheet, PLAIN, "    %-3s %*s  ", number, bytes_column, bytes_in_words(size.bytes).text);
}

// The widest size among the first few of a list of shares, or of leaks.
static int bytes_column_of(GArray *list) {
  size_t widest = 0;
  for (guint index = 0; index < MIN(list->len, 10 * MAX_RANKED); index++) {
    const share *each = (const void *)(list->data + (size_t)index * g_array_get_element_size(list));
    widest = MAX(widest, strlen(bytes_in_words(each->size.bytes).text));
  }
  return (int)widest;
}

static void put_rest(page *sheet, amount rest, guint count, const char *noun, int column) {
  if (!count) return;
  start_rank(sheet, 0, rest, column);
  put_line(sheet, PLAIN, "in %s", count_in_words(count, noun).text);
}

static void put_system_leaks(page *sheet, int column) {
  const findings *found = sheet->found;
  // Here a share's `site` is a module.
  g_autoptr(GArray) modules =
      g_array_set_size(g_array_new(FALSE, TRUE, sizeof(share)), found->from->module_table->len);
  for (guint index = 0; index < found->leaks->len; index++) {
    const leak *each = &g_array_index(found->leaks, leak, index);
    if (is_listed(sheet, each)) continue;
    share *sum = &g_array_index(modules, share, each->system_module);
    sum->site = each->system_module;
    amount_add(&sum->size, each->whole.size);
  }
  shares_sort(modules);
  amount rest = {0};
  guint rest_count = 0;
  for (guint index = 0; index < modules->len; index++) {
    const share *each = &g_array_index(modules, share, index);
    if (!each->site) continue;
    if (index >= MAX_MODULES) {
      amount_add(&rest, each->size);
      rest_count++;
      continue;
    }
    start_rank(sheet, 0, each->size, column);
    put(sheet, PLAIN, "inside %s", file_name_of(module_at(found->from, each->site)->path.bytes));
    put_line(sheet, FAINT, ", a %s%s",
             found->owners[each->site] == OWNER_DRIVER ? "driver" : "system library",
             index ? "" : " (--full shows the stacks)");
  }
  put_rest(sheet, rest, rest_count, "more system module", column);
}

static void put_ranked_site(page *sheet, guint rank, const share *each, int column) {
  start_rank(sheet, rank, each->size, column);
  put_lead_and_caller(sheet, site_at(sheet->found->from, each->site)->stack);
  end_line(sheet);
}

static void put_lost(page *sheet) {
  const findings *found = sheet->found;
  put_label(sheet, "lost");
  if (!found->from->process->scanned) {
    put_line(sheet, PLAIN, "unknown, as the heap was not scanned");
    return;
  }
  if (!found->leaks->len) {
    put_line(sheet, GOOD, "nothing");
    return;
  }
  put(sheet, BAD, "%s", amount_in_words(found->lost_total).text);
  put_line(sheet, PLAIN, ", in %s", count_in_words(found->leaks->len, "leak").text);
  int column = bytes_column_of(found->leaks);
  guint limit = MIN(sheet->top, found->errors->len ? MAX_RANKED - MAX_RANKED_ERRORS : MAX_RANKED);
  if (found->play) limit = MIN(limit, MAX_RANKED_BESIDE_FRAMES);
  guint rank = 0;
  amount rest = {0};
  for (guint index = 0; index < found->leaks->len; index++) {
    const leak *each = &g_array_index(found->leaks, leak, index);
    if (!is_listed(sheet, each)) continue;
    if (++rank <= limit) put_ranked_site(sheet, rank, &each->whole, column);
    if (rank > limit) amount_add(&rest, each->whole.size);
  }
  put_rest(sheet, rest, rank - MIN(rank, limit), "more leak", column);
  put_system_leaks(sheet, column);
}

static void put_ranked_shares(page *sheet, GArray *shares) {
  int column = bytes_column_of(shares);
  guint limit = MIN(MIN(sheet->top, MAX_RANKED), shares->len);
  amount rest = {0};
  for (guint index = 0; index < shares->len; index++) {
    const share *each = &g_array_index(shares, share, index);
    if (index < limit) put_ranked_site(sheet, index + 1, each, column);
    if (index >= limit) amount_add(&rest, each->size);
  }
  put_rest(sheet, rest, shares->len - limit, "more site", column);
}

static void put_errors(page *sheet) {
  const findings *found = sheet->found;
  if (!found->from->process->checked && !found->errors->len) return;
  put_label(sheet, "errors");
  if (!found->errors->len) {
    put_line(sheet, GOOD, "none");
    return;
  }
  put(sheet, BAD, "%s", number_in_words(found->error_total).text);
  put_line(sheet, PLAIN, ", in %s", count_in_words(found->errors->len, "place").text);
  for (guint index = 0; index < MIN(found->errors->len, MAX_RANKED_ERRORS); index++) {
    put(sheet, PLAIN, "    E%-2u ", index + 1);
    put_error_headline(sheet, error_at(found->from, g_array_index(found->errors, guint, index)));
    end_line(sheet);
  }
}

static void put_suppressed(page *sheet) {
  const findings *found = sheet->found;
  if (!found->rules->len) return;
  put_label(sheet, "suppressed");
  put(sheet, PLAIN, "%s",
      found->suppressed_total.blocks ? amount_in_words(found->suppressed_total).text : "no leaks");
  if (found->suppressed_errors)
    put(sheet, PLAIN, " and %s", count_in_words(found->suppressed_errors, "error").text);
  guint used = 0;
  for (guint index = 0; index < found->rules->len; index++) {
    if (!found->rule_uses[index].lost.blocks && !found->rule_uses[index].errors) continue;
    if (++used <= MAX_RULES || sheet->full)
      put(sheet, FAINT, "%s%s", used == 1 ? ", by " : ", ", g_array_index(found->rules, rule, index).text);
  }
  if (used > MAX_RULES && !sheet->full)
    put(sheet, FAINT, " and %s", count_in_words(used - MAX_RULES, "more rule").text);
  end_line(sheet);
}

static void put_heap(page *sheet) {
  const capture_process *process = sheet->found->from->process;
  put_label(sheet, process->scanned ? "reachable" : "live");
  put_line(sheet, PLAIN, "%s", amount_in_words(sheet->found->kept_total).text);
  if (!process->scanned) put_ranked_shares(sheet, sheet->found->kept);
  if (!process->allocations) return;
  put_label(sheet, "allocated");
  put(sheet, PLAIN, "%s", count_in_words(process->allocations, "block").text);
  if (process->peak_bytes)
    put(sheet, PLAIN, ", at most %s at once", bytes_in_words(process->peak_bytes).text);
  end_line(sheet);
}

static void put_growth(page *sheet) {
  const findings *found = sheet->found;
  const capture_process *before = found->earlier->process;
  const capture_process *after = found->from->process;
  put_label(sheet, "before");
  put_line(sheet, PLAIN, "%s, %s into the run%s", amount_in_words(found->live_before).text,
           time_in_words(before->elapsed_ns).text, before->pid == after->pid ? "" : " of another process");
  put_label(sheet, "after");
  put_line(sheet, PLAIN, "%s", amount_in_words(found->live_after).text);
  amount grown = {0};
  for (guint index = 0; index < found->growing->len; index++)
    amount_add(&grown, g_array_index(found->growing, share, index).size);
  put_label(sheet, "grew");
  if (found->growing->len) {
    put(sheet, BAD, "%s", bytes_in_words(grown.bytes).text);
    put_line(sheet, PLAIN, " at %s", count_in_words(found->growing->len, "site").text);
  } else {
    put_line(sheet, GOOD, "nothing");
  }
  put_ranked_shares(sheet, found->growing);
  put_label(sheet, "shrank");
  put_line(sheet, PLAIN, "%s",
           bytes_in_words(found->live_before.bytes + grown.bytes - found->live_after.bytes).text);
}

char **notes_in_words(const findings *found, bool full) {
  g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
  if (capture_is_blank(found->from))
    g_strv_builder_add(
        notes, "no allocation reached poolhall; if the program has its own malloc, nothing was checked");
  for (guint index = 1; index < found->from->note_table->len; index++)
    g_strv_builder_add(notes, note_at(found->from, index)->text.bytes);
  for (guint index = 1, shown = 0; index < found->from->module_table->len && (shown < 2 || full); index++) {
    const char *excuse = symbols_excuse(found->names, index);
    if (!excuse || found->owners[index] != OWNER_GAME) continue;
    g_autofree char *note =
        g_strdup_printf("%s %s", file_name_of(module_at(found->from, index)->path.bytes), excuse);
    g_strv_builder_add(notes, note);
    shown++;
  }
  return g_strv_builder_end(notes);
}

static void put_notes(page *sheet) {
  g_auto(GStrv) notes = notes_in_words(sheet->found, sheet->full);
  for (char **note = notes; *note; note++) {
    put_label(sheet, "note");
    put_line(sheet, PLAIN, "%s", *note);
  }
}

void put_summary(page *sheet) {
  put_process(sheet);
  if (sheet->found->earlier) {
    put_growth(sheet);
  } else {
    if (sheet->found->play) put_play_summary(sheet);
    put_errors(sheet);
    put_lost(sheet);
    put_suppressed(sheet);
    put_heap(sheet);
  }
  put_notes(sheet);
}
