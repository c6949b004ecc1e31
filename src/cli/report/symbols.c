#include "cli/report/symbols.h"

#include "cli/report/module_names.h"
#include "cli/report/progress.h"
#include "cli/report/words.h"

struct symbols {
  const capture *from;
  module_names **modules;  // by index; NULL until needed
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
  *fresh = (symbols){from, g_new0(module_names *, from->module_table->len),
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
static module_names *open_module(symbols *names, guint index) {
  static GHashTable *by_identity;
  if (names->modules[index]) return names->modules[index];
  if (!by_identity) by_identity = g_hash_table_new(g_str_hash, g_str_equal);
  const capture_module *module = module_at(names->from, index);
  g_autofree char *build_id = hex_of(module->build_id, "");
  g_autofree char *identity =
      g_strdup_printf("%s %" PRIu64 " %s", build_id, module->modified_ns, module->path.bytes);
  module_names *opened = g_hash_table_lookup(by_identity, identity);
  if (!opened) {
    opened = module_names_open(module, names->from->process);
    g_hash_table_insert(by_identity, g_steal_pointer(&identity), opened);
  }
  return names->modules[index] = opened;
}

// A return address may already lie in the next line, or in the next function.
static uint64_t instruction_of(capture_frame frame) {
  return frame.offset - !frame.exact;
}

static const char *symbol_of(symbols *names, capture_frame frame) {
  return frame.module ? module_names_symbol(open_module(names, frame.module), instruction_of(frame)) : NULL;
}

source_frame symbols_function(symbols *names, capture_frame frame) {
  source_frame function = {0};
  const char *symbol = symbol_of(names, frame);
  if (symbol) names_set(&function, symbol);
  return function;
}

const GArray *symbols_sources(symbols *names, location *where) {
  if (where->sources) return where->sources;
  where->sources = g_array_new(FALSE, FALSE, sizeof(source_frame));
  guint module = where->frame.module;
  if (module) {
    progress_show("reading names from %s", module_at(names->from, module)->path.bytes);
    module_names_sources(open_module(names, module), instruction_of(where->frame), where->sources);
  }
  if (!where->sources->len) {
    source_frame function = symbols_function(names, where->frame);
    g_array_append_val(where->sources, function);
  }
  return where->sources;
}

const char *symbols_excuse(const symbols *names, guint module) {
  return names->modules[module] ? module_names_excuse(names->modules[module]) : NULL;
}
