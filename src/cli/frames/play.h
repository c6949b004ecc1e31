// What a capture's frames show: the worst with their causes, growth, and where an engine allocator would pay.

#pragma once

#include "cli/report/findings.h"

// A site that did far more in one frame than it does in an ordinary one.
typedef struct {
  const capture_frame_site *did;
  double usual_allocations, usual_bytes, usual_frees;  // in each of the other frames
  double excess;                                       // in the measure of capture/activity.h
} culprit;

typedef enum {
  CAUSE_MEMORY,           // allocating, freeing and page faults took much of the extra time
  CAUSE_ALLOCATING_WORK,  // they did not, but the culprits show what ran
  CAUSE_COMPUTING,        // this and the rest are not about memory
  CAUSE_PRESENTING,
  CAUSE_WAITING,
  CAUSE_NONE,  // the frame is much like any other
} hitch_cause;

typedef struct {
  const capture_worst_frame *frame;
  hitch_cause cause;
  uint64_t memory_ns;  // an estimate of what memory cost beyond the ordinary
  GArray *culprits;    // of culprit, largest excess first
} hitch;

typedef struct {
  share held;  // at its highest
  uint64_t first_frame;
  double bytes_per_frame, bytes_per_second;
  uint64_t points[CAPTURE_TREND_POINTS];  // the first play_findings.trend_points are in use
} growing_site;

struct play_findings {
  GArray *timeline;         // of capture_period, in order
  capture_period ordinary;  // the median of each figure, for one frame
  uint64_t played_frames;   // these two leave out the start-up
  uint64_t played_ns;
  guint trend_points;
  const capture_site_use **use_by_site;  // the blank record for a site with none

  GArray *hitches;          // of hitch, worst first: by time, or by activity if the frames are slices
  GArray *growing;          // of growing_site, fastest first
  GPtrArray *short_lived;   // of capture_site_use, busiest first: every block dies within its frame
  GPtrArray *single_sized;  // likewise: the others whose blocks have one size; peak_blocks is the prewarm
};

// `from` has a play record.
play_findings *play_findings_new(const capture *from);
void play_findings_free(play_findings *unwanted);

static inline bool period_is_start_up(const capture *from, const capture_period *period) {
  return period->id == 1 && !from->play->sliced;
}

static inline double play_per_frame(const play_findings *play, uint64_t total) {
  return (double)total / (double)MAX(play->played_frames, 1);
}

// A word for programs, such as "memory".
const char *hitch_cause_name(hitch_cause cause);

// The steps of play_findings_new.
GArray *hitches_find(const capture *from, const play_findings *play);
GArray *trends_find_growth(const capture *from, const play_findings *play);

// For sorting the largest first.
static inline int descending(double one, double other) {
  return (one < other) - (one > other);
}
