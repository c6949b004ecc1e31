// Mapping, faulting, returning and listing memory on macOS.

#include <mach/mach.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysctl.h>

#include "os/address_space.h"
#include "os/darwin/darwin.h"
#include "os/os.h"
#include "os/probe.h"

size_t os_page_size(void) {
  return vm_page_size;
}

// vmmap and Instruments show the tag.
static void *map(void *base, size_t size, int flags) {
  KEEP_ERRNO;
  void *mapped = mmap(base, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags,
                      (int)VM_MAKE_TAG((unsigned)VM_MEMORY_APPLICATION_SPECIFIC_1), 0);
  return mapped == MAP_FAILED ? NULL : mapped;
}

void *os_map(void *hint, size_t size) {
  return map(hint, size, 0);
}

void *os_map_sparse(size_t size) {
  return os_map(NULL, size);
}

void os_unmap(void *base, size_t size) {
  KEEP_ERRNO;
  munmap(base, size);
}

// Where it cannot grow in place, the kernel shares the pages with the new mapping until they are written.
void *os_remap(void *base, size_t size, size_t new_size, void *hint) {
  if (new_size < size) os_unmap((char *)base + new_size, size - new_size);
  if (new_size <= size) return base;
  void *more = os_map((char *)base + size, new_size - size);
  if (more == (char *)base + size) return base;
  if (more) os_unmap(more, new_size - size);
  void *moved = os_map(hint, new_size);
  if (!moved) return NULL;
  bool copied = vm_copy(mach_task_self(), (vm_address_t)base, size, (vm_address_t)moved) == KERN_SUCCESS;
  os_unmap(copied ? base : moved, copied ? size : new_size);
  return copied ? moved : NULL;
}

// macOS has no transparent huge pages.
void os_use_huge_pages(void *base, size_t size, bool wanted) {
  (void)base, (void)size, (void)wanted;
}

// MADV_WILLNEED takes write faults only in the newest kernels.
void os_populate(void *base, size_t size) {
  os_touch_pages(base, size);
}

// No advice both frees pages and promises zeros, so fresh ones are mapped over them.
bool os_discard(void *base, size_t size) {
  return map(base, size, MAP_FIXED);
}

void os_offer(void *base, size_t size) {
  KEEP_ERRNO;
  madvise(base, size, MADV_FREE);
}

bool os_protect(void *base, size_t size, bool accessible) {
  KEEP_ERRNO;
  return mprotect(base, size, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) == 0;
}

void os_pass_to_children(void *base, size_t size) {
  vm_inherit(mach_task_self(), (vm_address_t)base, size, VM_INHERIT_COPY);
}

size_t os_mapping_limit(void) {
  return SIZE_MAX;
}

bool os_address_space_is_scarce(void) {
  return false;
}

// Between the program, near 4 GiB, and libmalloc's own ranges, from 96 TiB. The kernel does not randomise a
// hint.
void *os_heap_address(void) {
  enum { PLACES = 1 << 20 };
  return (void *)(((uintptr_t)32 << 40) + arc4random_uniform(PLACES) * os_huge_page_size());
}

static bool peek(uintptr_t address, uint32_t *word) {
  vm_size_t length = 0;
  return vm_read_overwrite(mach_task_self(), address, sizeof *word, (vm_address_t)word, &length) ==
         KERN_SUCCESS;
}

bool os_probe(uintptr_t address) {
  return peek(address, &(uint32_t){0});
}

bool os_word_is_set(const uint32_t *word) {
  uint32_t copy = 0;
  return peek((uintptr_t)word, &copy) && copy;
}

bool os_page_is_resident(const void *page) {
  KEEP_ERRNO;
  char state = 0;
  mincore(page, 1, &state);
  return state & MINCORE_INCORE;
}

size_t os_memory_headroom(void) {
  enum { NORMAL_PRESSURE = 1 };
  int level = NORMAL_PRESSURE;
  sysctlbyname("kern.memorystatus_vm_pressure_level", &level, &(size_t){sizeof level}, NULL, 0);
  return level > NORMAL_PRESSURE ? 0 : SIZE_MAX;
}

// --- The address space

static bool holds_data(const vm_region_submap_info_data_64_t *region) {
  unsigned tag = region->user_tag;
  if (tag == VM_MEMORY_IOKIT || tag == VM_MEMORY_IOSURFACE || tag == VM_MEMORY_IOACCELERATOR) return false;
  // The kernel's share modes do not tell a private file from a shared one, so any that is writable counts.
  return region->protection & VM_PROT_READ && (!region->external_pager || region->protection & VM_PROT_WRITE);
}

bool os_each_data_mapping(os_data_visitor *visit, void *context) {
  enum { ANY_DEPTH = 64 };
  vm_size_t size = 0;
  for (vm_address_t start = 0;; start += size) {
    vm_region_submap_info_data_64_t region;
    kern_return_t result = vm_region_recurse_64(mach_task_self(), &start, &size, &(natural_t){ANY_DEPTH},
                                                (vm_region_recurse_info_t)&region,
                                                &(mach_msg_type_number_t){VM_REGION_SUBMAP_INFO_COUNT_64});
    if (result != KERN_SUCCESS) return result == KERN_INVALID_ADDRESS;
    if (holds_data(&region)) visit(start, start + size, region.protection & VM_PROT_EXECUTE, context);
  }
}

// mincore needs no file.
os_file os_open_page_table(void) {
  return -1;
}

void os_each_written_range(os_file page_table, uintptr_t start, uintptr_t end, os_mapping_visitor *visit,
                           void *context) {
  enum { PAGES = 1024 };
  (void)page_table;
  char states[PAGES];
  size_t page = os_page_size();
  for (uintptr_t first = round_down(start, page); first < end; first += PAGES * page) {
    size_t length = min_size(end - first, PAGES * page);
    bool known = mincore((const void *)first, length, states) == 0;
    for (size_t at = 0; at < length; at += page) {
      if (!known || states[at / page] & (MINCORE_INCORE | MINCORE_PAGED_OUT))
        visit(max_size(first + at, start), min_size(first + at + page, end), context);
    }
  }
}
