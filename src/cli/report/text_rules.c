#include "cli/report/text_rules.h"

#include "cli/report/error_kinds.h"
#include "cli/report/words.h"

static void put_rule(page *sheet, GHashTable *written, const char *type, uint64_t stack,
                     guint system_module) {
  const findings *found = sheet->found;
  g_autoptr(GArray) calls = blame_calls(found->from, found->names, found->owners, stack, false);
  if (!calls->len) return;
  g_autofree char *pattern =
      system_module ? g_strconcat(file_name_of(module_at(found->from, system_module)->path.bytes), "$", NULL)
                    : suppressions_pattern_for(found->from,
                                               &g_array_index(calls, call, blame_lead(calls, found->owners)));
  char *line = g_strconcat(type, ":", pattern, NULL);
  if (g_hash_table_add(written, line)) put_line(sheet, PLAIN, "%s", line);
}

void put_suppressions(page *sheet) {
  const findings *found = sheet->found;
  g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  put_line(sheet, FAINT, "# Give these lines to --suppressions to leave out what this report found.");
  for (guint index = 0; index < found->errors->len; index++) {
    const capture_error *error = error_at(found->from, g_array_index(found->errors, guint, index));
    const char *kind = error_kind_name(error->kind);
    put_rule(sheet, written, error_kind_find(kind) ? kind : "error",
             error_has_culprit(error) ? error->stack : error->allocated_stack, 0);
  }
  for (guint index = 0; index < found->leaks->len; index++) {
    const leak *each = &g_array_index(found->leaks, leak, index);
    // A rule for libc would match every stack.
    bool by_module = found->owners[each->system_module] == OWNER_DRIVER;
    put_rule(sheet, written, "leak", site_at(found->from, each->whole.site)->stack,
             by_module ? each->system_module : 0);
  }
}
