// Folded stacks, which flame-graph tools read: "outermost;...;innermost BYTES" for each site.

#include "cli/report/progress.h"
#include "cli/report/render.h"
#include "cli/report/words.h"

static void append_call(GString *line, const capture *from, const call *each) {
  size_t start = line->len;
  g_autofree char *name = blame_name(from, each);
  append_printable(line, name);
  g_strdelimit(line->str + start, ";", ':');
}

static void write_shares(FILE *out, const findings *found, const GArray *shares, const char *root) {
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint index = 0; index < shares->len && !ferror(out); index++) {
    progress_show("writing stacks: %u of %u", index, shares->len);
    const share *part = &g_array_index(shares, share, index);
    uint64_t stack = site_at(found->from, part->site)->stack;
    g_autoptr(GArray) calls = blame_calls(found->from, found->names, found->owners, stack, true);
    g_string_assign(line, root);
    if (stack_at(found->from, stack)->record.cut || !calls->len) g_string_append(line, "[cut];");
    for (guint left = calls->len; left; left--) {
      append_call(line, found->from, &g_array_index(calls, call, left - 1));
      g_string_append_c(line, ';');
    }
    fprintf(out, "%s %" PRIu64 "\n", g_string_truncate(line, line->len - 1)->str, part->size.bytes);
  }
}

void render_folded(FILE *out, const findings *found, const option_values *options) {
  if (found->earlier) {
    write_shares(out, found, found->growing, "");
  } else if (!found->from->process->scanned) {
    write_shares(out, found, found->kept, "");
  } else {
    write_shares(out, found, found->lost, options->reachable ? "[lost];" : "");
    if (options->reachable) write_shares(out, found, found->kept, "[reachable];");
  }
}
