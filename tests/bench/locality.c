// Whether blocks allocated together still lie together after long churn, measured by walking them.
#include <stdio.h>

#include "bench.h"

enum { GROUPS = 4000, PARTS_PER_GROUP = 128, STRAYS = 100000, REPLACEMENTS = 10 * GROUPS, WALKS = 5 };

typedef struct part {
  struct part *next;
} part;

static dice die = {7};
static part *groups[GROUPS];

// A group is an entity with its components, or a subtree of a scene: made at once and visited at once.
static part *new_group(void) {
  part head = {0};
  part *last = &head;
  for (size_t i = 0; i < PARTS_PER_GROUP; i++) last = last->next = new_block(roll_small_size(&die));
  last->next = NULL;
  return head.next;
}

static void free_group(part *first) {
  while (first) {
    part *next = first->next;
    free(first);
    first = next;
  }
}

static double walk_ns_per_part(void) {
  double times[WALKS];
  for (size_t walk = 0; walk < WALKS; walk++) {
    double start = now_us();
    for (size_t i = 0; i < GROUPS; i++) {
      for (volatile part *at = groups[i]; at;) at = at->next;
    }
    times[walk] = (now_us() - start) * 1e3 / (GROUPS * PARTS_PER_GROUP);
  }
  return sort_for_median(times, WALKS);
}

// The same question without a clock: how many 4 KiB pages hold the start of one of a group's parts.
static double pages_per_group(void) {
  size_t distinct = 0;
  for (size_t i = 0; i < GROUPS; i++) {
    uintptr_t pages[PARTS_PER_GROUP];
    size_t count = 0;
    for (part *at = groups[i]; at; at = at->next) {
      pages[count] = (uintptr_t)at / SMALLEST_PAGE_BYTES;
      size_t first = 0;
      while (pages[first] != pages[count]) first++;
      if (first == count) count++;
    }
    distinct += count;
  }
  return (double)distinct / GROUPS;
}

// Groups are replaced at random, among temporaries and single blocks with lifetimes of their own.
static void churn(void) {
  block_list strays = new_block_list(STRAYS);
  for (size_t i = 0; i < REPLACEMENTS; i++) {
    part **group = &groups[roll_below(&die, GROUPS)];
    free_group(*group);
    churn_temporaries(&die, PARTS_PER_GROUP);
    for (size_t j = 0; j < PARTS_PER_GROUP / 4; j++) {
      void **stray = &strays.blocks[roll_below(&die, STRAYS)];
      free(*stray);
      *stray = new_block(roll_small_size(&die));
    }
    *group = new_group();
  }
}

int main(void) {
  start_sleeping_thread();
  for (size_t i = 0; i < GROUPS; i++) groups[i] = new_group();
  print_metric("fresh_walk_ns", walk_ns_per_part());
  churn();
  print_metric("churned_walk_ns", walk_ns_per_part());
  print_metric("pages_per_group", pages_per_group());
  return 0;
}
