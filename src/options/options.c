#include "options/options.h"

#include <stdint.h>
#include <string.h>

typedef struct {
  const char *at, *end;
} word;

// A switch holds no pointers, so the loader has nothing to relocate when a process starts.
option option_at(size_t index) {
  switch (index) {
#define X(field, name, kind, initial, value_name, commands, help) \
  case OPTION_INDEX_##field:                                      \
    return (option){name, OPTION_##kind, offsetof(option_values, field), value_name, commands, help};
    OPTION_TABLE(X)
#undef X
    default:
      return (option){0};
  }
}

// libc's tolower and isspace need a locale, which is not set up at the first malloc.
static int folded(char letter) {
  if (letter == '_') return '-';
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_blank(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static word trimmed(word text) {
  while (text.at < text.end && is_blank(*text.at)) text.at++;
  while (text.at < text.end && is_blank(text.end[-1])) text.end--;
  return text;
}

// Gives the position of `text` among the |-separated `choices`, or -1.
static int position_in(const char *choices, word text) {
  for (int position = 0;; position++) {
    const char *at = text.at;
    while (at < text.end && *choices != '|' && folded(*at) == *choices) at++, choices++;
    if (at == text.end && (*choices == '|' || !*choices)) return position;
    choices = strchr(choices, '|');
    if (!choices++) return -1;
  }
}

static bool take_digit(word *text, uint64_t *number) {
  if (text->at == text->end || *text->at < '0' || *text->at > '9' || *number > UINT64_MAX / 10 - 1)
    return false;
  *number = *number * 10 + (uint64_t)(*text->at++ - '0');
  return true;
}

typedef struct {
  uint64_t whole, fraction, scale;
} decimal;

static bool take_decimal(word *text, decimal *number) {
  enum { MAX_FRACTION_SCALE = 1000000 };
  *number = (decimal){.scale = 1};
  if (!take_digit(text, &number->whole)) return false;
  while (take_digit(text, &number->whole)) continue;
  if (text->at < text->end && *text->at == '.') {
    text->at++;
    while (number->scale < MAX_FRACTION_SCALE && take_digit(text, &number->fraction)) number->scale *= 10;
  }
  return true;
}

static const char *parse_time(word text, uint64_t *ns) {
  enum { SECONDS = 2, PER_SECOND, MILLION = 1000000, LEAST_NS = MILLION / 10 };
  const uint64_t second_ns = UINT64_C(1000) * MILLION;
  const char *expected = "a time from 0.1 ms to a minute, such as 16.67, 8ms or 60fps";
  decimal number;
  if (!take_decimal(&text, &number) || number.whole > MILLION) return expected;
  int unit = position_in("|ms|s|fps|hz", trimmed(text));
  uint64_t millionths = number.whole * MILLION + number.fraction * MILLION / number.scale;
  if (unit < 0 || !millionths) return expected;
  uint64_t time = unit == SECONDS ? millionths * (second_ns / MILLION) : millionths;
  if (unit >= PER_SECOND) time = second_ns * MILLION / millionths;
  if (time < LEAST_NS || time > 60 * second_ns) return expected;
  *ns = time;
  return NULL;
}

static const char *parse_size(word text, size_t *size) {
  enum { SPELLINGS = 3 };
  const char *expected = "a size such as 4096, 64M, 64MiB or 1.5G";
  decimal number;
  if (!take_decimal(&text, &number)) return expected;
  int unit = position_in("|b|bytes|k|kb|kib|m|mb|mib|g|gb|gib|t|tb|tib", trimmed(text));
  if (unit < 0 || (unit < SPELLINGS && number.scale > 1)) return expected;
  int shift = unit / SPELLINGS * 10;
  if (number.whole >= (uint64_t)PTRDIFF_MAX >> shift) return "a size that fits in the address space";
  *size = (size_t)((number.whole << shift) + (number.fraction << shift) / number.scale);
  return NULL;
}

static const char *parse_number(word text, unsigned *number) {
  uint64_t whole = 0;
  if (!take_digit(&text, &whole)) return "a whole number";
  while (take_digit(&text, &whole)) continue;
  if (whole > INT32_MAX) return "a smaller number";
  if (text.at != text.end) return "a whole number";
  *number = (unsigned)whole;
  return NULL;
}

// Either end of "16-256" may be left out, and one size alone stands for itself.
static const char *parse_range(word text, option_range *range) {
  enum { SAMPLE, ALL };
  int position = position_in("sample|all|off|none", text);
  option_range parsed = {position != SAMPLE, 0, position == ALL ? SIZE_MAX : 0};
  if (position < 0) {
    const char *dash = text.at;
    while (dash < text.end && *dash != '-') dash++;
    word from = trimmed((word){text.at, dash});
    word to = dash < text.end ? trimmed((word){dash + 1, text.end}) : from;
    size_t most = PTRDIFF_MAX;
    if ((from.at == from.end && to.at == to.end) || (from.at < from.end && parse_size(from, &parsed.least)) ||
        (to.at < to.end && parse_size(to, &most))) {
      return "sample, all, off, a size, or a range such as 16-256 or 4K-";
    }
    if (most < parsed.least) return "the smaller size first";
    parsed.end = most + 1;
  }
  *range = parsed;
  return NULL;
}

size_t option_find(const char *name, size_t length) {
  size_t index = 0;
  while (index < OPTION_COUNT && position_in(option_at(index).name, (word){name, name + length}) < 0) index++;
  return index;
}

const char *option_parse(const option *which, const char *text, option_values *values) {
  word value = trimmed((word){text, text + strlen(text)});
  void *field = (char *)values + which->offset;
  switch (which->kind) {
    case OPTION_FLAG: {
      int position = position_in("0|1|no|yes|off|on|false|true", value);
      if (position < 0) return "1 or 0";
      *(bool *)field = position % 2;
      break;
    }
    case OPTION_CHOICE: {
      int position = position_in(which->value_name, value);
      if (position < 0) return which->value_name;
      *(unsigned *)field = (unsigned)position;
      break;
    }
    case OPTION_SIZE:
      return parse_size(value, field);
    case OPTION_NUMBER:
      return parse_number(value, field);
    case OPTION_TIME:
      return parse_time(value, field);
    case OPTION_RANGE:
      return parse_range(value, field);
    case OPTION_TEXT:
    case OPTION_LIST:
      *(const char **)field = text;
      break;
  }
  return NULL;
}

void options_from_environment(char *const *environment, option_values *values, option_complaint *complain) {
  enum { PREFIX_LENGTH = sizeof OPTION_PREFIX - 1 };
  for (; environment && *environment; environment++) {
    const char *variable = *environment;
    if (variable[0] != OPTION_PREFIX[0] || variable[1] != OPTION_PREFIX[1]) continue;
    if (strncmp(variable, OPTION_PREFIX, PREFIX_LENGTH) != 0) continue;
    const char *name = variable + PREFIX_LENGTH;
    const char *equals = strchr(name, '=');
    if (!equals || !equals[1 + strspn(equals + 1, " \t\r\n")]) continue;
    size_t index = option_find(name, (size_t)(equals - name));
    if (index == OPTION_COUNT) {
      complain(variable, NULL);
      continue;
    }
    option which = option_at(index);
    const char *expected = option_parse(&which, equals + 1, values);
    if (expected) complain(variable, expected);
  }
}
