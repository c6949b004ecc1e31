// Finds what set each of the worst frames apart from an ordinary one.

#include "capture/activity.h"
#include "cli/frames/play.h"

// Round figures for what is not timed: a fast call with its tracking, and a small page's fault.
enum { CALL_NS = 20, FAULT_NS = 1000 };

const char *hitch_cause_name(hitch_cause cause) {
  static const char *const names[] = {
      [CAUSE_MEMORY] = "memory",       [CAUSE_ALLOCATING_WORK] = "allocating-work",
      [CAUSE_COMPUTING] = "computing", [CAUSE_PRESENTING] = "presenting",
      [CAUSE_WAITING] = "waiting",     [CAUSE_NONE] = "none"};
  return names[cause];
}

static double beyond(uint64_t value, uint64_t ordinary) {
  return value > ordinary ? (double)(value - ordinary) : 0;
}

static void add_if_unusual(hitch *slow, const play_findings *play, const capture_frame_site *did) {
  enum { EXCESS_MIN = 16 * 1024, SHARE_OF_ORDINARY_FRAME = 50 };
  const capture_site_use *use = play->use_by_site[did->site];
  double others = (double)MAX(play->played_frames, 2) - 1;
  culprit found = {.did = did,
                   .usual_allocations = beyond(use->allocations, did->allocations) / others,
                   .usual_bytes = beyond(use->allocated_bytes, did->allocated_bytes) / others,
                   .usual_frees = beyond(use->frees, did->frees) / others};
  double usual = beyond(ACTIVITY(use), ACTIVITY(did)) / others;
  found.excess = (double)ACTIVITY(did) - usual;
  if (found.excess > usual && found.excess >= EXCESS_MIN &&
      found.excess * SHARE_OF_ORDINARY_FRAME >= (double)ACTIVITY(&play->ordinary))
    g_array_append_val(slow->culprits, found);
}

static void judge(hitch *slow, const capture_period *ordinary, bool sliced) {
  enum { NOTABLE_SHARE = 4, CALL_GAP_MAX_NS = 20000 };
  const capture_worst_frame *frame = slow->frame;
  double calls = beyond(frame->allocations + frame->frees, ordinary->allocations + ordinary->frees);
  double memory_ns = calls * CALL_NS + MAX(beyond(frame->slow_ns, ordinary->slow_ns),
                                           beyond(frame->faults, ordinary->faults) * FAULT_NS);
  slow->memory_ns = (uint64_t)MIN(memory_ns, (double)MIN(frame->duration_ns, INT64_MAX));
  double extra_ns = beyond(frame->duration_ns, ordinary->duration_ns);
  bool allocated_more = slow->culprits->len && ACTIVITY(frame) > ACTIVITY(ordinary) / 2 * 3;
  bool computed = beyond(frame->cpu_ns, ordinary->cpu_ns) * 2 >= extra_ns;
  // The work may be another thread's, for which this one waits.
  bool kept_calling = calls * CALL_GAP_MAX_NS >= extra_ns;
  if (sliced) {
    slow->cause = allocated_more ? CAUSE_MEMORY : CAUSE_NONE;
  } else if (extra_ns * NOTABLE_SHARE <= (double)ordinary->duration_ns) {
    slow->cause = CAUSE_NONE;
  } else if (memory_ns * NOTABLE_SHARE >= extra_ns) {
    slow->cause = CAUSE_MEMORY;
  } else if (allocated_more && (computed || kept_calling)) {
    slow->cause = CAUSE_ALLOCATING_WORK;
  } else if (beyond(frame->present_ns, ordinary->present_ns) * 2 >= extra_ns) {
    slow->cause = CAUSE_PRESENTING;
  } else {
    slow->cause = computed ? CAUSE_COMPUTING : CAUSE_WAITING;
  }
}

static int largest_excess_first(const void *one, const void *other) {
  return descending(((const culprit *)one)->excess, ((const culprit *)other)->excess);
}

static int slowest_first(const void *one, const void *other) {
  return descending((double)((const hitch *)one)->frame->duration_ns,
                    (double)((const hitch *)other)->frame->duration_ns);
}

static int most_active_first(const void *one, const void *other) {
  return descending((double)ACTIVITY(((const hitch *)one)->frame),
                    (double)ACTIVITY(((const hitch *)other)->frame));
}

static void clear_hitch(void *unwanted) {
  g_array_unref(((hitch *)unwanted)->culprits);
}

GArray *hitches_find(const capture *from, const play_findings *play) {
  GArray *hitches = g_array_new(FALSE, FALSE, sizeof(hitch));
  g_array_set_clear_func(hitches, clear_hitch);
  for (guint index = 1; index < from->worst_frame_table->len; index++) {
    hitch fresh = {.frame = worst_frame_at(from, index),
                   .culprits = g_array_new(FALSE, FALSE, sizeof(culprit))};
    g_array_append_val(hitches, fresh);
  }
  for (guint index = 1; index < from->frame_site_table->len; index++) {
    const capture_frame_site *did = frame_site_at(from, index);
    if (did->worst_frame) add_if_unusual(&g_array_index(hitches, hitch, did->worst_frame - 1), play, did);
  }
  for (guint index = 0; index < hitches->len; index++) {
    hitch *slow = &g_array_index(hitches, hitch, index);
    g_array_sort(slow->culprits, largest_excess_first);
    judge(slow, &play->ordinary, from->play->sliced);
  }
  g_array_sort(hitches, from->play->sliced ? most_active_first : slowest_first);
  return hitches;
}
