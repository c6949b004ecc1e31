#include "cli/report/suppressions.h"

#include <fnmatch.h>
#include <string.h>

#include "cli/message.h"
#include "cli/report/error_kinds.h"
#include "cli/report/words.h"

// In a pattern, * is any text, ^ and $ are the ends of the name, and all else stands for itself.
static char *glob_of(const char *pattern) {
  GString *glob = g_string_new(*pattern == '^' ? "" : "*");
  for (pattern += *pattern == '^'; *pattern && strcmp(pattern, "$") != 0; pattern++) {
    if (strchr("?[\\", *pattern)) g_string_append_c(glob, '\\');
    g_string_append_c(glob, *pattern);
  }
  if (!*pattern) g_string_append_c(glob, '*');
  return g_string_free(glob, FALSE);
}

static char *parse_rule(GArray *rules, const char *line) {
  static const char *const for_other_sanitizers[] = {"interceptor-name",
                                                     "interceptor-via-fun",
                                                     "interceptor-via-lib",
                                                     "odr-violation",
                                                     "race",
                                                     "race-top",
                                                     "thread",
                                                     "mutex",
                                                     "signal",
                                                     "deadlock",
                                                     "called-from-lib",
                                                     NULL};
  if (*line == '{') return g_strdup("this is valgrind's syntax; write leak:PATTERN, as for LeakSanitizer");
  g_auto(GStrv) parts = g_strsplit(line, ":", 2);
  g_autofree char *type = g_ascii_strdown(g_strdelimit(g_strstrip(parts[0]), "_", '-'), -1);
  rule parsed = {.subject = strcmp(type, "leak") == 0 ? RULE_LEAK : RULE_ERROR,
                 .error_kind = error_kind_find(type)};
  if (parts[1] && g_strv_contains(for_other_sanitizers, type)) return NULL;
  if (!parts[1] || (parsed.subject == RULE_ERROR && !parsed.error_kind && strcmp(type, "error") != 0))
    return g_strdup_printf(
        "expected leak:PATTERN, error:PATTERN or a kind of error before the colon, not \"%s\"", line);
  const char *pattern = g_strstrip(parts[1]);
  if (!*pattern) return g_strdup_printf("%s: has no pattern; %s:* matches everything", type, type);
  parsed.text = g_strconcat(type, ":", pattern, NULL);
  parsed.glob = glob_of(pattern);
  parsed.names_place = g_regex_match_simple("(0x[0-9a-f]+|:[0-9]+)\\$?$", pattern, G_REGEX_RAW, 0);
  g_array_append_val(rules, parsed);
  return NULL;
}

// A # inside a word belongs to a name, such as {lambda()#1}.
static void cut_comment(char *line) {
  for (char *at = line; (at = strchr(at, '#')); at++) {
    if (at != line && !g_ascii_isspace(at[-1])) continue;
    *at = '\0';
    return;
  }
}

char *suppressions_parse(GArray *rules, const char *text, size_t length) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  if (memchr(text, '\0', length)) return g_strdup("1: this is UTF-16 or not text; save it as UTF-8");
  g_autoptr(GString) plain = g_string_new_len(text, (gssize)length);
  g_string_replace(plain, byte_order_mark, "", 0);
  g_string_replace(plain, "\xc2\xa0", " ", 0);  // the no-break space of text copied from a web page
  g_string_replace(plain, "\r\n", "\n", 0);
  g_auto(GStrv) lines = g_strsplit_set(plain->str, "\r\n", -1);
  for (guint index = 0; lines[index]; index++) {
    cut_comment(lines[index]);
    g_autofree char *mistake = *g_strstrip(lines[index]) ? parse_rule(rules, lines[index]) : NULL;
    if (mistake) return g_strdup_printf("%u: %s", index + 1, mistake);
  }
  return NULL;
}

static void clear_rule(void *unwanted) {
  g_free(((rule *)unwanted)->text);
  g_free(((rule *)unwanted)->glob);
}

GArray *suppressions_new(void) {
  GArray *rules = g_array_new(FALSE, FALSE, sizeof(rule));
  g_array_set_clear_func(rules, clear_rule);
  return rules;
}

GArray *suppressions_read(const char *files) {
  GArray *rules = suppressions_new();
  g_auto(GStrv) paths = split_list(files);
  for (char **path = paths; *path; path++) {
    g_autofree char *text = NULL;
    size_t length = 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(*path, &text, &length, &error)) fail_usage("--suppressions: %s", error->message);
    g_autofree char *mistake = suppressions_parse(rules, text, length);
    if (mistake) fail_usage("%s:%s", *path, mistake);
  }
  return rules;
}

suppressor suppressor_make(const GArray *rules, const capture *from, symbols *names) {
  return (suppressor){rules, from, names, g_hash_table_new(NULL, NULL)};
}

void suppressor_clear(suppressor *unwanted) {
  g_hash_table_unref(unwanted->leak_rule_by_location);
}

static bool matches(const rule *each, const char *name) {
  return name && *name && fnmatch(each->glob, name, 0) == 0;
}

static bool matches_location(suppressor *matcher, const rule *each, location *where) {
  const char *module = module_at(matcher->from, where->frame.module)->path.bytes;
  g_autofree char *address = each->names_place ? address_in_words(matcher->from, where->frame) : NULL;
  if (matches(each, module) || matches(each, address)) return true;
  const GArray *sources = symbols_sources(matcher->names, where);
  for (guint index = 0; index < sources->len; index++) {
    const source_frame *source = &g_array_index(sources, source_frame, index);
    g_autofree char *place =
        each->names_place && source->file ? g_strdup_printf("%s:%u", source->file, source->line) : NULL;
    if (matches(each, source->function) || matches(each, source->file) || matches(each, place)) return true;
  }
  return false;
}

// `error` is NULL for a leak.
static int rule_at(suppressor *matcher, location *where, const capture_error *error) {
  for (guint index = 0; index < matcher->rules->len; index++) {
    const rule *each = &g_array_index(matcher->rules, rule, index);
    if (each->subject != (error ? RULE_ERROR : RULE_LEAK)) continue;
    if (error && each->error_kind && each->error_kind != error->kind) continue;
    if (matches_location(matcher, each, where)) return (int)index;
  }
  return -1;
}

static int remembered_leak_rule_at(suppressor *matcher, location *where) {
  void *found = NULL;
  if (!g_hash_table_lookup_extended(matcher->leak_rule_by_location, where, NULL, &found)) {
    found = GINT_TO_POINTER(rule_at(matcher, where, NULL));
    g_hash_table_insert(matcher->leak_rule_by_location, where, found);
  }
  return GPOINTER_TO_INT(found);
}

static int match_stack(suppressor *matcher, uint64_t stack, const capture_error *error) {
  if (!matcher->rules->len) return -1;
  capture_frame frame;
  for (frame_cursor cursor = frames_of(matcher->from, stack); frame_next(&cursor, &frame);) {
    location *where = symbols_locate(matcher->names, frame);
    int found = error ? rule_at(matcher, where, error) : remembered_leak_rule_at(matcher, where);
    if (found >= 0) return found;
  }
  return -1;
}

int suppressor_match_leak(suppressor *matcher, uint64_t stack) {
  return match_stack(matcher, stack, NULL);
}

int suppressor_match_error(suppressor *matcher, const capture_error *error) {
  int found = error_has_culprit(error) ? match_stack(matcher, error->stack, error) : -1;
  if (found < 0) found = match_stack(matcher, error->allocated_stack, error);
  return found < 0 ? match_stack(matcher, error->freed_stack, error) : found;
}

char *suppressions_pattern_for(const capture *from, const call *lead) {
  const source_frame *source = &lead->source;
  char *pattern = NULL;
  // A rule matches any frame, so one for main would hide nearly everything.
  if (source->function && strcmp(source->function, "main") != 0) {
    pattern = g_strdup_printf("^%s$", source->function);
  } else if (source->file) {
    pattern = g_strdup_printf("%s%s:%u$", strchr(source->file, '/') ? "/" : "^", file_name_of(source->file),
                              source->line);
  } else {
    g_autofree char *address = address_in_words(from, lead->frame);
    pattern = g_strconcat("^", address, "$", NULL);
  }
  // What a line cannot hold, or LeakSanitizer would misread, is matched by a wildcard.
  for (char *at = pattern; at[1]; at++) {
    if (*at == '$' || *at == '#' || !g_ascii_isprint(*at)) *at = '*';
  }
  return pattern;
}
