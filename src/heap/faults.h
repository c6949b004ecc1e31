// Takes page faults in whichever page size is cheaper today. A huge page usually costs a tenth of its
// small ones, but ten times as much when the kernel must compact memory for it or a virtual machine's
// host must find it. So each is timed. Any thread may call.

#pragma once

#include "os/base.h"

typedef enum {
  PAGES_SMALL,
  PAGES_CHEAPEST,  // by the last timings
  PAGES_LEARNING,  // the cheapest, but now and then a huge page to see whether that has changed
  PAGES_HUGE,
} page_choice;

bool faults_choose_huge(page_choice choice);

// Faults the whole system pages of a range that no other thread is using.
void faults_take(char *base, size_t size, page_choice choice);

// Call before giving pages back. Left alone, the kernel would fill the hole again to make a huge page.
void faults_forbid_huge(const char *base, size_t size);
