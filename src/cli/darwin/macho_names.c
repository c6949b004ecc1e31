// Names a module's functions from the Mach-O file, or the dSYM bundle, that has its UUID and the most
// symbols.

#include <ftw.h>

#include "cli/darwin/macho_symbols.h"
#include "cli/darwin/system.h"
#include "cli/message.h"
#include "cli/report/debug_paths.h"
#include "cli/report/module_names.h"
#include "cli/report/words.h"

struct module_names {
  uint8_t uuid[MACHO_UUID_BYTES];
  macho_symbols *table;  // NULL if no file has the UUID
  const char *excuse;
};

static GHashTable *by_uuid;  // the best macho_slice that has been seen of each build; they stay open

static char *uuid_of(const macho_slice *slice) {
  return hex_of((capture_text){(const char *)slice->image.uuid, slice->image.uuid ? MACHO_UUID_BYTES : 0},
                "");
}

static macho_slice *keep(const macho_slice *slice) {
  g_bytes_ref(slice->bytes);
  return g_memdup2(slice, sizeof *slice);
}

static int index_file(const char *path, const struct stat *facts, int type, struct FTW *depth) {
  (void)facts, (void)type, (void)depth;
  g_autoptr(GArray) slices = macho_open(path);
  for (guint index = 0; index < slices->len; index++) {
    const macho_slice *slice = &g_array_index(slices, macho_slice, index);
    g_autofree char *uuid = uuid_of(slice);
    const macho_slice *rival = g_hash_table_lookup(by_uuid, uuid);
    if (*uuid && (!rival || slice->image.symbol_count > rival->image.symbol_count))
      g_hash_table_insert(by_uuid, g_steal_pointer(&uuid), keep(slice));
  }
  return 0;
}

// A dSYM bundle is a folder, so a file and a folder are taken alike.
static void index_paths(char *const *paths) {
  enum { OPEN_FOLDERS = 16 };
  for (; paths && *paths; paths++) nftw(*paths, index_file, OPEN_FOLDERS, 0);
}

static void index_user_paths_once(void) {
  if (by_uuid) return;
  by_uuid = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  index_paths(user_folders);
  index_paths(user_files);
}

bool is_debug_file(const char *path) {
  g_autoptr(GArray) slices = macho_open(path);
  return slices->len || g_file_test(path, G_FILE_TEST_IS_DIR);
}

static const macho_slice *slice_of(const GArray *slices, const capture_module *module) {
  for (guint index = 0; index < slices->len && module->build_id.length == MACHO_UUID_BYTES; index++) {
    const macho_slice *slice = &g_array_index(slices, macho_slice, index);
    if (slice->image.uuid && memcmp(slice->image.uuid, module->build_id.bytes, MACHO_UUID_BYTES) == 0)
      return slice;
  }
  return NULL;
}

void debug_files_name_strangers(const capture *from) {
  for (char **each = user_files; each && *each; each++) {
    g_autoptr(GArray) slices = macho_open(*each);
    bool is_stranger = slices->len;
    for (guint index = 1; index < from->module_table->len; index++)
      is_stranger &= !slice_of(slices, module_at(from, index));
    if (is_stranger) say("not using %s: it is from another build than any module in the capture", *each);
  }
}

module_names *module_names_open(const capture_module *module, const capture_process *process) {
  (void)process;
  module_names *names = g_new0(module_names, 1);
  if (module->build_id.length != MACHO_UUID_BYTES) {
    names->excuse = "has no UUID, so no file can be known to be its own";
    return names;
  }
  memcpy(names->uuid, module->build_id.bytes, MACHO_UUID_BYTES);
  g_autofree char *bundle = g_strconcat(module->path.bytes, ".dSYM", NULL);
  index_user_paths_once();
  index_file(module->path.bytes, NULL, FTW_F, NULL);
  index_paths((char *[]){bundle, NULL});

  g_autofree char *uuid = hex_of(module->build_id, "");
  const macho_slice *best = g_hash_table_lookup(by_uuid, uuid);
  g_autoptr(GArray) at_its_path = macho_open(module->path.bytes);
  const macho_slice *code = slice_of(at_its_path, module);
  if (!best) {
    names->excuse = at_its_path->len ? EXCUSE_FILE_CHANGED : EXCUSE_FILE_MISSING;
    return names;
  }
  names->table = macho_symbols_read(best, code ? code : best);
  names->excuse =
      macho_has_local_symbols(best)
          ? "is named by function alone, as is all code on macOS; `atos -o FILE OFFSET` gives a line"
          : "is stripped; give an unstripped copy or its dSYM bundle as --debug-file";
  return names;
}

const char *module_names_symbol(const module_names *names, uint64_t address) {
  return names->table ? macho_symbols_find(names->table, address)
                      : symbol_in_shared_cache(names->uuid, address);
}

// No library that macOS has reads DWARF.
void module_names_sources(module_names *names, uint64_t address, GArray *frames) {
  (void)names, (void)address, (void)frames;
}

const char *module_names_excuse(const module_names *names) {
  return names->excuse;
}
