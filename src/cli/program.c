// Tells from a program's mode and ELF headers whether a preloaded malloc will serve it.

#include "cli/program.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cli/preload.h"
#include "cli/report/words.h"
#include "cli/system.h"

static const char *const rival_prefixes[] = {"libjemalloc",        "libtcmalloc", "libmimalloc",
                                             "libsnmalloc",        "librpmalloc", "libhoard",
                                             "libtbbmalloc_proxy", NULL};
static const char *const sanitizer_prefixes[] = {"libasan", "liblsan", "libtsan", "libclang_rt.asan", NULL};

typedef struct {
  bool is_elf;
  GElf_Ehdr header;
  bool is_dynamic;
  bool defines_malloc;
  const char *rival;      // a library that it needs, interned
  const char *sanitizer;  // likewise
} elf_facts;

static bool defines_malloc(Elf *elf, Elf_Scn *symbols, size_t index) {
  GElf_Shdr header;
  GElf_Sym symbol;
  return gelf_getshdr(symbols, &header) && gelf_getsym(elf_getdata(symbols, NULL), (int)index, &symbol) &&
         symbol.st_shndx != SHN_UNDEF &&
         g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), "malloc") == 0;
}

// Walks malloc's chain in one of the loader's hash tables: a large program has too many symbols to read all.
static bool hash_holds_malloc(Elf *elf, const GElf_Shdr *header, const Elf_Data *table) {
  enum { BUCKET_COUNT, FIRST_SYMBOL, FILTER_LENGTH, GNU_HEADER_WORDS = 4, OLD_HEADER_WORDS = 2 };
  const GElf_Word *words = table ? table->d_buf : NULL;
  size_t count = words ? table->d_size / sizeof *words : 0;
  if (count < GNU_HEADER_WORDS || !words[BUCKET_COUNT]) return false;
  bool is_gnu = header->sh_type == SHT_GNU_HASH;
  size_t filter_words =
      (size_t)words[FILTER_LENGTH] * gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT) / sizeof *words;
  size_t buckets = is_gnu ? GNU_HEADER_WORDS + filter_words : OLD_HEADER_WORDS;
  size_t chains = buckets + words[BUCKET_COUNT];
  if (chains > count) return false;
  size_t index =
      words[buckets + (is_gnu ? elf_gnu_hash("malloc") : elf_hash("malloc")) % words[BUCKET_COUNT]];
  for (size_t steps = 0; index && steps < count; steps++) {
    if (defines_malloc(elf, elf_getscn(elf, header->sh_link), index)) return true;
    size_t link = chains + index - (is_gnu ? words[FIRST_SYMBOL] : 0);
    if (link >= count || (is_gnu && words[link] & 1)) break;
    index = is_gnu ? index + 1 : words[link];
  }
  return false;
}

static void read_needs(Elf *elf, Elf_Data *data, size_t strings, elf_facts *facts) {
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(data, index, &entry); index++) {
    // The loader itself, run as a program, names no loader but does preload.
    if (entry.d_tag == DT_SONAME) facts->is_dynamic = true;
    const char *needed = entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : NULL;
    if (!needed) continue;
    g_autofree char *name = g_path_get_basename(needed);
    if (starts_with_any(name, rival_prefixes)) facts->rival = g_intern_string(name);
    if (starts_with_any(name, sanitizer_prefixes)) facts->sanitizer = g_intern_string(name);
  }
}

// A FIFO would block the caller, and only a regular file can be run.
static int open_program(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static elf_facts read_elf(const char *path) {
  elf_facts facts = {0};
  int file = open_program(path);
  if (file < 0) return facts;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  GElf_Phdr segment;
  facts.is_elf = gelf_getehdr(elf, &facts.header) && gelf_getphdr(elf, 0, &segment);
  for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
    facts.is_dynamic |= segment.p_type == PT_INTERP;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
    if (header.sh_type == SHT_GNU_HASH || header.sh_type == SHT_HASH)
      facts.defines_malloc |= hash_holds_malloc(elf, &header, elf_getdata(section, NULL));
    if (header.sh_type == SHT_DYNAMIC) read_needs(elf, elf_getdata(section, NULL), header.sh_link, &facts);
  }
  elf_end(elf);
  close(file);
  return facts;
}

// Gives the program that a script's first line names, or NULL if `path` is no script.
static char *interpreter_of(const char *path) {
  enum { KERNEL_LINE_BYTES = 256 };
  char line[KERNEL_LINE_BYTES + 1] = {0};
  int file = open_program(path);
  if (file < 0) return NULL;
  ssize_t length = read(file, line, KERNEL_LINE_BYTES);
  close(file);
  if (length < 0 || !g_str_has_prefix(line, "#!")) return NULL;
  line[strcspn(line, "\n")] = '\0';
  char *rest = NULL;
  const char *word = strtok_r(line + 2, " \t", &rest);
  if (!word || !g_str_has_suffix(word, "/env")) return g_strdup(word);
  do word = strtok_r(NULL, " \t", &rest);
  while (word && (word[0] == '-' || strchr(word, '=')));
  return word ? g_find_program_in_path(word) : NULL;
}

// The loader ignores LD_PRELOAD only when exec really raises the process's rights.
static const char *privilege_of(const char *path) {
  struct stat status;
  struct statvfs mount;
  if (stat(path, &status) != 0 || statvfs(path, &mount) != 0 || (mount.f_flag & ST_NOSUID)) return NULL;
  if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1) return NULL;
  if ((status.st_mode & S_ISUID) && status.st_uid != getuid()) return "is setuid";
  if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
    return "is setgid";
  if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0) return "has file capabilities";
  return NULL;
}

static const char *architecture_of(const GElf_Ehdr *header) {
  switch (header->e_machine) {
    case EM_386:
      return "32-bit x86";
    case EM_X86_64:
      return header->e_ident[EI_CLASS] == ELFCLASS64 ? "x86-64" : "x32";
    case EM_ARM:
      return "32-bit Arm";
    case EM_AARCH64:
      return "64-bit Arm";
    default:
      return "another architecture";
  }
}

// `subject` is what to call the file.
static program_verdict inspect_binary(const char *path, const char *subject, char **cause) {
  const char *privilege = privilege_of(path);
  if (privilege) {
    *cause = g_strdup_printf("%s %s, so the loader ignores LD_PRELOAD; run a plain copy of it", subject,
                             privilege);
    return PROGRAM_UNREACHABLE;
  }
  elf_facts facts = read_elf(path);
  if (!facts.is_elf) return PROGRAM_PLAIN;
  GElf_Ehdr ours = read_elf(own_path()).header;
  if (facts.header.e_machine == EM_386 && ours.e_machine == EM_X86_64) {
    g_autofree char *library = preload_find_library();
    if (!preload_serves_32_bits(library)) {
      *cause = g_strdup_printf(
          "%s is built for 32-bit x86, and this poolhall has no 32-bit library; "
          "install gcc-multilib, then poolhall again",
          subject);
      return PROGRAM_UNREACHABLE;
    }
  } else if (facts.header.e_machine != ours.e_machine ||
             facts.header.e_ident[EI_CLASS] != ours.e_ident[EI_CLASS]) {
    *cause = g_strdup_printf("%s is built for %s and this poolhall for %s, so it cannot be preloaded there",
                             subject, architecture_of(&facts.header), architecture_of(&ours));
    return PROGRAM_UNREACHABLE;
  }
  if (!facts.is_dynamic) {
    *cause =
        g_strdup_printf("%s is statically linked, so nothing can be preloaded; use a dynamic build", subject);
    return PROGRAM_UNREACHABLE;
  }
  if (facts.defines_malloc) {
    *cause = g_strdup_printf("%s brings its own malloc, which no preloaded library can replace", subject);
    return PROGRAM_UNREACHABLE;
  }
  if (facts.sanitizer) {
    *cause = g_strdup_printf("%s brings its own malloc in %s, and that sanitizer allows no other", subject,
                             facts.sanitizer);
    return PROGRAM_SANITIZED;
  }
  if (facts.rival) {
    *cause = g_strdup_printf("%s brings its own malloc in %s", subject, facts.rival);
    return PROGRAM_LINKS_RIVAL;
  }
  return PROGRAM_PLAIN;
}

program_verdict program_inspect(const char *name, char **cause) {
  enum { KERNEL_SCRIPT_DEPTH = 5 };
  g_autofree char *path = g_find_program_in_path(name);
  if (!path) return PROGRAM_PLAIN;
  int depth = 0;
  for (char *interpreter; depth < KERNEL_SCRIPT_DEPTH && (interpreter = interpreter_of(path)); depth++) {
    g_free(path);
    path = interpreter;
  }
  g_autofree char *subject =
      depth ? g_strdup_printf("%s, the interpreter of %s,", path, name) : g_strdup(name);
  return inspect_binary(path, subject, cause);
}
