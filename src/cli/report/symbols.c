#include "cli/report/symbols.h"

#include "cli/report/debug_files.h"
#include "cli/report/dwarf_index.h"
#include "cli/report/progress.h"
#include "cli/report/symbol_table.h"
#include "cli/report/words.h"

typedef struct {
  module_files files;
  symbol_table *table;
  dwarf_index *dwarf;
  bool dwarf_was_read;
} opened_module;

struct symbols {
  const capture *from;
  opened_module **modules;  // by index; NULL until needed
  GHashTable *locations;
};

static guint hash_location(const void *key) {
  const capture_frame *frame = key;
  return (guint)frame->offset * 31 + frame->module;
}

static gboolean same_location(const void *left, const void *right) {
  const capture_frame *one = left;
  const capture_frame *other = right;
  return one->offset == other->offset && one->module == other->module && one->exact == other->exact;
}

static void free_location(void *unwanted) {
  g_clear_pointer(&((location *)unwanted)->sources, g_array_unref);
  g_free(unwanted);
}

symbols *symbols_new(const capture *from) {
  symbols *fresh = g_new(symbols, 1);
  *fresh = (symbols){from, g_new0(opened_module *, from->module_table->len),
                     g_hash_table_new_full(hash_location, same_location, free_location, NULL)};
  return fresh;
}

void symbols_free(symbols *unwanted) {
  g_hash_table_unref(unwanted->locations);
  g_free(unwanted->modules);
  g_free(unwanted);
}

location *symbols_locate(symbols *names, capture_frame frame) {
  location *found = g_hash_table_lookup(names->locations, &frame);
  if (found) return found;
  found = g_new(location, 1);
  *found = (location){.frame = frame, .number = g_hash_table_size(names->locations)};
  g_hash_table_add(names->locations, found);
  return found;
}

// The processes of one game share their modules, so each is opened once for all of their captures.
static opened_module *open_module(symbols *names, guint index) {
  static GHashTable *by_identity;
  if (names->modules[index]) return names->modules[index];
  if (!by_identity) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
  const capture_module *module = module_at(names->from, index);
  g_autofree char *build_id = hex_of(module->build_id, "");
  g_autofree char *identity =
      g_strdup_printf("%s %" PRIu64 " %s", build_id, module->modified_ns, module->path.bytes);
  opened_module *opened = g_hash_table_lookup(by_identity, identity);
  if (!opened) {
    opened = g_new0(opened_module, 1);
    opened->files = debug_files_find(module, names->from->process);
    opened->table = symbol_table_read(opened->files.debug, opened->files.code);
    g_hash_table_insert(by_identity, g_steal_pointer(&identity), opened);
  }
  return names->modules[index] = opened;
}

// A return address may already lie in the next line, or in the next function.
static uint64_t instruction_of(capture_frame frame) {
  return frame.offset - !frame.exact;
}

static const char *symbol_of(symbols *names, capture_frame frame) {
  return frame.module ? symbol_table_find(open_module(names, frame.module)->table, instruction_of(frame))
                      : NULL;
}

source_frame symbols_function(symbols *names, capture_frame frame) {
  source_frame function = {0};
  const char *symbol = symbol_of(names, frame);
  if (symbol) names_set(&function, symbol);
  return function;
}

static dwarf_index *dwarf_of(symbols *names, guint module) {
  if (!module) return NULL;
  opened_module *opened = open_module(names, module);
  progress_show("reading names from %s", module_at(names->from, module)->path.bytes);
  if (!opened->dwarf_was_read) {
    opened->dwarf_was_read = true;
    Dwarf *dwarf = debug_files_read_dwarf(opened->files.debug);
    if (dwarf) opened->dwarf = dwarf_index_new(dwarf);
  }
  return opened->dwarf;
}

const GArray *symbols_sources(symbols *names, location *where) {
  if (where->sources) return where->sources;
  where->sources = g_array_new(FALSE, FALSE, sizeof(source_frame));
  dwarf_index *dwarf = dwarf_of(names, where->frame.module);
  if (dwarf)
    dwarf_index_find(dwarf, instruction_of(where->frame), symbol_of(names, where->frame), where->sources);
  if (!where->sources->len) {
    source_frame function = symbols_function(names, where->frame);
    g_array_append_val(where->sources, function);
  }
  return where->sources;
}

names_state symbols_state(const symbols *names, guint module) {
  const opened_module *opened = names->modules[module];
  if (!opened || (opened->dwarf_was_read ? opened->dwarf != NULL : opened->files.debug != NULL))
    return NAMES_COMPLETE;
  if (opened->files.code || opened->files.debug) return NAMES_STRIPPED;
  return opened->files.changed ? NAMES_FILE_CHANGED : NAMES_FILE_MISSING;
}
