// Prints the command's messages, and guesses what a mistyped word was meant to be.

#include "cli/message.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

G_GNUC_PRINTF(1, 0) static void say_list(const char *format, va_list arguments) {
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  fprintf(stderr, "poolhall: %s\n", text);
}

void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say_list(format, arguments);
  va_end(arguments);
}

void fail_with(int exit_status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say_list(format, arguments);
  va_end(arguments);
  exit(exit_status);
}

// Whether `edits` insertions, deletions, replacements or swaps of neighbours turn one word into the other.
static bool within_edits(const char *one, const char *other, int edits) {
  while (*one && g_ascii_tolower(*one) == g_ascii_tolower(*other)) one++, other++;
  if (!*one || !*other) return strlen(one) + strlen(other) <= (size_t)edits;
  if (edits-- == 0) return false;
  bool swapped = g_ascii_tolower(one[0]) == g_ascii_tolower(other[1]) &&
                 g_ascii_tolower(one[1]) == g_ascii_tolower(other[0]);
  return within_edits(one + 1, other, edits) || within_edits(one, other + 1, edits) ||
         within_edits(one + 1, other + 1, edits) || (swapped && within_edits(one + 2, other + 2, edits));
}

const char *did_you_mean(const char *typed, char *const *known, const char *otherwise) {
  enum { MAX_EDITS = 2, LETTERS_PER_EDIT = 3 };
  for (int edits = 0; edits <= MAX_EDITS && (size_t)edits * LETTERS_PER_EDIT <= strlen(typed); edits++) {
    for (char *const *word = known; *word; word++) {
      if (!within_edits(typed, *word, edits)) continue;
      g_autofree char *guess = g_strdup_printf("; did you mean %s?", *word);
      return g_intern_string(guess);
    }
  }
  return otherwise;
}
