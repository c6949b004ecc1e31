#include "cli/report/debug_files.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/message.h"
#include "cli/report/debug_paths.h"
#include "cli/report/module_names.h"
#include "cli/report/progress.h"
#include "cli/report/words.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

static GHashTable *user_path_by_build_id;  // filled at first need, as walking the folders takes time

static Elf *open_descriptor(int descriptor) {
  if (descriptor < 0) return NULL;
  elf_version(EV_CURRENT);
  Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  if (file && (elf_kind(file) != ELF_K_ELF || elf_cntl(file, ELF_C_FDREAD) != 0))
    g_clear_pointer(&file, elf_end);
  close(descriptor);
  return file;
}

static Elf *open_elf(const char *path) {
  // Paths come from the capture, and just opening a pipe or a device may block or do something.
  if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) return NULL;
  return open_descriptor(open(path, O_RDONLY | O_CLOEXEC));
}

// The caller frees it. Empty if there is none.
static char *build_id_of(Elf *file) {
  const void *bytes = NULL;
  ssize_t length = file ? dwelf_elf_gnu_build_id(file, &bytes) : 0;
  return hex_of((capture_text){bytes, length > 0 ? (size_t)length : 0}, "");
}

Elf_Scn *elf_section(Elf *file, GElf_Word type, const char *name) {
  size_t names = 0;
  if (!file || elf_getshdrstrndx(file, &names) != 0) return NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != type) continue;
    if (!name || g_strcmp0(elf_strptr(file, names, header.sh_name), name) == 0) return section;
  }
  return NULL;
}

static bool has_dwarf(Elf *file) {
  return elf_section(file, SHT_PROGBITS, ".debug_info") || elf_section(file, SHT_PROGBITS, ".zdebug_info");
}

enum { KNOWS_NOTHING, KNOWS_EXPORTS, KNOWS_FUNCTIONS, KNOWS_LINES };

static int knowledge_of(Elf *file) {
  // The file that debug files share may hold strings alone.
  if (has_dwarf(file) || elf_section(file, SHT_PROGBITS, ".debug_str")) return KNOWS_LINES;
  if (elf_section(file, SHT_SYMTAB, NULL)) return KNOWS_FUNCTIONS;
  return elf_section(file, SHT_DYNSYM, NULL) ? KNOWS_EXPORTS : KNOWS_NOTHING;
}

static Elf *if_knows(Elf *file, int least) {
  if (knowledge_of(file) < least) g_clear_pointer(&file, elf_end);
  return file;
}

static Elf *if_of_build(Elf *file, const char *build_id) {
  g_autofree char *found = build_id_of(file);
  if (strcmp(found, build_id) != 0) g_clear_pointer(&file, elf_end);
  return file;
}

static int index_user_file(const char *path, const struct stat *facts, int type, struct FTW *depth) {
  (void)facts, (void)depth;
  progress_show("looking through %s", path);
  Elf *file = type == FTW_F ? open_elf(path) : NULL;
  if (!file) return 0;
  // A stripped copy shares its build id with the file that has the names.
  g_autofree char *build_id = build_id_of(file);
  Elf *rival = open_elf(g_hash_table_lookup(user_path_by_build_id, build_id));
  if (*build_id && knowledge_of(file) > knowledge_of(rival))
    g_hash_table_insert(user_path_by_build_id, g_strdup(build_id), g_strdup(path));
  elf_end(rival);
  elf_end(file);
  return 0;
}

static Elf *open_from_user(const char *build_id) {
  enum { OPEN_FOLDERS = 16 };
  if (!user_path_by_build_id) {
    user_path_by_build_id = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **each = user_folders; each && *each; each++) nftw(*each, index_user_file, OPEN_FOLDERS, 0);
    for (char **each = user_files; each && *each; each++) index_user_file(*each, NULL, FTW_F, NULL);
  }
  return if_of_build(open_elf(g_hash_table_lookup(user_path_by_build_id, build_id)), build_id);
}

// The client is loaded only when asked for: it brings curl, which would slow every start of the command.
static Elf *open_from_debuginfod(const char *build_id) {
  const char *servers = g_getenv("DEBUGINFOD_URLS");
  void *library = servers && *servers ? dlopen("libdebuginfod.so.1", RTLD_NOW) : NULL;
  if (!library) return NULL;
  static void *client;
  void *(*begin)(void) = dlsym(library, "debuginfod_begin");
  int (*find)(void *, const char *, int, char **) = dlsym(library, "debuginfod_find_debuginfo");
  if (!client && begin) client = begin();
  progress_show_now("asking debuginfod for build %s", build_id);
  // A length of 0 means that the id is in hexadecimal.
  return client && find ? open_descriptor(find(client, build_id, 0, NULL)) : NULL;
}

static Elf *open_by_build_id(const char *build_id) {
  if (strlen(build_id) <= 2) return NULL;
  g_autofree char *path =
      g_strdup_printf(SYSTEM_DEBUG_FOLDER "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
  Elf *file = if_of_build(open_elf(path), build_id);
  return file ? file : if_knows(open_from_user(build_id), KNOWS_FUNCTIONS);
}

static Elf *if_checksum_is(Elf *file, GElf_Word checksum) {
  size_t size = 0;
  const char *bytes = file ? elf_rawfile(file, &size) : NULL;
  if (!bytes || crc32_z(0, (const Bytef *)bytes, size) != checksum) g_clear_pointer(&file, elf_end);
  return file;
}

static Elf *open_by_debuglink(Elf *code, const char *code_path, const char *build_id) {
  GElf_Word checksum = 0;
  const char *name = code ? dwelf_elf_gnu_debuglink(code, &checksum) : NULL;
  if (!name) return NULL;
  g_autofree char *home = g_path_get_dirname(code_path);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(paths, g_build_filename(home, name, NULL));
  g_ptr_array_add(paths, g_build_filename(home, ".debug", name, NULL));
  g_ptr_array_add(paths, g_build_filename(SYSTEM_DEBUG_FOLDER, home, name, NULL));
  for (char **each = user_folders; each && *each; each++)
    g_ptr_array_add(paths, g_build_filename(*each, name, NULL));
  for (char **each = user_files; each && *each; each++) g_ptr_array_add(paths, g_strdup(*each));
  for (guint index = 0; index < paths->len; index++) {
    Elf *file = open_elf(paths->pdata[index]);
    file = *build_id ? if_of_build(file, build_id) : if_checksum_is(file, checksum);
    file = if_knows(file, KNOWS_FUNCTIONS);
    if (file) return file;
  }
  return NULL;
}

// All that can be said of a file with no build id.
static bool is_untouched(const capture_module *module, const capture_process *process) {
  struct stat facts;
  if (stat(module->path.bytes, &facts) != 0) return false;
  if (!module->modified_ns) return nanoseconds_of(facts.st_ctim) <= process->started_ns;
  return nanoseconds_of(facts.st_mtim) == module->modified_ns &&
         (uint64_t)facts.st_size == module->file_bytes;
}

module_files debug_files_find(const capture_module *module, const capture_process *process) {
  g_autofree char *build_id = hex_of(module->build_id, "");
  module_files found = {.code = open_elf(module->path.bytes)};
  if (found.code) {
    found.code = if_of_build(found.code, build_id);
    if (!*build_id && !is_untouched(module, process)) g_clear_pointer(&found.code, elf_end);
    found.changed = !found.code;
  }
  if (!found.code && *build_id) found.code = open_from_user(build_id);
  if (has_dwarf(found.code)) found.debug = found.code;
  if (!found.debug) found.debug = open_by_build_id(build_id);
  if (!found.debug) found.debug = open_by_debuglink(found.code, module->path.bytes, build_id);
  if (!found.debug && *build_id) found.debug = if_of_build(open_from_debuginfod(build_id), build_id);
  return found;
}

Dwarf *debug_files_read_dwarf(Elf *debug) {
  Dwarf *dwarf = debug ? dwarf_begin_elf(debug, DWARF_C_READ, NULL) : NULL;
  const char *shared_path = NULL;
  const void *id_bytes = NULL;
  ssize_t id_length = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &shared_path, &id_bytes) : 0;
  if (id_length <= 0) return dwarf;
  // Left to itself, libdw would take any file at that path, of whatever build.
  g_autofree char *build_id = hex_of((capture_text){id_bytes, (size_t)id_length}, "");
  Elf *shared = if_of_build(open_elf(shared_path), build_id);
  if (!shared) shared = open_by_build_id(build_id);
  if (!shared) shared = if_of_build(open_from_debuginfod(build_id), build_id);
  Dwarf *shared_dwarf = shared ? dwarf_begin_elf(shared, DWARF_C_READ, NULL) : NULL;
  if (shared_dwarf) {
    dwarf_setalt(dwarf, shared_dwarf);
    return dwarf;
  }
  say("file names and lines are missing: the debug information needs %s", shared_path);
  dwarf_end(dwarf);
  return NULL;
}

bool is_debug_file(const char *path) {
  Elf *file = open_elf(path);
  bool opened = file;
  elf_end(file);
  return opened;
}

void debug_files_name_strangers(const capture *from) {
  for (char **each = user_files; each && *each; each++) {
    Elf *file = open_elf(*each);
    g_autofree char *build_id = build_id_of(file);
    elf_end(file);
    bool belongs = false;
    for (guint index = 1; index < from->module_table->len && !belongs; index++) {
      g_autofree char *wanted = hex_of(module_at(from, index)->build_id, "");
      belongs = strcmp(wanted, build_id) == 0;
    }
    if (!*build_id) {
      say("%s has no build id, so it is used only if a module's debug link vouches for it", *each);
    } else if (!belongs) {
      say("not using %s: it is from another build than any module in the capture", *each);
    }
  }
}
