// Checks and sets the POOLHALL_ variables that the launched program will see.

#include "cli/variables.h"

#include <string.h>

#include "cli/message.h"
#include "options/options.h"

char *variable_name(const char *option_name) {
  g_autofree char *upper = g_ascii_strup(option_name, -1);
  return g_strconcat(OPTION_PREFIX, g_strdelimit(upper, "-", '_'), NULL);
}

static char *complaint_about(const char *variable, const char *expected) {
  if (expected) return g_strdup_printf("%s is wrong: expected %s", variable, expected);
  g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
  g_auto(GStrv) known = g_new0(char *, OPTION_COUNT + 1);
  for (size_t index = 0; index < OPTION_COUNT; index++) known[index] = variable_name(option_at(index).name);
  return g_strdup_printf("%s is not an option%s", name, did_you_mean(name, known, ""));
}

static void drop(const char *variable, const char *expected) {
  g_autofree char *complaint = complaint_about(variable, expected);
  say("%s (ignored)", complaint);
  g_autofree char *name = g_strndup(variable, strcspn(variable, "="));
  g_unsetenv(name);
}

static void refuse(const char *variable, const char *expected) {
  fail_usage("%s", complaint_about(variable, expected));
}

void variables_refuse_wrong(char *const *settings) {
  option_values unused = OPTION_DEFAULTS;
  options_from_environment(settings, &unused, refuse);
}

void variables_drop_wrong(void) {
  g_auto(GStrv) environment = g_get_environ();  // a copy, as unsetting moves the entries
  option_values unused = OPTION_DEFAULTS;
  // A file of settings with CRLF line ends leaves a CR on each value, which no path means.
  for (char **variable = environment; *variable; variable++) {
    if (!g_str_has_prefix(*variable, OPTION_PREFIX) || !g_str_has_suffix(*variable, "\r")) continue;
    variables_set((char *[]){g_strchomp(*variable), NULL});
  }
  options_from_environment(environment, &unused, drop);
}

void variables_set(char *const *settings) {
  for (; settings && *settings; settings++) {
    g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
    g_setenv(parts[0], parts[1] ? parts[1] : "", TRUE);
  }
}
