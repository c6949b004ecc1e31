#include "cli/report/remainder.h"

#include <string.h>

#include "cli/report/progress.h"

// A branch is followed while it holds one part in FINEST_PART of the whole.
enum { FINEST_PART = 2000, MAX_STEPS = 128 };

// A site's steps are whether its stack is cut, then the number of each location from the outermost in.
typedef struct {
  const share *part;
  size_t first_step;
  guint step_count;
} trail;

typedef struct {
  const findings *found;
  GArray *steps;  // of guint
  uint64_t least_bytes;
  GArray *groups;
} grouping;

static const guint *steps_of(const grouping *self, const trail *each) {
  return &g_array_index(self->steps, guint, each->first_step);
}

static uint64_t stack_of(const grouping *self, const share *part) {
  return site_at(self->found->from, part->site)->stack;
}

static trail new_trail(grouping *self, const share *part) {
  const stored_stack *stack = stack_at(self->found->from, stack_of(self, part));
  trail fresh = {part, self->steps->len, (guint)MIN(stack->frame_count + 1, MAX_STEPS)};
  g_array_set_size(self->steps, self->steps->len + fresh.step_count);
  guint *steps = &g_array_index(self->steps, guint, fresh.first_step);
  steps[0] = stack->record.cut != 0;
  capture_frame frame;
  for (frame_cursor cursor = frames_of(self->found->from, stack_of(self, part));
       frame_next(&cursor, &frame);) {
    if (cursor.left + 1 < MAX_STEPS)
      steps[cursor.left + 1] = symbols_locate(self->found->names, frame)->number;
  }
  return fresh;
}

// Any order will do that keeps trails with the same start together.
static int by_steps(const void *left, const void *right, void *self) {
  const trail *one = left;
  const trail *other = right;
  int order = memcmp(steps_of(self, one), steps_of(self, other),
                     MIN(one->step_count, other->step_count) * sizeof(guint));
  return order ? order : (int)one->step_count - (int)other->step_count;
}

static guint calls_in_outer_frames(const findings *found, uint64_t stack, guint frame_count) {
  guint calls = 0;
  capture_frame frame;
  for (frame_cursor cursor = frames_of(found->from, stack); frame_next(&cursor, &frame);) {
    if (cursor.left < frame_count)
      calls += symbols_sources(found->names, symbols_locate(found->names, frame))->len;
  }
  return calls;
}

// The trails from `at` to `end` share their first `shared` steps.
static void group_branch(grouping *self, const trail *at, const trail *end, guint shared) {
  remainder_group here = {.stack = stack_of(self, at->part)};
  while (at < end) {
    bool goes_on = at->step_count > shared;
    const trail *next = at + 1;
    amount size = at->part->size;
    while (goes_on && next < end && steps_of(self, next)[shared] == steps_of(self, at)[shared])
      amount_add(&size, next++->part->size);
    if (!shared || (goes_on && size.bytes >= self->least_bytes)) {
      group_branch(self, at, next, shared + 1);
    } else {
      amount_add(&here.size, size);
      here.site_count += (guint)(next - at);
    }
    at = next;
  }
  if (!here.site_count) return;
  here.depth = calls_in_outer_frames(self->found, here.stack, shared - 1);
  g_array_append_val(self->groups, here);
}

GArray *remainder_groups(const findings *found, const GArray *shares) {
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) trails = g_array_sized_new(FALSE, FALSE, sizeof(trail), shares->len);
  grouping self = {found, steps, 0, g_array_new(FALSE, FALSE, sizeof(remainder_group))};
  uint64_t total_bytes = 0;
  for (guint index = 0; index < shares->len; index++) {
    progress_show("adding up small sites: %u of %u", index, shares->len);
    trail fresh = new_trail(&self, &g_array_index(shares, share, index));
    g_array_append_val(trails, fresh);
    total_bytes += fresh.part->size.bytes;
  }
  self.least_bytes = total_bytes / FINEST_PART + 1;
  g_array_sort_with_data(trails, by_steps, &self);
  const trail *first = (const trail *)trails->data;
  if (trails->len) group_branch(&self, first, first + trails->len, 0);
  return self.groups;
}
