// Finds our own files, and puts a library into LD_PRELOAD whatever its path is made of.

#include "cli/preload.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/system.h"
#include "os/system.h"

// The loader expands names after a dollar sign, and has no quoting.
#define LOADER_SYNTAX OS_PRELOAD_SEPARATORS "$"
// Beside a library, with a link to its right width under each name that the loader has for a processor.
#define PLATFORMS_FOLDER "poolhall-platforms"

char *preload_find_file(const char *name) {
  g_autofree char *folder = g_path_get_dirname(own_path());
  g_autofree char *beside = g_canonicalize_filename(name, folder);
  if (access(beside, R_OK) == 0) return g_steal_pointer(&beside);
  g_autofree char *in_lib = g_strconcat("../lib/", name, NULL);
  g_autofree char *installed = g_canonicalize_filename(in_lib, folder);
  if (access(installed, R_OK) == 0) return g_steal_pointer(&installed);
  fail("cannot read %s or %s; build or install poolhall again", beside, installed);
}

char *preload_find_library(void) {
  return preload_find_file(OS_LIBRARY_NAME);
}

// Others may read the folder, as a launcher may change user. Whoever could write to it would choose
// the code that we load.
static void make_own_folder(const char *folder) {
  const mode_t mode = S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH;
  mode_t mask = umask(0);
  int problem = mkdir(folder, mode) == 0 ? 0 : errno;
  umask(mask);
  if (problem && problem != EEXIST) fail("cannot make %s: %s", folder, g_strerror(problem));
  struct stat status;
  if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)))
    fail("%s is not a folder that only you can write to; remove it or set TMPDIR", folder);
}

char *preload_own_folder(const char *inside) {
  const char *temporary = g_get_tmp_dir();
  if (strpbrk(temporary, LOADER_SYNTAX) || !g_path_is_absolute(temporary) ||
      access(temporary, W_OK | X_OK) != 0)
    temporary = "/tmp";
  GString *path = g_string_new(NULL);
  g_string_printf(path, "%s/poolhall-%u", temporary, geteuid());
  make_own_folder(path->str);
  g_auto(GStrv) steps = g_strsplit(inside, "/", -1);
  for (char **step = steps; *step; step++)
    make_own_folder(g_string_append(g_string_append_c(path, '/'), *step)->str);
  return g_string_free(path, FALSE);
}

// A link, unlike a bare name with LD_LIBRARY_PATH, also serves paths with colons, and launchers that
// overwrite LD_LIBRARY_PATH. It is named after its target, so every run shares it.
static char *plain_name(const char *library) {
  enum { DIGEST_LETTERS = 16 };
  if (!strpbrk(library, LOADER_SYNTAX)) return g_strdup(library);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, library, -1);
  digest[DIGEST_LETTERS] = '\0';
  g_autofree char *folder = preload_own_folder(digest);
  g_autofree char *name = g_path_get_basename(library);
  char *link = g_build_filename(folder, g_strdelimit(name, LOADER_SYNTAX, '_'), NULL);
  if (symlink(library, link) != 0 && errno != EEXIST) fail("cannot make %s: %s", link, g_strerror(errno));
  return link;
}

bool preload_serves_32_bits(const char *library) {
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *name = g_path_get_basename(library);
  g_autofree char *narrow = g_build_filename(folder, PLATFORMS_FOLDER, "i686", name, NULL);
  return access(narrow, R_OK) == 0;
}

// Steam's container expands $PLATFORM for each width and brings in the files that it finds. $LIB would
// serve too, but every distribution spells it in its own way.
char *preload_name(const char *library) {
  if (!preload_serves_32_bits(library)) return plain_name(library);
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *name = g_path_get_basename(library);
  g_autofree char *platforms = g_build_filename(folder, PLATFORMS_FOLDER, NULL);
  g_autofree char *plain = plain_name(platforms);
  return g_build_filename(plain, "${PLATFORM}", name, NULL);
}

void preload_add(const char *name) {
  const char *before = g_getenv(OS_PRELOAD_VARIABLE);
  g_auto(GStrv) others = g_strsplit_set(before ? before : "", OS_PRELOAD_SEPARATORS, -1);
  g_autoptr(GString) list = g_string_new(name);
  for (char **other = others; *other; other++) {
    if (**other && strcmp(*other, name) != 0) g_string_append_printf(list, ":%s", *other);
  }
  g_setenv(OS_PRELOAD_VARIABLE, list->str, TRUE);
}
