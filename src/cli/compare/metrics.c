// Picks the `poolhall-metric NAME VALUE` lines out of a command's output.

#include "cli/compare/metrics.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

// `words` is what follows the line's first word. Gives false if it is not a name and a number.
static bool collect(char *words, results *all, contender *who) {
  char *rest = NULL;
  const char *name = strtok_r(words, BLANKS, &rest);
  const char *number = strtok_r(NULL, BLANKS, &rest);
  if (!number || strtok_r(NULL, BLANKS, &rest) || !g_utf8_validate(name, -1, NULL)) return false;
  char *end = NULL;
  double value = g_ascii_strtod(number, &end);
  if (*end || !isfinite(value)) return false;
  name = g_intern_string(name);
  guint place = all->measures->len;
  if (!g_ptr_array_find(all->measures, name, &place)) g_ptr_array_add(all->measures, (char *)name);
  if (place < OWN_MEASURE_COUNT) return false;
  contender_add_sample(who, name, value);
  return true;
}

char *metrics_collect(FILE *output, results *all, contender *who) {
  static const char mark[] = "poolhall-metric";
  const size_t mark_length = sizeof mark - 1;
  g_autofree char *line = NULL;
  size_t room = 0;
  while (getline(&line, &room, output) >= 0) {
    if (!g_str_has_prefix(g_strchug(line), mark) || !g_ascii_isspace(line[mark_length])) continue;
    g_autofree char *words = g_strdup(line + mark_length);
    if (!collect(words, all, who))
      return g_strdup_printf("it printed \"%s\": expected a name of its own and one number",
                             g_strchomp(line));
  }
  return NULL;
}
