#include "track/scan/roots.h"

#include "heap/background.h"
#include "os/address_space.h"
#include "os/os.h"
#include "os/probe.h"
#include "os/signals.h"
#include "os/unwind.h"
#include "track/frames/memory.h"
#include "track/signal_stacks.h"

enum { MOST_OWN_MAPPINGS = 16, HANDLE_BITS = 14, HANDLE_SLOTS = 1 << HANDLE_BITS, HANDLE_PROBES = 32 };

static address_range own_mappings[MOST_OWN_MAPPINGS];
static size_t own_mapping_count;

// A set that only grows. libc reuses stacks and their addresses, so it rarely fills; a thread that finds no
// room can only hide a leak.
static _Atomic(_Atomic uintptr_t *) handles;

static int first_thread;  // written at start, and in the child of a fork

void roots_leave_out(void *start, size_t size) {
  if (own_mapping_count == MOST_OWN_MAPPINGS) __builtin_trap();
  own_mappings[own_mapping_count++] = (address_range){(uintptr_t)start, (uintptr_t)start + size, NULL};
}

void roots_note_thread(uintptr_t handle) {
  _Atomic uintptr_t *set = load_relaxed(&handles);
  if (!set) {
    _Atomic uintptr_t *fresh = os_map(NULL, HANDLE_SLOTS * sizeof *set);
    if (!fresh) return;
    // Relaxed, because a new set holds nothing but zeros.
    if (atomic_compare_exchange_strong_explicit(&handles, &set, fresh, memory_order_relaxed,
                                                memory_order_relaxed)) {
      set = fresh;
    } else {
      os_unmap(fresh, HANDLE_SLOTS * sizeof *set);
    }
  }
  size_t home = (size_t)(handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HANDLE_BITS));
  for (size_t probe = 0; probe < HANDLE_PROBES; probe++) {
    uintptr_t held = 0;
    atomic_compare_exchange_strong_explicit(&set[(home + probe) % HANDLE_SLOTS], &held, handle,
                                            memory_order_relaxed, memory_order_relaxed);
    if (!held || held == handle) return;
  }
}

void roots_start_with_this_thread(void) {
  first_thread = os_thread_id();
  _Atomic uintptr_t *set = atomic_exchange_explicit(&handles, NULL, memory_order_relaxed);
  if (set) os_unmap(set, HANDLE_SLOTS * sizeof *set);
}

typedef struct {
  scratch *memory;
  const os_paused *paused;
  address_ranges mappings, left_out;
} search;

static void add_owned_range(search *self, address_ranges *ranges, uintptr_t start, uintptr_t end,
                            const void *owner) {
  if (start < end) (void)SCRATCH_APPEND(self->memory, ranges, (address_range){start, end, owner});
}

static void add_range(search *self, address_ranges *ranges, uintptr_t start, uintptr_t end) {
  add_owned_range(self, ranges, start, end, NULL);
}

static void leave_out(uintptr_t start, size_t size, void *context) {
  search *self = context;
  add_range(self, &self->left_out, start, start + size);
}

static bool holds_top_of_fiber(uintptr_t start, uintptr_t end) {
  uintptr_t top = os_fiber_return();
  for (uintptr_t at = round_up(start, sizeof at); top && at + sizeof at <= end; at += sizeof at) {
    if (os_readable(at) && *(const uintptr_t *)at == top) return true;
  }
  return false;
}

// Leaves out a stack up to where a thread is on it. Gives false if none is.
static bool leave_out_dead_part(search *self, uintptr_t start, uintptr_t end, const os_thread_state *thread) {
  if (thread->live_stack < start || thread->live_stack >= end) return false;
  // A local array may serve as a handler's or a fiber's stack, and then there are live frames below it.
  if (!thread->signal_stack && holds_top_of_fiber(thread->live_stack, end)) return true;
  add_range(self, &self->left_out, max_size(start, thread->signal_stack), thread->live_stack);
  return true;
}

static bool leave_out_dead_part_for_any(search *self, uintptr_t start, uintptr_t end) {
  const os_thread_state *thread = self->paused->threads;
  while (thread && !leave_out_dead_part(self, start, end, thread)) thread = thread->next;
  return thread;
}

static bool first_thread_has_ended(const search *self) {
  const os_thread_state *thread = self->paused->threads;
  while (thread && thread->id != first_thread) thread = thread->next;
  return !thread && !self->paused->missed;
}

static void note_mapping(uintptr_t start, uintptr_t end, bool executable, void *context) {
  search *self = context;
  add_owned_range(self, &self->mappings, start, end, executable ? ROOT_OF_CODE : NULL);
  if (os_first_stack_end() - start >= end - start || leave_out_dead_part_for_any(self, start, end)) return;
  // Above it is the environment, to which putenv may have added.
  if (first_thread_has_ended(self)) add_range(self, &self->left_out, start, os_first_stack_end());
}

static void leave_out_whole_stack(search *self, uintptr_t handle, bool ours) {
  os_thread_stack stack = os_stack_of(handle);
  if (!stack.is_libcs) return;
  bool holds_result = !ours && os_awaits_join(handle);
  add_range(self, &self->left_out, stack.start, holds_result ? handle : stack.kept);
  if (!holds_result) add_range(self, &self->left_out, stack.kept + OS_STACK_KEPT_BYTES, stack.end);
}

static bool is_running(const search *self, uintptr_t handle) {
  const os_thread_state *thread = self->paused->threads;
  while (thread && thread->handle != handle) thread = thread->next;
  return thread;
}

// A thread that is on a fiber leaves its own stack whole, and so does one that could not be paused.
static void leave_out_stacks(search *self) {
  for (const os_thread_state *thread = self->paused->threads; thread; thread = thread->next) {
    os_thread_stack stack = os_stack_of(thread->handle);
    leave_out_dead_part(self, stack.start, stack.end, thread);
  }
  if (self->paused->missed) return;
  if (background_is_running() || !is_running(self, background_thread())) {
    leave_out_whole_stack(self, background_thread(), true);
  }
  const _Atomic uintptr_t *set = load_relaxed(&handles);
  for (size_t slot = 0; set && slot < HANDLE_SLOTS; slot++) {
    uintptr_t handle = load_relaxed(&set[slot]);
    if (handle && !is_running(self, handle)) leave_out_whole_stack(self, handle, false);
  }
}

// One of the program's handlers may be running on it.
static void leave_out_signal_stack(uintptr_t start, size_t size, void *context) {
  if (!leave_out_dead_part_for_any(context, start, start + size)) leave_out(start, size, context);
}

static void leave_out_scratch(search *self, const scratch *memory) {
  for (const scratch_chunk *chunk = memory->chunks; chunk; chunk = chunk->next) {
    leave_out((uintptr_t)chunk, chunk->size, self);
  }
}

static void leave_out_ours(search *self, const census *blocks) {
  for (const address_range *own = own_mappings; own < own_mappings + own_mapping_count; own++) {
    add_range(self, &self->left_out, own->start, own->end);
  }
  signal_stacks_visit(leave_out_signal_stack, self);
  os_module library;
  if (os_module_at((uintptr_t)roots_find, &library) && library.handle != os_program_module().handle) {
    add_range(self, &self->left_out, library.start, library.end);
  }
  stacks_each_own_range(leave_out, self);
  for (const address_range *own = blocks->own.items; own < blocks->own.items + blocks->own.count; own++) {
    add_range(self, &self->left_out, own->start, own->end);
  }
  leave_out_scratch(self, frames_memory());
  leave_out_scratch(self, self->memory);
}

static void subtract(search *self, address_ranges *roots) {
  ranges_sort(&self->left_out);
  size_t next = 0;
  uintptr_t done = 0;  // everything below is a root already, or left out
  for (size_t index = 0; index < self->mappings.count; index++) {
    address_range mapping = self->mappings.items[index];
    done = max_size(done, mapping.start);
    for (; next < self->left_out.count && self->left_out.items[next].start < mapping.end; next++) {
      add_owned_range(self, roots, done, self->left_out.items[next].start, mapping.owner);
      done = max_size(done, self->left_out.items[next].end);
    }
    add_owned_range(self, roots, done, mapping.end, mapping.owner);
  }
}

bool roots_find(address_ranges *roots, const census *blocks, const os_paused *paused, scratch *memory) {
  search self = {.memory = memory, .paused = paused};
  os_forget_readable();
  if (!os_each_data_mapping(note_mapping, &self)) return false;
  leave_out_stacks(&self);
  leave_out_ours(&self, blocks);
  subtract(&self, roots);
  for (size_t index = 0; index < blocks->engine_roots.count; index++)
    add_range(&self, roots, blocks->engine_roots.items[index].start, blocks->engine_roots.items[index].end);
  for (const os_thread_state *thread = paused->threads; thread; thread = thread->next) {
    if (background_is_running() && thread->handle == background_thread()) continue;
    add_range(&self, roots, (uintptr_t)thread->registers, (uintptr_t)(thread->registers + OS_REGISTER_WORDS));
    add_range(&self, roots, thread->vectors, thread->vectors + thread->vector_bytes);
    // The program may have taken a thread's stack from malloc.
    add_range(&self, roots, (uintptr_t)&thread->handle, (uintptr_t)(&thread->live_stack + 1));
  }
  return true;
}
