#include "cli/report/words.h"

#include <string.h>
#include <unistd.h>

G_GNUC_PRINTF(1, 2) static words in_words(const char *format, ...) {
  words result;
  va_list arguments;
  va_start(arguments, format);
  g_vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

words number_in_words(uint64_t number) {
  if (number < 1000) return in_words("%" PRIu64, number);
  return in_words("%s,%03" PRIu64, number_in_words(number / 1000).text, number % 1000);
}

words count_in_words(uint64_t count, const char *singular) {
  const char *plural = g_str_has_suffix(singular, "s") ? "es" : "s";
  return in_words("%s %s%s", number_in_words(count).text, singular, count == 1 ? "" : plural);
}

words bytes_in_words(uint64_t bytes) {
  // Small leaks are recognised by their exact size.
  enum { EXACT_BELOW = 1 << 20 };
  static const char *const units[] = {"MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < EXACT_BELOW) return count_in_words(bytes, "byte");
  double scaled = (double)bytes / EXACT_BELOW;
  size_t unit = 0;
  for (; scaled >= 1024; unit++) scaled /= 1024;
  return in_words("%.*f %s", scaled < 10 ? 2 : 1, scaled, units[unit]);
}

words amount_in_words(amount size) {
  return in_words("%s in %s", bytes_in_words(size.bytes).text, count_in_words(size.blocks, "block").text);
}

words time_in_words(uint64_t ns) {
  uint64_t seconds = ns / NS_PER_SECOND;
  if (ns < NS_PER_MS) return in_words("%.2f ms", (double)ns / NS_PER_MS);
  if (seconds < 1) return in_words("%" PRIu64 " ms", ns / NS_PER_MS);
  if (seconds < 60) return in_words("%.1f s", (double)ns / NS_PER_SECOND);
  if (seconds < 3600) return in_words("%" PRIu64 " min %02" PRIu64 " s", seconds / 60, seconds % 60);
  return in_words("%" PRIu64 " h %02" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
}

void append_printable(GString *out, const char *text) {
  while (*text) {
    if (g_ascii_isprint(*text)) {
      g_string_append_c(out, *text++);
      continue;
    }
    gunichar letter = g_utf8_get_char_validated(text, -1);
    if (g_unichar_validate(letter) && !g_unichar_iscntrl(letter)) {
      g_string_append_unichar(out, letter);
      text = g_utf8_next_char(text);
    } else {
      g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
    }
  }
}

char *hex_of(capture_text bytes, const char *separator) {
  GString *hex = g_string_new(NULL);
  for (size_t index = 0; index < bytes.length; index++)
    g_string_append_printf(hex, "%s%02x", index ? separator : "", (unsigned char)bytes.bytes[index]);
  return g_string_free(hex, FALSE);
}

const char *file_name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *address_in_words(const capture *from, capture_frame frame) {
  const char *name = file_name_of(module_at(from, frame.module)->path.bytes);
  return g_strdup_printf("%s%s0x%" PRIx64, name, frame.module ? "+" : "", frame.offset);
}

const char *program_name(const capture *from) {
  capture_text command = from->process->command;
  return file_name_of(command.length ? command.bytes : capture_program(from)->path.bytes);
}

char **arguments_of(const capture_process *process) {
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  const char *end = process->command.bytes + process->command.length;
  for (const char *at = process->command.bytes; at < end; at += strlen(at) + 1)
    g_strv_builder_add(arguments, at);
  return g_strv_builder_end(arguments);
}

char **split_list(const char *list) {
  g_autoptr(GStrvBuilder) items = g_strv_builder_new();
  // One path with a colon in it is no list.
  g_auto(GStrv) parts = g_strsplit(list ? list : "", ":", list && access(list, F_OK) == 0 ? 1 : -1);
  for (char **part = parts; *part; part++) {
    if (**part) g_strv_builder_add(items, *part);
  }
  return g_strv_builder_end(items);
}

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool starts_with_any(const char *text, const char *const *starts) {
  while (*starts && !g_str_has_prefix(text, *starts)) starts++;
  return *starts;
}

bool holds_any(const char *text, const char *const *parts) {
  while (*parts && !strstr(text, *parts)) parts++;
  return *parts;
}
