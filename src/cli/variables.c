// Checks and sets the POOLHALL_ variables that the launched program will see.

#include "cli/variables.h"

#include <string.h>

#include "cli/message.h"
#include "options/options.h"

char *variable_name(const char *option_name) {
  g_autofree char *upper = g_ascii_strup(option_name, -1);
  return g_strconcat(OPTION_PREFIX, g_strdelimit(upper, "-", '_'), NULL);
}

static void drop(const char *variable, const char *expected) {
  g_auto(GStrv) parts = g_strsplit(variable, "=", 2);
  if (expected) {
    say("ignoring %s: expected %s", variable, expected);
  } else {
    char *known[OPTION_COUNT + 1] = {0};
    for (size_t index = 0; index < OPTION_COUNT; index++) known[index] = variable_name(option_at(index).name);
    say("ignoring %s, which is not an option%s", parts[0], did_you_mean(parts[0], known, ""));
    for (size_t index = 0; index < OPTION_COUNT; index++) g_free(known[index]);
  }
  g_unsetenv(parts[0]);
}

void variables_drop_wrong(void) {
  g_auto(GStrv) environment = g_get_environ();  // a copy, as unsetting moves the entries
  option_values unused = OPTION_DEFAULTS;
  options_from_environment(environment, &unused, drop);
}

void variables_set(char *const *settings) {
  for (; settings && *settings; settings++) {
    g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
    g_setenv(parts[0], parts[1] ? parts[1] : "", TRUE);
  }
}
