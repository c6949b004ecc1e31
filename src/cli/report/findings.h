// What a capture shows once suppressions are applied, sorted largest first. Every format renders this.

#pragma once

#include "cli/report/suppressions.h"

// Some of one site's blocks.
typedef struct {
  amount size;
  guint site;
} share;

// The directly lost blocks of one site, with all that hangs from them.
typedef struct {
  share whole;
  amount direct;
  guint first_held, held_count;  // in findings.held
  guint system_module;           // that answers for it if the game has no part; otherwise 0
} leak;

typedef struct {
  amount lost;
  uint64_t errors;
} rule_use;

typedef struct play_findings play_findings;

typedef struct {
  const capture *from;
  symbols *names;
  owner *owners;
  const GArray *rules;
  rule_use *rule_uses;  // by rule

  GArray *leaks;   // of leak
  GArray *held;    // of share
  GArray *lost;    // of share: each lost block once, under its own site
  GArray *kept;    // of share: live and not lost, which is reachable if the scan ran
  GArray *errors;  // of guint, indexes in order of time
  amount lost_total, kept_total, suppressed_total;
  uint64_t error_total, suppressed_errors;  // with repeats

  play_findings *play;  // NULL unless frames were recorded; see cli/frames/play.h

  // Only in a comparison with an earlier capture.
  const capture *earlier;
  GArray *growing;  // of share; `blocks` is an int64_t, as fewer blocks may hold more
  amount live_before, live_after;
} findings;

findings *findings_new(const capture *from, const GArray *rules);
void findings_free(findings *unwanted);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(findings, findings_free)

static inline bool findings_are_bad(const findings *found) {
  return found->leaks->len || found->errors->len;
}

// Sorts an array of `share`, or of anything that starts with one.
void shares_sort(GArray *shares);
