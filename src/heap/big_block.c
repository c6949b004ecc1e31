#include "heap/big_block.h"

#include <string.h>

#include "heap/background.h"
#include "heap/density.h"
#include "heap/mapping.h"
#include "heap/page_heap.h"
#include "heap/page_map.h"
#include "heap/page_supply.h"
#include "heap/scratch_blocks.h"
#include "heap/tenant.h"
#include "os/message.h"
#include "os/os.h"

// From here on a block has its own mapping, as on glibc: programs count on its memory leaving when it is
// freed, and any protection that they have put on it.
#define MAPPED_BYTES_MIN (sizeof(void *) > sizeof(uint32_t) ? 32 * MIB : 16 * MIB)

// A barely touched run passes for warm once it is freed, which matters from this size on.
#define SPARSE_MAPPED_BYTES_MIN (512 * KIB)

// From here on, a block that keeps growing is moved by the kernel instead of being copied.
#define REMAPPED_BYTES_MIN (4 * MIB)

static _Atomic bool mappings_unwanted;

void big_block_allow_mappings(bool allowed) {
  store_relaxed(&mappings_unwanted, !allowed);
}

bool big_block_runs_only(void) {
  return page_supply_is_fixed() || load_relaxed(&mappings_unwanted);
}

static run *take_run(size_t size, size_t alignment, page_source source) {
  return page_heap_take(round_up(size, PAGE_BYTES), alignment, RUN_BLOCK, source);
}

static run *create_unrecycled(size_t size, size_t alignment, size_t mapped_from) {
  // The gap before a widely aligned block is never filled.
  density predicted = alignment > 2 * size ? DENSITY_SPARSE : density_predict(size);
  bool filled = predicted == DENSITY_FILLED;
  run *block = NULL;
  if (size + alignment - PAGE_BYTES >=
      (predicted == DENSITY_SPARSE ? SPARSE_MAPPED_BYTES_MIN : mapped_from)) {
    block = mapping_create(size, alignment, filled && size >= MAPPED_BYTES_MIN);
    // Where huge pages are the default, one byte would back much of such a block.
    if (block && size < MAPPED_BYTES_MIN) mapping_forbid_huge_pages(block);
  }
  // Also when the system has no more mappings to give.
  if (!block && predicted == DENSITY_SPARSE) block = take_run(size, alignment, TAKE_COLD);
  return block ? block : take_run(size, alignment, filled ? TAKE_FAULTED : TAKE_ANY);
}

// glibc's huge blocks are zero, and a program may count on it. Clearing costs a tenth of the faults.
static run *as_if_mapped(run *block) {
  memset(block->base, 0, block->size - block->zero_tail);
  block->zero_tail = block->size;
  return block;
}

run *big_block_create(size_t size, size_t alignment, bool zeroed) {
  // A huge block from calloc is more often a sparse table. A program that asks for whole pages may lock them,
  // or map something over them, and count on free to undo that.
  bool may_be_scratch = !zeroed && alignment < PAGE_BYTES;
  alignment = max_size(alignment, PAGE_BYTES);
  size_t extent = size + alignment - PAGE_BYTES;
  if (big_block_runs_only()) return take_run(size, alignment, TAKE_ANY);
  bool is_scratch = may_be_scratch && extent >= MAPPED_BYTES_MIN && scratch_blocks_claim(extent);
  size_t mapped_from = is_scratch ? SCRATCH_BYTES_MAX : MAPPED_BYTES_MIN;
  run *block = extent < mapped_from ? take_run(size, alignment, TAKE_RECYCLED) : NULL;
  if (block && !is_scratch) return block;
  if (!block) block = create_unrecycled(size, alignment, mapped_from);
  if (block) density_watch(is_scratch ? as_if_mapped(block) : block);
  return block;
}

run *big_block_create_growing(size_t size) {
  if (size < REMAPPED_BYTES_MIN || big_block_runs_only()) return NULL;
  run *block = size < MAPPED_BYTES_MIN ? take_run(size, PAGE_BYTES, TAKE_WARM) : NULL;
  return block ? block : mapping_create(size, PAGE_BYTES, true);
}

static bool is_live_run(const run *found, const void *block) {
  return likely(found && found->use == RUN_BLOCK && found->base == block && !found->cached);
}

static bool suits(size_t size, size_t usable) {
  return size <= usable && size >= usable - usable / 4;
}

bool big_block_suits(const void *block, size_t size) {
  const run *found = page_map_run(block);
  return is_live_run(found, block) && suits(size, found->size);
}

run *big_block_find(const void *block) {
  run *found = page_map_run(block);
  if (is_live_run(found, block)) return found;
  if (run_is_tenants(found, block)) return NULL;
  run *mapping = mapping_find(block);
  if (!mapping && (found || mapping_was_last_destroyed(block)))
    abort_on_misuse("double free or invalid use", block);
  return mapping;
}

bool big_block_resize(run *block, size_t size) {
  size_t usable = big_block_usable(block);
  if (suits(size, usable)) return true;
  if (block->in_doubt) density_settle(block);
  // Room to spare saves a trip here for each small step.
  size_t roomy = size > usable ? max_size(size, usable + usable / 8) : size;
  if (block->use == RUN_MAPPING) return mapping_resize(block, roomy) || mapping_resize(block, size);
  // A leap may be a worst case that is never filled, which the density watch should judge.
  bool leap = size / 2 > max_size(usable, SPARSE_MAPPED_BYTES_MIN);
  if ((leap || size >= MAPPED_BYTES_MIN) && size > usable && !big_block_runs_only()) return false;
  return page_heap_resize(block, round_up(roomy, PAGE_BYTES)) ||
         page_heap_resize(block, round_up(size, PAGE_BYTES));
}

static void remove_guards(const run *block, bool is_huge) {
  char *start = (char *)round_up((uintptr_t)block->base, os_page_size());
  size_t size = round_down(excess((uintptr_t)run_end(block), (uintptr_t)start), os_page_size());
  os_protect(start, size, true);
  if (is_huge) os_pass_to_children(start, size);
}

void big_block_destroy(run *block, run_cache *cache) {
  bool filled = block->in_doubt && density_settle(block);
  bool is_huge = block->size >= MAPPED_BYTES_MIN && !big_block_runs_only();
  if (is_huge && filled) scratch_blocks_note_free(block->size);
  if (block->use == RUN_MAPPING) {
    // The program may need the address space at once.
    mapping_destroy(block, background_is_running() && !os_address_space_is_scarce());
    return;
  }
  if ((block->may_be_guarded || is_huge) && !page_supply_is_fixed()) remove_guards(block, is_huge);
  if (!cache || !run_cache_put(cache, block)) page_heap_give(block);
}
