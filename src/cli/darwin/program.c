// Tells from a program's mode, Mach-O header and signature whether dyld will insert a library into it.

#include "cli/program.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/darwin/macho_file.h"
#include "cli/darwin/system.h"
#include "cli/message.h"

#define IGNORED ", so dyld ignores DYLD_INSERT_LIBRARIES; "
#define SIGN_A_COPY "sign a copy anew with `codesign --force --deep --sign - COPY`"

enum { RESTRICTED = 0x800, VALIDATES_LIBRARIES = 0x2000, HARDENED = 0x10000 };

typedef struct {
  uint32_t flags;
  char *entitlements;  // as XML; may be NULL
} signature;

// A signature is an index of blobs, each of which starts with its kind and its length.
static signature signature_of(const macho_slice *slice) {
  enum { CODE_DIRECTORY = 0, ENTITLEMENTS = 5, MOST_BLOBS = 64 };
  enum { LENGTH_AT = 4, CONTENT_AT = 8, COUNT_AT = 8, INDEX_AT = 12, FLAGS_AT = 12, ENTRY_BYTES = 8 };
  signature found = {0};
  uint64_t start = slice->image.signature.offset;
  uint32_t count = slice->image.signature.size ? big_endian_at(slice->bytes, start + COUNT_AT) : 0;
  for (uint32_t index = 0; index < MIN(count, MOST_BLOBS); index++) {
    uint64_t entry = start + INDEX_AT + index * ENTRY_BYTES;
    uint32_t slot = big_endian_at(slice->bytes, entry);
    uint64_t blob = start + big_endian_at(slice->bytes, entry + sizeof slot);
    if (slot == CODE_DIRECTORY) found.flags = big_endian_at(slice->bytes, blob + FLAGS_AT);
    if (slot != ENTITLEMENTS || found.entitlements) continue;
    size_t length = excess(big_endian_at(slice->bytes, blob + LENGTH_AT), CONTENT_AT);
    found.entitlements = g_strndup((const char *)bytes_at(slice->bytes, blob + CONTENT_AT, length), length);
  }
  return found;
}

static bool is_entitled(const char *entitlements, const char *right) {
  g_autofree char *pattern =
      g_strdup_printf("<key>\\Qcom.apple.security.cs.%s\\E</key>\\s*<true\\s*/>", right);
  return entitlements && g_regex_match_simple(pattern, entitlements, G_REGEX_RAW, 0);
}

// `obstacle` gets the rest of a sentence about the program.
static program_verdict inspect_slice(const macho_slice *slice, const char **obstacle) {
  signature signed_as = signature_of(slice);
  g_autofree char *entitlements = signed_as.entitlements;
  if (slice->image.has_restrict_segment) {
    *obstacle = "has a __RESTRICT segment" IGNORED "use a build without it";
  } else if (signed_as.flags & RESTRICTED) {
    *obstacle = "is signed as restricted" IGNORED SIGN_A_COPY;
  } else if (signed_as.flags & HARDENED && !is_entitled(entitlements, "allow-dyld-environment-variables")) {
    *obstacle = "has the hardened runtime" IGNORED SIGN_A_COPY;
  } else if (signed_as.flags & (HARDENED | VALIDATES_LIBRARIES) &&
             !is_entitled(entitlements, "disable-library-validation")) {
    *obstacle =
        "loads only libraries that Apple or its own maker signed, so it runs without poolhall; " SIGN_A_COPY;
    return PROGRAM_SANITIZED;
  }
  return *obstacle ? PROGRAM_UNREACHABLE : PROGRAM_PLAIN;
}

static program_verdict inspect_binary(const char *path, const char **obstacle) {
  struct stat facts;
  if (is_protected_by_sip(path)) {
    *obstacle =
        "is under System Integrity Protection, so dyld removes DYLD_INSERT_LIBRARIES for it and for all that "
        "it "
        "starts; give poolhall the game's own program";
  } else if (stat(path, &facts) == 0 && ((facts.st_mode & S_ISUID && facts.st_uid != getuid()) ||
                                         (facts.st_mode & S_ISGID && facts.st_gid != getgid()))) {
    *obstacle = "is setuid or setgid" IGNORED "run a plain copy of it";
  }
  if (*obstacle) return PROGRAM_UNREACHABLE;
  // Which image runs is the kernel's choice, and they are signed alike.
  g_autoptr(GArray) slices = macho_open(path);
  program_verdict verdict = PROGRAM_PLAIN;
  for (guint index = 0; index < slices->len && !*obstacle; index++)
    verdict = inspect_slice(&g_array_index(slices, macho_slice, index), obstacle);
  return verdict;
}

// `env` is not looked through: it is protected itself.
static char *interpreter_of(const char *path) {
  char word[512];
  FILE *script = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
  if (!script) return NULL;
  bool found = fscanf(script, "#!%511s", word) == 1;
  fclose(script);
  return found ? g_strdup(word) : NULL;
}

program_verdict program_inspect(const char *name, char **cause) {
  g_autofree char *inside = g_build_filename(name, "Contents", "MacOS", NULL);
  g_autofree char *path = g_find_program_in_path(name);
  if (!path && g_file_test(inside, G_FILE_TEST_IS_DIR))
    fail_usage("%s is a bundle; give poolhall the program in %s", name, inside);
  if (!path) return PROGRAM_PLAIN;
  g_autofree char *interpreter = interpreter_of(path);
  const char *obstacle = NULL;
  program_verdict verdict = inspect_binary(interpreter ? interpreter : path, &obstacle);
  if (obstacle && interpreter)
    *cause = g_strdup_printf("%s, the interpreter of %s, %s", interpreter, name, obstacle);
  if (obstacle && !interpreter) *cause = g_strdup_printf("%s %s", name, obstacle);
  return verdict;
}
