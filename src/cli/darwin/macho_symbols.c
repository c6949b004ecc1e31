#include "cli/darwin/macho_symbols.h"

#include "cli/report/spans.h"

struct macho_symbols {
  GArray *spans;  // an item is an offset into `strings`
  const char *strings;
};

typedef struct {
  uint32_t name;
  uint8_t type, section;
  uint16_t description;
  uint64_t address;
} symbol;

enum { EXTERNAL = 0x01, ONCE_EXTERNAL = 0x10, IN_SECTION = 0x0e };

// Gives those that name code. Each name is known to end inside the strings.
static GArray *functions_of(const macho_slice *slice) {
  const macho_image *image = &slice->image;
  GArray *functions = g_array_new(FALSE, FALSE, sizeof(symbol));
  const uint8_t *strings = bytes_at(slice->bytes, image->strings.offset, image->strings.size);
  const uint8_t *all =
      bytes_at(slice->bytes, image->symbols_offset, (uint64_t)image->symbol_count * sizeof(symbol));
  size_t ended_bytes = strings ? image->strings.size : 0;
  while (ended_bytes && strings[ended_bytes - 1]) ended_bytes--;
  for (size_t index = 0; all && index < image->symbol_count; index++) {
    symbol each;
    memcpy(&each, all + index * sizeof each, sizeof each);
    // The symbol at the very start is the header's.
    bool is_code = (each.type & ~(EXTERNAL | ONCE_EXTERNAL)) == IN_SECTION && each.address > image->start &&
                   each.address < image->code_end;
    if (is_code && each.name < ended_bytes && strings[each.name]) g_array_append_val(functions, each);
  }
  return functions;
}

bool macho_has_local_symbols(const macho_slice *slice) {
  g_autoptr(GArray) functions = functions_of(slice);
  for (guint index = 0; index < functions->len; index++) {
    if (!(g_array_index(functions, symbol, index).type & EXTERNAL)) return true;
  }
  return false;
}

// The linker lists every function's distance from the one before, as LEB128, and strip leaves the list in.
static void add_nameless_starts(GArray *starts, const macho_slice *code) {
  enum { DIGIT_BITS = 7, MORE = 1 << DIGIT_BITS, ADDRESS_BITS = 64 };
  macho_part list = code->image.function_starts;
  const uint8_t *bytes = bytes_at(code->bytes, list.offset, list.size);
  symbol start = {.address = code->image.start};
  unsigned shift = 0;
  for (size_t at = 0; bytes && at < list.size && bytes[at] && shift < ADDRESS_BITS; at++) {
    start.address += (uint64_t)(bytes[at] & (MORE - 1)) << shift;
    shift = bytes[at] & MORE ? shift + DIGIT_BITS : 0;
    if (!shift) g_array_append_val(starts, start);
  }
}

// Of several at one address, an exported name comes last, and so is the one that gets a span.
static int by_address(const void *left, const void *right) {
  const symbol *one = left;
  const symbol *other = right;
  if (one->address != other->address) return one->address < other->address ? -1 : 1;
  return (one->type & ~ONCE_EXTERNAL) - (other->type & ~ONCE_EXTERNAL);
}

// A symbol has no size, so a function ends where the next begins.
macho_symbols *macho_symbols_read(const macho_slice *symbols, const macho_slice *code) {
  macho_part strings = symbols->image.strings;
  macho_symbols *table = g_new(macho_symbols, 1);
  *table = (macho_symbols){spans_new(), (const char *)bytes_at(symbols->bytes, strings.offset, strings.size)};
  g_autoptr(GArray) starts = functions_of(symbols);
  guint named = starts->len;
  add_nameless_starts(starts, code);
  if (starts->len == named && !macho_has_local_symbols(symbols)) return table;
  g_array_sort(starts, by_address);
  for (guint index = 0; index < starts->len; index++) {
    const symbol *each = &g_array_index(starts, symbol, index);
    uint64_t end = index + 1 < starts->len ? each[1].address : symbols->image.code_end;
    if (each->type && each->address < end) spans_add(table->spans, each->address, end, each->name);
  }
  spans_sort(table->spans);
  return table;
}

// The compiler puts an underscore before each name, except an Objective-C method's.
const char *macho_symbols_find(const macho_symbols *table, uint64_t address) {
  const span *found = spans_find(table->spans, address);
  const char *name = found ? table->strings + found->item : NULL;
  return name && *name == '_' ? name + 1 : name;
}
