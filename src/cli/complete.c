// The hidden `poolhall complete -- WORD...`, which the shells' scripts call with the words after "poolhall",
// up to the one being typed. Its first line is `files`, `command COUNT` if another command starts after that
// many words, or `words` with a candidate on each further line.

#include <stdio.h>
#include <string.h>

#include "cli/flags.h"

static void offer(const char *typed, const char *prefix, const char *word) {
  g_autofree char *candidate = g_strconcat(prefix, word, NULL);
  if (g_str_has_prefix(candidate, typed)) puts(candidate);
}

static void offer_subcommands(const char *typed) {
  puts("words");
  for (const subcommand *const *each = subcommands; *each; each++) {
    if ((*each)->summary) offer(typed, "", (*each)->name);
  }
  offer(typed, "--", "help");
  offer(typed, "--", "version");
}

// In the name of a value, choices have bars between them, and what stands for something else is in capitals.
static void offer_values(const char *typed, const char *prefix, const char *value_name) {
  bool has_choices = strchr(value_name, '|');
  puts(has_choices ? "words" : "files");
  g_auto(GStrv) choices = g_strsplit(value_name, "|", -1);
  for (char **choice = choices; has_choices && *choice; choice++) {
    if (g_ascii_islower(**choice)) offer(typed, prefix, *choice);
  }
}

// The name of the value that the flag in `word` takes, or NULL.
static const char *value_name_of(const GOptionEntry *flags, const char *word) {
  const GOptionEntry *flag = flags_find(flags, word);
  return flag ? flag->arg_description : NULL;
}

static void complete_arguments(const subcommand *which, char **words, size_t last) {
  g_autofree GOptionEntry *flags = flags_of(which);
  const char *typed = words[last];
  for (size_t at = 1; at <= last; at++) {
    bool ends_flags = at < last && strcmp(words[at], "--") == 0;
    if (which->takes_command && (ends_flags || words[at][0] != '-')) {
      printf("command %zu\n", at + ends_flags);
      return;
    }
    const char *value_name = value_name_of(flags, words[at]);
    if (at < last && value_name && !strchr(words[at], '=') && ++at == last) {
      offer_values(typed, "", value_name);
      return;
    }
  }
  if (strchr(typed, '=') && value_name_of(flags, typed)) {
    g_autofree char *prefix = g_strndup(typed, strcspn(typed, "=") + 1);
    offer_values(typed, prefix, value_name_of(flags, typed));
    return;
  }
  puts(typed[0] == '-' ? "words" : "files");
  for (const GOptionEntry *flag = flags; typed[0] == '-' && flag->long_name; flag++)
    offer(typed, "--", flag->long_name);
}

static int complete(char **words, char **settings) {
  (void)settings;
  size_t count = g_strv_length(words);
  if (count == 1) offer_subcommands(words[0]);
  for (const subcommand *const *each = subcommands; count > 1 && *each; each++) {
    if (strcmp((*each)->name, words[0]) == 0) complete_arguments(*each, words, count - 1);
  }
  return 0;
}

const subcommand complete_subcommand = {.name = "complete", .main = complete};
