#include "heap/faults.h"

#include "os/os.h"

// A shorter stretch says more about the system call than about the pages.
#define TIMED_BYTES_MIN (128 * KIB)

// Trying a huge page again may waste a fraction of the time spent on small ones, halved by each failure.
enum { RETRY_FRACTION_FIRST = 4, RETRY_FRACTION_LAST = 64 };
static _Atomic size_t retry_fraction;

// In microseconds for a huge page's worth of memory; 0 until measured. Races only blur an estimate.
static _Atomic size_t huge_cost, small_cost;
static _Atomic size_t small_time_since_huge;

static bool huge_is_cheaper(void) {
  size_t huge = load_relaxed(&huge_cost);
  return huge && huge + huge / 8 < load_relaxed(&small_cost);
}

bool faults_choose_huge(page_choice choice) {
  if (choice == PAGES_SMALL || choice == PAGES_HUGE) return choice == PAGES_HUGE;
  size_t retry_after = load_relaxed(&retry_fraction) * load_relaxed(&huge_cost);
  return huge_is_cheaper() ||
         (choice == PAGES_LEARNING && load_relaxed(&small_time_since_huge) >= retry_after);
}

static void take_piece(uintptr_t start, size_t size, bool huge) {
  if (huge) os_use_huge_pages((void *)start, size, true);
  uint64_t began = os_now_us();
  os_populate((void *)start, size);
  size_t spent = (size_t)(os_now_us() - began) + 1;
  if (huge) {
    store_relaxed(&huge_cost, spent);
    store_relaxed(&small_time_since_huge, 0);
    // Even the best small pages cost more than a good huge one.
    if (!load_relaxed(&small_cost)) store_relaxed(&small_cost, os_huge_page_size() / (8 * KIB));
    size_t slower =
        min_size(max_size(2 * load_relaxed(&retry_fraction), RETRY_FRACTION_FIRST), RETRY_FRACTION_LAST);
    store_relaxed(&retry_fraction, huge_is_cheaper() ? 0 : slower);
  } else if (size >= TIMED_BYTES_MIN) {
    size_t cost = spent * (os_huge_page_size() / KIB) / (size / KIB);
    size_t before = load_relaxed(&small_cost);
    store_relaxed(&small_cost, before ? (3 * before + cost) / 4 : cost);
    atomic_fetch_add_explicit(&small_time_since_huge, spent, memory_order_relaxed);
  }
}

void faults_take(char *base, size_t size, page_choice choice) {
  size_t huge = os_huge_page_size();
  uintptr_t end = round_down((uintptr_t)base + size, os_page_size());
  for (uintptr_t at = round_up((uintptr_t)base, os_page_size()); at < end;) {
    size_t piece = min_size(round_down(at + huge, huge), end) - at;
    take_piece(at, piece, piece == huge && faults_choose_huge(choice));
    at += piece;
  }
}

void faults_forbid_huge(const char *base, size_t size) {
  uintptr_t start = round_down((uintptr_t)base, os_huge_page_size());
  os_use_huge_pages((void *)start, round_up((uintptr_t)base + size, os_huge_page_size()) - start, false);
}
