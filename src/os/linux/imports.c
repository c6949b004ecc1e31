#include "os/linux/imports.h"

#include <string.h>
#include <sys/mman.h>

#include "os/linux/syscall.h"
#include "os/os.h"

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, ADDRESS_SLOT = R_X86_64_GLOB_DAT };
#elif defined(__i386__)
enum { CALL_SLOT = R_386_JMP_SLOT, ADDRESS_SLOT = R_386_GLOB_DAT };
#elif defined(__aarch64__)
enum { CALL_SLOT = R_AARCH64_JUMP_SLOT, ADDRESS_SLOT = R_AARCH64_GLOB_DAT };
#endif

#if UINTPTR_MAX > UINT32_MAX
typedef ElfW(Rela) relocation;
enum { TABLE_TAG = DT_RELA, TABLE_BYTES_TAG = DT_RELASZ, SYMBOL_SHIFT = 32 };
#else
typedef ElfW(Rel) relocation;
enum { TABLE_TAG = DT_REL, TABLE_BYTES_TAG = DT_RELSZ, SYMBOL_SHIFT = 8 };
#endif

typedef struct {
  const char *name;
  const void *from, *to;
} change;

static bool segment_holds(const struct dl_phdr_info *module, uint32_t type, uintptr_t address, size_t unit) {
  for (const ElfW(Phdr) *each = module->dlpi_phdr; each < module->dlpi_phdr + module->dlpi_phnum; each++) {
    uintptr_t start = module->dlpi_addr + each->p_vaddr;
    if (each->p_type == type && address >= start && address < round_down(start + each->p_memsz, unit))
      return true;
  }
  return false;
}

// A slot that is not bound yet points back into its own module.
static void redirect(const struct dl_phdr_info *module, uintptr_t *slot, bool may_be_unbound,
                     const change *wanted) {
  if (*slot != (uintptr_t)wanted->from && !(may_be_unbound && segment_holds(module, PT_LOAD, *slot, 1)))
    return;
  uintptr_t page = round_down((uintptr_t)slot, os_page_size());
  bool is_sealed = segment_holds(module, PT_GNU_RELRO, (uintptr_t)slot, os_page_size());
  if (is_sealed && syscall_failed(SYSCALL(mprotect, page, os_page_size(), PROT_READ | PROT_WRITE))) return;
  __atomic_store_n(slot, (uintptr_t)wanted->to, __ATOMIC_RELEASE);
  if (is_sealed) SYSCALL(mprotect, page, os_page_size(), PROT_READ);
}

static uintptr_t dynamic_value(const ElfW(Dyn) * entry, long tag) {
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

// The loader relocates these in place, unless the table is read-only.
static const void *dynamic_address(const struct dl_phdr_info *module, const ElfW(Dyn) * entries, long tag) {
  uintptr_t value = dynamic_value(entries, tag);
  return (const void *)(value && value < module->dlpi_addr ? value + module->dlpi_addr : value);
}

static void redirect_in_table(const struct dl_phdr_info *module, const ElfW(Dyn) * entries, const long *tags,
                              const change *wanted) {
  const ElfW(Sym) *symbols = dynamic_address(module, entries, DT_SYMTAB);
  const char *names = dynamic_address(module, entries, DT_STRTAB);
  const relocation *table = dynamic_address(module, entries, tags[0]);
  size_t count = table && symbols && names ? dynamic_value(entries, tags[1]) / sizeof *table : 0;
  for (size_t index = 0; index < count; index++) {
    uintptr_t type = table[index].r_info & (((uintptr_t)1 << SYMBOL_SHIFT) - 1);
    if ((type == CALL_SLOT || type == ADDRESS_SLOT) &&
        strcmp(names + symbols[table[index].r_info >> SYMBOL_SHIFT].st_name, wanted->name) == 0)
      redirect(module, (uintptr_t *)(module->dlpi_addr + table[index].r_offset), type == CALL_SLOT, wanted);
  }
}

void linux_redirect_import(const struct dl_phdr_info *module, const char *name, const void *from,
                           const void *to) {
  change wanted = {name, from, to};
  for (const ElfW(Phdr) *each = module->dlpi_phdr; each < module->dlpi_phdr + module->dlpi_phnum; each++) {
    if (each->p_type != PT_DYNAMIC) continue;
    const ElfW(Dyn) *entries = (const ElfW(Dyn) *)(module->dlpi_addr + each->p_vaddr);
    redirect_in_table(module, entries, (const long[]){DT_JMPREL, DT_PLTRELSZ}, &wanted);
    redirect_in_table(module, entries, (const long[]){TABLE_TAG, TABLE_BYTES_TAG}, &wanted);
  }
}
