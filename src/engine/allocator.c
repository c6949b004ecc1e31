#include "engine/allocator.h"

#include <string.h>

#include "engine/stats.h"
#include "engine/tag.h"
#include "engine/tenant.h"
#include "heap/heap.h"
#include "os/message.h"
#include "os/sanitizers.h"

engine_hooks engine_watcher;
bool engine_is_sanitized;

static struct {
  os_lock lock;
  allocator *first, *last;
  _Atomic size_t with_buffers;
  _Atomic uint32_t created;
  _Atomic bool started;
} list;

void engine_start(void) {
  // Pairs with the release below.
  if (likely(atomic_load_explicit(&list.started, memory_order_acquire))) return;
  engine_require_heap();
  tenant_move_in();
  os_lock_take(&list.lock);
  if (!load_relaxed(&list.started)) engine_is_sanitized = os_sanitizer_is_present();
  atomic_store_explicit(&list.started, true, memory_order_release);
  os_lock_drop(&list.lock);
}

void *own_reserve(size_t count, size_t size) {
  UNSANITIZED_SCOPE;
  // Whole lines, so that what one thread writes never shares a line with another's.
  return __builtin_mul_overflow(count, size, &size) ? NULL : heap_alloc_aligned(size, CACHE_LINE_BYTES);
}

void *own_alloc(size_t count, size_t size) {
  UNSANITIZED_SCOPE;
  void *block = own_reserve(count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void own_free(void *block) {
  UNSANITIZED_SCOPE;
  if (block) heap_free(block);
}

void *descriptor_refuse(const char *kind, const char *name, const char *reason) {
  char shown[SHOWN_NAME_BYTES];
  complain("cannot create the %s \"%s\": %s", kind, shown_name(shown, name ? name : ""), reason);
  return NULL;
}

bool descriptor_copy(void *own, size_t own_size, const void *given, size_t given_size, const char *kind) {
  if (!given) return descriptor_refuse(kind, NULL, "its descriptor is NULL");
  engine_start();
  memset(own, 0, own_size);
  memcpy(own, given, min_size(own_size, given_size));
  for (size_t at = own_size; at < given_size; at++) {
    // Every descriptor starts with the name.
    if (((const char *)given)[at])
      return descriptor_refuse(kind, *(const char **)own, "it asks for something new; update libpoolhall");
  }
  return true;
}

bool request_is_valid(size_t *size, size_t *align) {
  if (!*size) *size = 1;
  if (!*align) *align = DEFAULT_ALIGNMENT;
  return *size <= ENGINE_BYTES_MAX && *align <= ENGINE_BYTES_MAX && !(*align & (*align - 1));
}

// Each step can be undone, so different numbers give different keys.
static uint64_t scramble(uint64_t number) {
  for (int round = 0; round < 3; round++) number = (number ^ number >> 29) * 0x9e3779b97f4a7c15U;
  return number;
}

bool allocator_init(allocator *self, const allocator_kind *kind, void *handle, const char *name,
                    ph_tag *tag) {
  if (!name || !*name) name = "unnamed";
  self->kind = kind;
  self->handle = handle;
  self->tag = tag;
  if (engine_watcher.tracker)
    self->label = engine_watcher.tracker->label(kind->name, name, tag == handle ? tag : NULL);
  *(allocator **)handle = self;
  self->key = scramble(atomic_fetch_add_explicit(&list.created, 1, memory_order_relaxed) + (uint64_t)1);
  self->guarded = engine_watcher.guards || engine_is_sanitized;
  size_t bytes = strlen(name) + 1;
  self->name = own_alloc(bytes, 1);
  return self->name && memcpy(self->name, name, bytes);
}

void allocator_use_buffer(allocator *self, void *buffer, size_t size) {
  self->buffer = buffer;
  self->buffer_size = size;
  atomic_fetch_add_explicit(&list.with_buffers, 1, memory_order_relaxed);
}

void allocator_finish(allocator *self) {
  if (self->buffer) atomic_fetch_sub_explicit(&list.with_buffers, 1, memory_order_relaxed);
  own_free(self->name);
}

void allocator_enlist(allocator *self) {
  os_lock_take(&list.lock);
  self->previous = list.last;
  *(list.last ? &list.last->next : &list.first) = self;
  list.last = self;
  os_lock_drop(&list.lock);
  tag_settle(self->tag);
}

void allocator_delist(allocator *self) {
  os_lock_take(&list.lock);
  stats_remember(self);
  *(self->previous ? &self->previous->next : &list.first) = self->next;
  *(self->next ? &self->next->previous : &list.last) = self->previous;
  os_lock_drop(&list.lock);
}

allocator *allocators_lock(void) {
  os_lock_take(&list.lock);
  return list.first;
}

void allocators_unlock(void) {
  os_lock_drop(&list.lock);
}

allocator *allocator_with_buffer_at(const void *address) {
  if (!load_relaxed(&list.with_buffers)) return NULL;
  os_lock_take(&list.lock);
  // Newest first, since a buffer may lie within an older one.
  allocator *found = list.last;
  while (found && (uintptr_t)address - (uintptr_t)found->buffer >= found->buffer_size)
    found = found->previous;
  os_lock_drop(&list.lock);
  return found;
}

static bool take_soon(os_lock *lock) {
  enum { TRIES = 100, PAUSE_MS = 1 };
  for (int tries = 0; tries < TRIES; tries++) {
    if (os_lock_try(lock)) return true;
    _Atomic uint32_t never_set = 0;
    os_wait(&never_set, 0, PAUSE_MS);
  }
  return false;
}

bool allocators_are_unlocked(void) {
  if (!take_soon(&list.lock)) return false;
  allocator *each = list.first;
  for (; each && take_soon(&each->lock); each = each->next) allocator_unlock(each);
  allocators_unlock();
  return !each;
}

// The pools of a tag are locked last, as the heap's are.
static void visit_locks(os_lock_action *action) {
  for (allocator *each = list.first; each; each = each->next) action(&each->lock);
  for (allocator *each = list.first; each; each = each->next) {
    if (allocator_is_tag(each)) tag_visit_locks(each, action);
  }
}

void allocators_before_fork(void) {
  os_lock_take(&list.lock);
  visit_locks(os_lock_take);
}

void allocators_after_fork(void) {
  visit_locks(os_lock_drop);
  os_lock_drop(&list.lock);
}

void allocators_survey(tenant_surveyor *surveyor) {
  for (allocator *each = list.first; each; each = each->next) {
    if (surveyor->figures) {
      ph_stats stats = stats_unlocked(each);
      surveyor->figures(surveyor, each->label, &stats);
    }
    // A buffer is scanned as part of whatever it lies in.
    if (surveyor->root && each->kind->survey && !each->buffer) each->kind->survey(each, surveyor);
  }
}
