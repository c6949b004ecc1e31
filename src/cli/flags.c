// Parses a subcommand's arguments with GLib's option parser, and words the mistakes.

#include "cli/flags.h"

#include <stdio.h>
#include <string.h>

#include "cli/message.h"
#include "cli/variables.h"
#include "options/options.h"

static gboolean wants_help;

// A repeated flag adds to a list, and replaces any other value.
static void store_setting(GPtrArray *settings, const option *which, const char *text) {
  g_autofree char *variable = variable_name(which->name);
  g_autofree char *start = g_strconcat(variable, "=", NULL);
  guint place = 0;
  while (place < settings->len && !g_str_has_prefix(settings->pdata[place], start)) place++;
  g_autofree char *earlier = place < settings->len ? g_ptr_array_steal_index(settings, place) : NULL;
  bool adds = earlier && which->kind == OPTION_LIST;
  g_ptr_array_add(settings, g_strconcat(adds ? earlier : start, adds ? ":" : "", text, NULL));
}

// The one library option with a short name.
#define SHORTENED "output"

// `flag` is "--name" or that short name. A switch has no `text`.
static gboolean take_library_option(const char *flag, const char *text, void *settings, GError **error) {
  (void)error;
  const char *name = flag[1] == '-' ? flag + 2 : SHORTENED;
  option which = option_at(option_find(name, strlen(name)));
  option_values unused = OPTION_DEFAULTS;
  if (!text) text = "1";
  const char *expected = option_parse(&which, text, &unused);
  if (expected) fail_usage("%s cannot be \"%s\": expected %s", flag, text, expected);
  store_setting(settings, &which, text);
  return TRUE;
}

GOptionEntry *flags_of(const subcommand *which) {
  GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (const GOptionEntry *own = which->flags; own && own->long_name; own++)
    g_array_append_vals(entries, own, 1);
  for (size_t index = 0; index < OPTION_COUNT; index++) {
    option each = option_at(index);
    if (!(each.commands & which->library_options)) continue;
    bool is_switch = each.kind == OPTION_FLAG;
    GOptionEntry entry = {.long_name = each.name,
                          .short_name = g_str_equal(each.name, SHORTENED) ? SHORTENED[0] : 0,
                          .flags = is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
                          .arg = G_OPTION_ARG_CALLBACK,
                          .arg_data = take_library_option,
                          .description = each.help,
                          .arg_description = is_switch ? NULL : each.value_name};
    g_array_append_val(entries, entry);
  }
  GOptionEntry help = {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Print this text", NULL};
  g_array_append_val(entries, help);
  return (GOptionEntry *)g_array_free(entries, FALSE);
}

static GOptionContext *new_parser(const subcommand *which, const GOptionEntry *entries, GPtrArray *settings) {
  GOptionContext *parser = g_option_context_new(which->operands);
  GOptionGroup *group = g_option_group_new("", "", "", settings, NULL);
  g_option_group_add_entries(group, entries);
  g_option_context_set_main_group(parser, group);
  g_option_context_set_summary(parser, which->summary);
  g_option_context_set_description(parser, which->details);
  g_option_context_set_strict_posix(parser, which->takes_command);
  // GLib's own --help and its complaint about an unknown flag pass through the locale and suggest nothing.
  g_option_context_set_help_enabled(parser, FALSE);
  g_option_context_set_ignore_unknown_options(parser, TRUE);
  return parser;
}

void flags_print_help(const subcommand *which) {
  g_autofree char *name = g_strconcat("poolhall ", which->name, NULL);
  g_set_prgname(name);
  g_autofree GOptionEntry *entries = flags_of(which);
  g_autoptr(GOptionContext) parser = new_parser(which, entries, NULL);
  g_autofree char *help = g_option_context_get_help(parser, TRUE, NULL);
  puts(g_strchomp(help));
}

const GOptionEntry *flags_find(const GOptionEntry *flags, const char *word) {
  g_autofree char *name = g_strndup(word, strcspn(word, "="));
  for (; flags->long_name && name[0] == '-' && name[1]; flags++) {
    if (name[1] == '-' ? strcmp(name + 2, flags->long_name) == 0 : name[1] == flags->short_name && !name[2])
      return flags;
  }
  return NULL;
}

int flags_number(const char *flag, const char *text, int least, int most, int otherwise) {
  if (!text) return otherwise;
  g_autofree char *digits = g_strstrip(g_strdup(text));
  gint64 number = 0;
  if (g_ascii_string_to_signed(digits, 10, least, most, &number, NULL)) return (int)number;
  if (most == G_MAXINT) fail_usage("%s cannot be \"%s\": expected %d or more", flag, digits, least);
  fail_usage("%s cannot be \"%s\": expected %d to %d", flag, digits, least, most);
}

G_NORETURN static void refuse_flag(const subcommand *which, const GOptionEntry *entries, const char *word) {
  g_autofree char *flag = g_strndup(word, strcspn(word, "="));
  g_autoptr(GString) takers = g_string_new(NULL);
  for (const subcommand *const *each = subcommands; *each; each++) {
    g_autofree GOptionEntry *theirs = flags_of(*each);
    if ((*each)->summary && flags_find(theirs, flag))
      g_string_append_printf(takers, "%s%s", takers->len ? ", " : "", (*each)->name);
  }
  if (takers->len) fail_usage("%s has no option %s; it is for %s", which->name, flag, takers->str);
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(0, g_free, TRUE);
  for (; entries->long_name; entries++) g_ptr_array_add(known, g_strconcat("--", entries->long_name, NULL));
  g_autofree char *hint = g_strdup_printf("; `poolhall %s --help` lists them", which->name);
  fail_usage("%s has no option %s%s", which->name, flag, did_you_mean(flag, (char **)known->pdata, hint));
}

// GLib reads --switch=0 as --switch, which is the opposite of what was asked. And where a value was
// forgotten, or is an unset variable, it takes the next flag or the -- for it.
static void check_value(const GOptionEntry *entries, char **word, GPtrArray *settings) {
  const GOptionEntry *flag = flags_find(entries, *word);
  if (!flag) return;
  g_auto(GStrv) parts = g_strsplit(*word, "=", 2);
  if (flag->arg_description) {
    const char *value = parts[1] ? parts[1] : word[1];
    if (!value || !*value || (!parts[1] && g_str_has_prefix(value, "--")))
      fail_usage("%s needs a value, as in %s %s", parts[0], parts[0], flag->arg_description);
  } else if (parts[1]) {
    if (flag->arg_data != take_library_option) fail_usage("%s takes no value", parts[0]);
    take_library_option(parts[0], parts[1], settings, NULL);
  }
}

char **flags_parse(const subcommand *which, char **arguments, char ***settings) {
  GPtrArray *taken = g_ptr_array_new();
  g_autofree GOptionEntry *entries = flags_of(which);
  g_autoptr(GOptionContext) parser = new_parser(which, entries, taken);
  int count = (int)g_strv_length(arguments);
  g_autofree char **left = g_memdup2(arguments, sizeof *left * ((size_t)count + 1));
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(parser, &count, &left, &error)) fail_usage("%s", error->message);
  if (wants_help) {
    flags_print_help(which);
    exit(0);
  }

  // `left` keeps, in order, the words that GLib did not take.
  GPtrArray *operands = g_ptr_array_new();
  char **next_left = left + 1;
  bool flags_ended = false;
  for (char **word = arguments + 1; *word; word++) {
    bool was_taken = *word != *next_left;
    if (!was_taken) next_left++;
    if (!flags_ended && strcmp(*word, "--") == 0) {
      flags_ended = true;
    } else if (was_taken) {
      check_value(entries, word, taken);
    } else {
      if (!flags_ended && (*word)[0] == '-' && (*word)[1]) refuse_flag(which, entries, *word);
      flags_ended |= which->takes_command;
      g_ptr_array_add(operands, *word);
    }
  }
  if (which->takes_command && operands->len == 0)
    fail_usage("%s needs a command, as in `poolhall %s -- ./game`", which->name, which->name);
  g_ptr_array_add(taken, NULL);
  *settings = (char **)g_ptr_array_free(taken, FALSE);
  g_ptr_array_add(operands, NULL);
  return (char **)g_ptr_array_free(operands, FALSE);
}
