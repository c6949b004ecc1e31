#include "cli/report/names.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "cli/report/module_names.h"

// The brackets of operator<, operator<<= or operator-> enclose nothing.
static size_t operator_length(const char *text) {
  static const char word[] = "operator";
  return g_str_has_prefix(text, word) ? strlen(word) + strspn(text + strlen(word), "<>=-") : 0;
}

static char *without_template_arguments(const char *name) {
  GString *brief = g_string_new(NULL);
  size_t depth = 0;
  while (*name) {
    size_t length = MAX(operator_length(name), 1);
    if (*name == '>' && depth) depth--;
    if (!depth) g_string_append_len(brief, name, (gssize)length);
    if (*name == '<') depth++;
    name += length;
  }
  g_string_replace(brief, "std::__cxx11::", "std::", 0);
  g_string_replace(brief, "std::__1::", "std::", 0);
  g_string_replace(brief, "std::basic_string<>", "std::string", 0);
  g_string_replace(brief, "(anonymous namespace)::", "", 0);
  g_string_replace(brief, "[abi:cxx11]", "", 0);
  return g_string_free(brief, FALSE);
}

// A symbol's version, and the marks on the copies and parts that a compiler makes of a function.
static void cut_suffixes(char *symbol) {
  static const char *const marks[] = {"@",           ".cold",      ".part.", ".isra.",
                                      ".constprop.", ".lto_priv.", ".llvm."};
  for (size_t index = 0; index < G_N_ELEMENTS(marks); index++) {
    char *mark = strstr(symbol, marks[index]);
    if (mark && mark != symbol) *mark = '\0';
  }
}

void names_set(source_frame *frame, const char *symbol) {
  g_autofree char *bare = g_strdup(symbol);
  cut_suffixes(bare);
  g_autofree char *full = demangle(bare, true);
  g_autofree char *no_parameters = full ? demangle(bare, false) : NULL;
  g_autofree char *brief = without_template_arguments(no_parameters ? no_parameters : bare);
  frame->function = g_intern_string(full ? full : bare);
  frame->brief = g_intern_string(brief);
}
