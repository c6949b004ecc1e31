#include "engine/tenant.h"

#include "engine/chunk.h"
#include "engine/events.h"
#include "engine/tag.h"
#include "heap/tenant.h"

static bool free_block(void *block) {
  if (tag_free_block(block)) return true;
  const chunk *holder = chunk_at(block);
  allocator *owner = holder ? holder->owner : allocator_with_buffer_at(block);
  if (!owner) return false;
  ph_status status = owner->kind->free ? owner->kind->free(owner, block) : PH_OK;
  if (status != PH_OK) event_unseen_misuse(owner, status, block);
  return true;
}

static size_t usable_size(void *block) {
  size_t usable = 0;
  if (tag_of_block(block, &usable)) return usable;
  const chunk *holder = chunk_at(block);
  allocator *owner = holder ? holder->owner : allocator_with_buffer_at(block);
  if (!owner) return 0;
  if (owner->kind->block_size) return owner->kind->block_size(owner);
  return (size_t)((holder ? holder->base + holder->size : owner->buffer + owner->buffer_size) -
                  (char *)block);
}

void tenant_move_in(void) {
  static const heap_tenant engine = {free_block, usable_size, allocators_before_fork, allocators_after_fork,
                                     allocators_survey};
  heap_admit_tenant(&engine);
}
