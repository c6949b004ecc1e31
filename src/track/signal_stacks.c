#include "track/signal_stacks.h"

#include "os/os.h"
#include "os/signals.h"

// The program's handlers get it too, if they ask for a stack that it has not set.
#define STACK_BYTES (512 * KIB)

typedef struct signal_stack {
  char room[STACK_BYTES - CACHE_LINE_BYTES];
  os_lifeline owner;
  struct signal_stack *next;
} signal_stack;
_Static_assert(sizeof(signal_stack) <= STACK_BYTES, "the header fits");

static _Atomic(signal_stack *) stacks;

// Pairs with the release in add_stack.
static signal_stack *first_stack(void) {
  return atomic_load_explicit(&stacks, memory_order_acquire);
}

static signal_stack *add_stack(void) {
  signal_stack *added = os_map_sparse(STACK_BYTES);
  if (!added) return NULL;
  os_lifeline_start(&added->owner);
  while (!atomic_compare_exchange_weak_explicit(&stacks, &added->next, added, memory_order_release,
                                                memory_order_relaxed)) {
  }
  return added;
}

void signal_stacks_attach(void) {
  if (os_has_signal_stack()) return;
  signal_stack *stack = first_stack();
  while (stack && !os_lifeline_take(&stack->owner)) stack = stack->next;
  if (!stack) stack = add_stack();
  if (stack) os_set_signal_stack(stack->room, sizeof stack->room);
}

void signal_stacks_visit(void (*visit)(uintptr_t start, size_t size, void *context), void *context) {
  for (const signal_stack *stack = first_stack(); stack; stack = stack->next) {
    visit((uintptr_t)stack, STACK_BYTES, context);
  }
}
