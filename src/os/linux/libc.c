// Finds and rebinds libc's functions through the symbol tables in memory. dlsym would take the loader's
// lock, allocate, clear dlerror, and may itself be wrapped.

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "os/linux/syscall.h"
#include "os/os.h"

typedef ElfW(Sym) symbol;

typedef struct {
  uintptr_t bias;
  symbol *symbols;
  const char *names;
  const ElfW(Half) * versions;
  const uint32_t *hashes;  // the DT_GNU_HASH table
} symbol_table;

static symbol_table table_of(const struct link_map *module) {
  symbol_table table = {.bias = module->l_addr};
  for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
    // The loader relocates these in place, unless the table is read-only.
    uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < table.bias ? table.bias : 0);
    if (entry->d_tag == DT_SYMTAB) table.symbols = (symbol *)address;
    if (entry->d_tag == DT_STRTAB) table.names = (const char *)address;
    if (entry->d_tag == DT_VERSYM) table.versions = (const ElfW(Half) *)address;
    if (entry->d_tag == DT_GNU_HASH) table.hashes = (const uint32_t *)address;
  }
  return table;
}

static const struct link_map *libc_module(void) {
  const struct link_map *module = _r_debug.r_map;
  while (module && !strstr(module->l_name, "/libc.so.6")) module = module->l_next;
  if (!module) abort();
  return module;
}

// A fully static program has none. It can use the engine's allocators, which never come here.
#pragma weak _DYNAMIC

static const struct link_map *own_module(void) {
  const struct link_map *module = _r_debug.r_map;
  while (module && module->l_ld != _DYNAMIC) module = module->l_next;
  if (!module) abort();
  return module;
}

// Gives the default version of a name, or failing that an older one.
static symbol *find_symbol(const symbol_table *table, const char *name) {
  enum { HASH_SEED = 5381, HASH_FACTOR = 33, HEADER_WORDS = 4, OLD_VERSION = 0x8000 };
  if (!table->hashes || !table->symbols || !table->names) return NULL;
  symbol *found = NULL;
  uint32_t hash = HASH_SEED;
  for (const char *at = name; *at; at++) hash = hash * HASH_FACTOR + (unsigned char)*at;
  uint32_t bucket_count = table->hashes[0];
  uint32_t first_symbol = table->hashes[1];
  const uint32_t *buckets =
      table->hashes + HEADER_WORDS + table->hashes[2] * (sizeof(ElfW(Addr)) / sizeof hash);
  const uint32_t *chains = buckets + bucket_count;
  for (uint32_t index = buckets[hash % bucket_count]; index >= first_symbol; index++) {
    symbol *entry = &table->symbols[index];
    if (entry->st_shndx != SHN_UNDEF && strcmp(table->names + entry->st_name, name) == 0) {
      if (!table->versions || !(table->versions[index] & OLD_VERSION)) return entry;
      found = entry;
    }
    if (chains[index - first_symbol] & 1) break;
  }
  return found;
}

typedef enum { LIBC_MEMALIGN, LIBC_FREE, LIBC_USABLE_SIZE, LIBC_SET_OPTION, LIBC_FUNCTIONS } libc_function;

static void *original(libc_function which) {
  static _Atomic(void *) functions[LIBC_FUNCTIONS];
  // Pairs with the release below: a thread that saw a rebound symbol also sees the original.
  void *function = atomic_load_explicit(&functions[which], memory_order_acquire);
  if (function) return function;
  symbol_table table = table_of(libc_module());
  static const char names[][sizeof "malloc_usable_size"] = {"memalign", "free", "malloc_usable_size",
                                                            "mallopt"};
  const symbol *found = find_symbol(&table, names[which]);
  if (!found) abort();
  void *address = (void *)(table.bias + __atomic_load_n(&found->st_value, __ATOMIC_ACQUIRE));
  bool first = atomic_compare_exchange_strong_explicit(&functions[which], &function, address,
                                                       memory_order_release, memory_order_acquire);
  return first ? address : function;
}

// Setting an option that does not exist starts the allocator, and takes no memory.
void os_libc_start_allocator(void) {
  static _Atomic bool is_started;
  if (!atomic_exchange_explicit(&is_started, true, memory_order_relaxed))
    ((int (*)(int, int))original(LIBC_SET_OPTION))(0, 0);
}

void *os_libc_alloc(size_t size, size_t alignment) {
  return ((void *(*)(size_t, size_t))original(LIBC_MEMALIGN))(alignment, size);
}

void os_libc_free(void *block) {
  ((void (*)(void *))original(LIBC_FREE))(block);
}

size_t os_libc_usable_size(void *block) {
  return ((size_t(*)(void *))original(LIBC_USABLE_SIZE))(block);
}

// The protection of the segment that holds `address`. A library's headers are at its load address.
static int protection_at(const symbol_table *table, uintptr_t address) {
  const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)table->bias;
  const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(table->bias + file->e_phoff);
  while (segment->p_type != PT_LOAD || address - table->bias - segment->p_vaddr >= segment->p_memsz)
    segment++;
  return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

// The loader reads a symbol's value at each look-up, so this covers RTLD_DEEPBIND plug-ins from their
// first constructor on, and dlsym on libc's handle, and changes no other binding.
void os_libc_rebind(const char *names) {
  for (libc_function which = 0; which < LIBC_FUNCTIONS; which++) original(which);
  symbol_table libc = table_of(libc_module());
  symbol_table own = table_of(own_module());
  uintptr_t start = round_down((uintptr_t)libc.symbols, os_page_size());
  uintptr_t end = start;
  for (const char *name = names; *name; name += strlen(name) + 1) {
    const symbol *theirs = find_symbol(&libc, name);
    if (theirs) end = max_size(end, (uintptr_t)(theirs + 1));
  }
  int protection = protection_at(&libc, (uintptr_t)libc.symbols);
  if (syscall_failed(SYSCALL(mprotect, start, end - start, protection | PROT_WRITE))) return;
  for (const char *name = names; *name; name += strlen(name) + 1) {
    symbol *theirs = find_symbol(&libc, name);
    const symbol *ours = find_symbol(&own, name);
    // Pairs with the acquire in original().
    if (theirs && ours)
      __atomic_store_n(&theirs->st_value, own.bias + ours->st_value - libc.bias, __ATOMIC_RELEASE);
  }
  SYSCALL(mprotect, start, end - start, protection);
}

bool os_libc_function_holds(const char *name, uintptr_t address) {
  symbol_table libc = table_of(libc_module());
  const symbol *found = find_symbol(&libc, name);
  return found && address - 1 - libc.bias - found->st_value < found->st_size;
}

static void *function_in(const struct link_map *module, const char *name) {
  symbol_table table = table_of(module);
  const symbol *found = find_symbol(&table, name);
  if (!found) return NULL;
  void *address = (void *)(table.bias + found->st_value);
  return ELF64_ST_TYPE(found->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)() : address;
}

// For when this library comes after glibc's own.
static void *function_in_glibc(const char *name) {
  void *function = NULL;
  for (const struct link_map *module = _r_debug.r_map; module && !function; module = module->l_next) {
    const char *path = module->l_name;
    if (strstr(path, "/libc.so.6") || strstr(path, "/libpthread.so.0") || strstr(path, "/libdl.so.2")) {
      function = function_in(module, name);
    }
  }
  return function;
}

// Before glibc 2.34 dlopen is in a library that the program may not have, and which libc can load.
static void *function_in_libdl(const char *name) {
  void *(*load)(const char *, int) = function_in(libc_module(), "__libc_dlopen_mode");
  const struct link_map *module = load ? load("libdl.so.2", RTLD_NOW) : NULL;
  return module ? function_in(module, name) : NULL;
}

// Since glibc 2.34 the search ends at libc at the latest, so it passes only libraries that are never
// unloaded.
void *os_next_symbol(_Atomic(void *) *cache, const char *name) {
  void *function = load_relaxed(cache);
  if (likely(function)) return function;
  for (const struct link_map *module = own_module()->l_next; module && !function; module = module->l_next) {
    function = function_in(module, name);
  }
  if (!function) function = function_in_glibc(name);
  if (!function && name[0] == 'd' && name[1] == 'l') function = function_in_libdl(name);
  store_relaxed(cache, function);
  return function;
}
