// Demangles with the C++ runtime, which always gives the parameters and a template's return type.

#include "cli/report/module_names.h"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static bool is_opening(char letter) {
  return letter == '(' || letter == '<' || letter == '{' || letter == '[';
}

static bool is_closing(char letter) {
  return letter == ')' || letter == '>' || letter == '}' || letter == ']';
}

// Goes back from the last parenthesis to its partner.
static void cut_parameters(char *name) {
  char *at = strrchr(name, ')');
  if (!at) return;
  for (int depth = 0; at > name && (depth += (*at == ')') - (*at == '(')); at--) continue;
  if (at > name) *at = '\0';
}

// It ends at the last space outside brackets. An operator's name may hold both spaces and lone brackets.
static char *after_return_type(char *name) {
  char *start = name;
  int depth = 0;
  for (char *at = name; *at && (depth || !g_str_has_prefix(at, "operator")); at++) {
    depth += is_opening(*at) - is_closing(*at);
    if (*at == ' ' && !depth && !g_str_has_prefix(at, " const::")) start = at + 1;
  }
  return start;
}

char *demangle(const char *symbol, bool with_parameters) {
  // Any other text could be taken for the name of a type.
  g_autofree char *name =
      g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &(int){0}) : NULL;
  if (!name || with_parameters) return g_steal_pointer(&name);
  cut_parameters(name);
  return g_strdup(g_str_has_suffix(name, ">") ? after_return_type(name) : name);
}
