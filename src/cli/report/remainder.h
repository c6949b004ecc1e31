// Sums up sites that are too many to list under their outer calls, so that a flame graph still counts them
// all.

#pragma once

#include "cli/report/findings.h"

typedef struct {
  amount size;
  guint site_count;
  uint64_t stack;  // of any one of the sites
  guint depth;     // how many of its outermost calls they all share
} remainder_group;

// Gives an array of remainder_group, in which each of `shares` is counted once.
GArray *remainder_groups(const findings *found, const GArray *shares);
