// The hidden `poolhall man-page`: prints poolhall(1) from the subcommands and the options table.

#include <stdio.h>
#include <string.h>

#include "cli/flags.h"
#include "cli/variables.h"
#include "options/options.h"

// Prints a line of text that roff takes as it is.
static G_GNUC_PRINTF(1, 2) void print_text(const char *format, ...) {
  g_autoptr(GString) text = g_string_new(NULL);
  va_list arguments;
  va_start(arguments, format);
  g_string_vprintf(text, format, arguments);
  va_end(arguments);
  g_string_replace(text, "\\", "\\e", 0);
  g_string_replace(text, "-", "\\-", 0);
  g_string_replace(text, "`", "\\(aq", 0);
  printf("\\&%s\n", g_strdelimit(text->str, "\n", ' '));
}

// `value` is NULL for a switch.
static void print_term(const char *prefix, const char *name, const char *separator, const char *value) {
  puts(".TP\n.B");
  print_text("%s%s%s%s", prefix, name, value ? separator : "", value ? value : "");
}

static void print_subcommand(const subcommand *which) {
  puts(".SS");
  print_text("poolhall %s [OPTION...] %s", which->name, which->operands);
  print_text("%s. %s", which->summary, which->details ? which->details : "");
  g_autofree GOptionEntry *flags = flags_of(which);
  for (const GOptionEntry *flag = flags; flag->long_name; flag++) {
    if (strcmp(flag->long_name, "help") == 0) continue;
    print_term("--", flag->long_name, " ", flag->arg_description);
    print_text("%s.", flag->description);
  }
}

static int man_page(char **operands, char **settings) {
  (void)operands;
  (void)settings;
  puts(".TH POOLHALL 1 \"\" \"poolhall " POOLHALL_VERSION "\"\n.ad l\n.nh");
  puts(".SH NAME\npoolhall \\- the allocator for games");
  puts(".SH SYNOPSIS\n.B poolhall\nSUBCOMMAND [OPTION...] [\\-\\- COMMAND...]\n.SH DESCRIPTION");
  print_text(
      "poolhall replaces malloc in an unmodified game, and finds its leaks, heap misuse and hitches. "
      "In Steam, set the game's launch options to `poolhall run %%command%%`.");
  puts(".SH SUBCOMMANDS");
  for (const subcommand *const *each = subcommands; *each; each++) {
    if ((*each)->summary) print_subcommand(*each);
  }
  puts(".SH ENVIRONMENT");
  print_text(
      "The library reads these, also when it is preloaded or linked without the command. A flag wins.");
  for (size_t index = 0; index < OPTION_COUNT; index++) {
    option each = option_at(index);
    g_autofree char *name = variable_name(each.name);
    print_term("", name, "=", each.kind == OPTION_FLAG ? "1" : each.value_name);
    print_text("%s.", each.help);
  }
  puts(".SH SEE ALSO\nThe full manual is in share/doc/poolhall, under the same prefix as this page.");
  return 0;
}

const subcommand man_page_subcommand = {.name = "man-page", .main = man_page};
