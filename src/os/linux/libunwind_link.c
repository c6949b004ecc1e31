// Loads libunwind and gives it its accessors: the registers and memory of a view, and each module's tables.

#include "os/linux/libunwind_link.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "os/linux/imports.h"
#include "os/linux/processor.h"
#include "os/loader.h"
#include "os/probe.h"
#include "os/unwind.h"

#define LIBUNWIND_FILE "libunwind-" UNW_TARGET ".so.8"

libunwind_link libunwind;

// Exported for libunwind's own ptrace and core-file libraries, and declared in no public header.
static int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
                                  void *);

static int (*step)(unw_cursor_t *);
static size_t table_word = 1;  // see unw_dyn_info_t

// .eh_frame_hdr as every linker writes it: each function's start and table, counted from here and sorted.
typedef struct {
  uint8_t version, pointer_encoding, count_encoding, entry_encoding;
  int32_t tables;
  uint32_t count;
  struct {
    int32_t start, table;
  } entries[];
} unwind_index;

enum { ENCODED_UINT32 = 0x03, ENCODED_INT32 = 0x0b, ENCODED_SIZE = 0x0f, ENCODED_FROM_INDEX = 0x30 };

static bool is_searchable(const unwind_index *index) {
  return index && index->version == 1 && (index->pointer_encoding & ENCODED_SIZE) == ENCODED_INT32 &&
         index->count_encoding == ENCODED_UINT32 &&
         index->entry_encoding == (ENCODED_FROM_INDEX | ENCODED_INT32) && index->count > 0;
}

// libunwind could search, but it would read the index through the accessor, a byte at a time.
static size_t entry_for(const unwind_index *index, uintptr_t pc) {
  intptr_t wanted = (intptr_t)(pc - (uintptr_t)index);
  size_t low = 0;
  for (size_t count = index->count; count > 1; count -= count / 2) {
    if (index->entries[low + count / 2].start <= wanted) low += count / 2;
  }
  return low;
}

// A function's table starts with its size and the distance back to a common part, which has a size, an id, a
// version and then letters for its traits. unw_is_signal_frame means something else on each processor.
static bool is_signal_table(const char *table) {
  enum { DISTANCE_AT = 4, TRAITS_AT = 9 };
  uint32_t distance;
  memcpy(&distance, table + DISTANCE_AT, sizeof distance);
  return distance != 0 && strchr(table + DISTANCE_AT - distance + TRAITS_AT, 'S');
}

// Never gives UNW_ENOINFO, on which libunwind would go on to guess from the frame register.
static int find_proc_info(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *info, int wants_table,
                          void *argument) {
  unwind_view *view = argument;
  view->covered = false;
  os_module module;
  if (!os_module_at(pc, &module)) return -UNW_EINVALIDIP;
  const unwind_index *index = (const unwind_index *)module.unwind_index;
  if (!is_searchable(index)) return -UNW_EINVALIDIP;
  size_t entry = entry_for(index, pc);
  unw_dyn_info_t table = {
      .start_ip = module.start, .end_ip = module.end, .format = UNW_INFO_FORMAT_REMOTE_TABLE};
  *(unw_dyn_remote_table_info_t *)&table.table[table_word] =
      (unw_dyn_remote_table_info_t){.segbase = (uintptr_t)index,
                                    .table_data = (uintptr_t)&index->entries[entry],
                                    .table_len = sizeof index->entries[0] / sizeof(unw_word_t)};
  if (search_unwind_table(space, pc, &table, info, wants_table, view) < 0) return -UNW_EINVALIDIP;
  view->covered = true;
  view->signal = is_signal_table((const char *)index + index->entries[entry].table);
  return 0;
}

static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *view) {
  (void)space, (void)info, (void)view;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is libunwind's
static int get_dyn_info_list_addr(unw_addr_space_t space, unw_word_t *list, void *view) {
  (void)space, (void)list, (void)view;
  return -UNW_ENOINFO;
}

static uintptr_t span_of(uintptr_t address) {
  return address | (OS_PROBE_BYTES - 1);
}

bool unwind_read_memory(unwind_view *view, unw_word_t address, unw_word_t *word) {
  if (!os_readable(address)) return false;
  view->real_span = span_of(address);
  *word = *(const unw_word_t *)address;
  return true;
}

// libunwind calls this for every byte of a table.
static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int write,
                      void *argument) {
  (void)space;
  unwind_view *view = argument;
  if (write) return -UNW_EINVAL;
  // On Arm it looks at the instructions, and goes astray if it cannot.
  if (address % sizeof *word != 0) {
    return OS_HAS_LINK_REGISTER && linux_peek(address, word, sizeof *word) ? 0 : -UNW_EINVAL;
  }
  if (span_of(address) != view->real_span) return view->read(view, address, word) ? 0 : -UNW_EINVAL;
  *word = *(const unw_word_t *)address;
  return 0;
}

static int access_reg(unw_addr_space_t space, unw_regnum_t name, unw_word_t *word, int write,
                      void *argument) {
  (void)space;
  const os_frame *first = &((const unwind_view *)argument)->first;
  if (write) return -UNW_EBADREG;
  if (name == UNW_REG_FIRST_IP || name == UNW_REG_SP || name == UNW_REG_FP) {
    *word = name == UNW_REG_FIRST_IP ? first->pc : name == UNW_REG_SP ? first->sp : first->fp;
    return 0;
  }
  *word = os_link_register(first);
  return name == UNW_REG_IP && *word ? 0 : -UNW_EBADREG;
}

// libunwind opens a pipe on first use, though only its local unwinder needs one. It does without if it
// cannot.
static void initialise_without_pipe(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
  unw_cursor_t cursor;
  libunwind.init_remote(&cursor, libunwind.uncached, &(unwind_view){.read = unwind_read_memory});
  setrlimit(RLIMIT_NOFILE, &limit);
}

// libunwind blocks signals around each use of its memory pools, at least four system calls a step. Our
// callers have blocked them already, but the game may use the same library.
static __typeof__(sigprocmask) *set_signal_mask;
static _Thread_local bool stepping;

static int set_signal_mask_unless_stepping(int how, const sigset_t *set, sigset_t *before) {
  return stepping ? 0 : set_signal_mask(how, set, before);
}

// The handle is the loader's record, and a library's headers are at its load address.
static void spare_system_calls(struct link_map *library) {
  const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)library->l_addr;
  struct dl_phdr_info module = {.dlpi_addr = library->l_addr,
                                .dlpi_phdr = (const ElfW(Phdr) *)(library->l_addr + file->e_phoff),
                                .dlpi_phnum = file->e_phnum};
  set_signal_mask = (__typeof__(set_signal_mask))dlsym(library, "sigprocmask");
  linux_redirect_import(&module, "sigprocmask", (const void *)set_signal_mask,
                        (const void *)set_signal_mask_unless_stepping);
}

int libunwind_step(unw_cursor_t *cursor) {
  stepping = true;
  int result = step(cursor);
  stepping = false;
  return result;
}

static void never_run(void) {}

// No unwind table says that a fiber's stack ends at this address.
static uintptr_t fiber_return_address(void) {
  // Left on the real stack, the address would look like a fiber's to the scan.
  static uintptr_t stack[64];
  static ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, never_run, 0);
  return linux_fiber_return(&fiber);
}

const char *os_unwind_load(void) {
  os_start_libc();
  // RTLD_LOCAL keeps its _Unwind_ functions from replacing the C++ runtime's. RTLD_DEEPBIND keeps it out of
  // the game's wrappers of libc, and of any other libunwind that the game has.
  void *library = dlopen(LIBUNWIND_FILE, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (!library) return dlerror();
  unw_addr_space_t (*create_addr_space)(unw_accessors_t *, int byte_order);
  int (*set_caching_policy)(unw_addr_space_t, int policy);
#define FIND(pointer, name) ((pointer) = (__typeof__(pointer))dlsym(library, "_U" UNW_TARGET "_" #name))
  if (!FIND(create_addr_space, create_addr_space) || !FIND(set_caching_policy, set_caching_policy) ||
      !FIND(libunwind.init_remote, init_remote) || !FIND(step, step) || !FIND(libunwind.get_reg, get_reg) ||
      !FIND(libunwind.flush_cache, flush_cache) || !FIND(search_unwind_table, dwarf_search_unwind_table)) {
    return dlerror();
  }
  unw_accessors_t accessors = {.find_proc_info = find_proc_info,
                               .put_unwind_info = put_unwind_info,
                               .get_dyn_info_list_addr = get_dyn_info_list_addr,
                               .access_mem = access_mem,
                               .access_reg = access_reg};
  libunwind.uncached = create_addr_space(&accessors, 0);
  libunwind.cached = create_addr_space(&accessors, 0);
  if (!libunwind.uncached || !libunwind.cached) return "out of memory";
  initialise_without_pipe();
  set_caching_policy(libunwind.uncached, UNW_CACHE_NONE);
  set_caching_policy(libunwind.cached, UNW_CACHE_GLOBAL);
  libunwind.fiber_return = fiber_return_address();
  // An older version finds no table at all in the newer layout.
  if (os_unwind_rule((uintptr_t)os_call_on_stack, true).kind == UNWIND_UNKNOWN) table_word = 0;
  spare_system_calls(library);
  os_loader_study(library);
  return NULL;
}
