// The hidden `poolhall manual`: prints every option as the Markdown that ends docs/command.md.

#include <stdio.h>

#include "cli/subcommand.h"
#include "cli/variables.h"
#include "options/options.h"

// Prints a row's first two cells. `value` is NULL for a switch.
static void print_option(const char *name, const char *value, const char *help) {
  g_autoptr(GString) cells = g_string_new(NULL);
  g_string_printf(cells, "`%s%s%s`\t%s", name, value ? " " : "", value ? value : "", help);
  g_string_replace(cells, "|", "\\|", 0);
  g_string_replace(cells, "\t", " | ", 0);
  printf("| %s |", cells->str);
}

static void print_library_option(const option *which) {
  g_autoptr(GString) takers = g_string_new(NULL);
  for (const subcommand *const *each = subcommands; *each; each++) {
    if ((*each)->summary && ((*each)->library_options & which->commands))
      g_string_append_printf(takers, "%s%s", takers->len ? ", " : "", (*each)->name);
  }
  g_autofree char *name = takers->len ? g_strconcat("--", which->name, NULL) : variable_name(which->name);
  print_option(name, which->kind == OPTION_FLAG ? NULL : which->value_name, which->help);
  printf(" %s |\n", takers->len ? takers->str : "none");
}

static void print_own_flags(const subcommand *which) {
  printf("\n### Only for %s\n\n| Option | What it does |\n|---|---|\n", which->name);
  for (const GOptionEntry *flag = which->flags; flag->long_name; flag++) {
    g_autofree char *name = g_strconcat("--", flag->long_name, NULL);
    print_option(name, flag->arg_description, flag->description);
    puts("");
  }
}

static int manual(char **operands, char **settings) {
  (void)operands;
  (void)settings;
  puts("\n`make option-docs` writes this section from `src/options/table.h` and the subcommands.\n");
  puts("### Options that are also variables\n\n| Option | What it does | Subcommands |\n|---|---|---|");
  for (size_t index = 0; index < OPTION_COUNT; index++) {
    option each = option_at(index);
    print_library_option(&each);
  }
  for (const subcommand *const *each = subcommands; *each; each++) {
    if ((*each)->summary && (*each)->flags) print_own_flags(*each);
  }
  return 0;
}

const subcommand manual_subcommand = {.name = "manual", .main = manual};
