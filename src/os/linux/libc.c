// Reaches glibc's allocator, and rebinds its names, through its own symbol table. dlsym would take the
// loader's lock, allocate, and find whichever allocator was preloaded after us.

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
  const uint32_t *hashes;  // the DT_GNU_HASH table
} symbol_table;

static symbol_table libc_table(void) {
  const struct link_map *module = _r_debug.r_map;
  while (module && !strstr(module->l_name, "/libc.so.6")) module = module->l_next;
  if (!module) abort();
  symbol_table table = {.bias = module->l_addr};
  for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_SYMTAB) table.symbols = (symbol *)entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRTAB) table.names = (const char *)entry->d_un.d_ptr;
    if (entry->d_tag == DT_GNU_HASH) table.hashes = (const uint32_t *)entry->d_un.d_ptr;
  }
  if (!table.symbols || !table.names || !table.hashes) abort();
  return table;
}

static symbol *find_symbol(const symbol_table *table, const char *name) {
  enum { HASH_SEED = 5381, HASH_FACTOR = 33, HEADER_WORDS = 4 };
  uint32_t hash = HASH_SEED;
  for (const char *at = name; *at; at++) hash = hash * HASH_FACTOR + (unsigned char)*at;
  uint32_t bucket_count = table->hashes[0];
  uint32_t first_symbol = table->hashes[1];
  const uint32_t *buckets =
      table->hashes + HEADER_WORDS + table->hashes[2] * (sizeof(ElfW(Addr)) / sizeof hash);
  const uint32_t *chains = buckets + bucket_count;
  for (uint32_t index = buckets[hash % bucket_count]; index >= first_symbol; index++) {
    if (strcmp(table->names + table->symbols[index].st_name, name) == 0) return &table->symbols[index];
    if (chains[index - first_symbol] & 1) break;
  }
  return NULL;
}

typedef enum { LIBC_MEMALIGN, LIBC_FREE, LIBC_USABLE_SIZE, LIBC_FUNCTIONS } libc_function;

static void *original(libc_function which) {
  static _Atomic(void *) functions[LIBC_FUNCTIONS];
  // Pairs with the release below: a thread that saw a rebound symbol also sees the original.
  void *function = atomic_load_explicit(&functions[which], memory_order_acquire);
  if (function) return function;
  symbol_table table = libc_table();
  const char *name = which == LIBC_MEMALIGN ? "memalign" : which == LIBC_FREE ? "free" : "malloc_usable_size";
  const symbol *found = find_symbol(&table, name);
  if (!found) abort();
  void *address = (void *)(table.bias + __atomic_load_n(&found->st_value, __ATOMIC_ACQUIRE));
  bool first = atomic_compare_exchange_strong_explicit(&functions[which], &function, address,
                                                       memory_order_release, memory_order_acquire);
  return first ? address : function;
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
void os_libc_rebind(const os_rebinding *rebindings, size_t count) {
  for (libc_function which = 0; which < LIBC_FUNCTIONS; which++) original(which);
  symbol_table table = libc_table();
  uintptr_t start = round_down((uintptr_t)table.symbols, os_page_size());
  uintptr_t end = start;
  for (size_t i = 0; i < count; i++) {
    const symbol *found = find_symbol(&table, rebindings[i].name);
    if (found) end = max_size(end, (uintptr_t)(found + 1));
  }
  int protection = protection_at(&table, (uintptr_t)table.symbols);
  if (syscall_failed(SYSCALL(mprotect, start, end - start, protection | PROT_WRITE))) return;
  for (size_t i = 0; i < count; i++) {
    symbol *found = find_symbol(&table, rebindings[i].name);
    // Pairs with the acquire in original().
    if (found)
      __atomic_store_n(&found->st_value, (uintptr_t)rebindings[i].function - table.bias, __ATOMIC_RELEASE);
  }
  SYSCALL(mprotect, start, end - start, protection);
}

void *os_next_symbol(_Atomic(void *) *cache, const char *name) {
  void *function = load_relaxed(cache);
  if (!function) {
    function = dlsym(RTLD_NEXT, name);
    store_relaxed(cache, function);
  }
  return function;
}
