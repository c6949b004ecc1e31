#include "cli/report/page.h"

#include "cli/report/words.h"

page page_for(FILE *out, const findings *found, const option_values *options) {
  const char *no_colour = g_getenv("NO_COLOR");
  g_autofree char *current = g_get_current_dir();
  return (page){.text = g_string_new(NULL),
                .found = found,
                .colour = is_capable_terminal(fileno(out)) && !(no_colour && *no_colour),
                .full = options->full,
                .top = options->full ? G_MAXUINT : options->top,
                .folder = g_strconcat(current, "/", NULL)};
}

void page_clear(page *unwanted) {
  g_string_free(unwanted->text, TRUE);
  g_free((char *)unwanted->folder);
}

void put(page *sheet, style look, const char *format, ...) {
  static const char *const codes[] = {
      [STRONG] = "1", [FAINT] = "2", [BAD] = "1;31", [GOOD] = "1;32", [LEAD] = "1;33", [PLACE] = "36"};
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  bool styled = sheet->colour && look != PLAIN;
  if (styled) g_string_append_printf(sheet->text, "\033[%sm", codes[look]);
  append_printable(sheet->text, text);
  if (styled) g_string_append(sheet->text, "\033[0m");
}

void end_line(page *sheet) {
  g_string_append_c(sheet->text, '\n');
}

void put_thread(page *sheet, uint64_t thread) {
  const capture *from = sheet->found->from;
  const capture_thread *which = thread_at(from, thread);
  if (!thread) return;
  if (which->system_id == from->process->pid) {
    put(sheet, PLAIN, " on the main thread");
  } else {
    put(sheet, PLAIN, " on thread %" PRIu64, which->system_id ? which->system_id : which->id);
    if (which->name.length) put(sheet, PLAIN, " \"%s\"", which->name.bytes);
  }
}

const char *tag_kind_name(const capture_tag *tag) {
  static const char *const names[] = {[CAPTURE_TAG_SUBSYSTEM] = "tag",
                                      [CAPTURE_TAG_POOL] = "pool",
                                      [CAPTURE_TAG_ARENA] = "arena",
                                      [CAPTURE_TAG_FRAME] = "frame allocator",
                                      [CAPTURE_TAG_RING] = "ring"};
  return names[tag->kind < G_N_ELEMENTS(names) ? tag->kind : CAPTURE_TAG_SUBSYSTEM];
}

void put_tag(page *sheet, uint64_t tag) {
  const capture_tag *which = tag_at(sheet->found->from, tag);
  if (tag) put(sheet, PLAIN, " in %s \"%s\"", tag_kind_name(which), which->name.bytes);
}

void put_label(page *sheet, const char *label) {
  put(sheet, PLAIN, "  %-12s", label);
}

void put_omitted(page *sheet, guint count, const char *noun) {
  if (count <= sheet->top || !sheet->top) return;
  put_line(sheet, FAINT, "... and %s; --top or --full shows more.",
           count_in_words(count - sheet->top, noun).text);
  end_line(sheet);
}
