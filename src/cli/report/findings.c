#include "cli/report/findings.h"

#include "cli/frames/play.h"
#include "cli/report/error_kinds.h"
#include "cli/report/progress.h"

static int compare(uint64_t one, uint64_t other) {
  return (one > other) - (one < other);
}

static int largest_first(const void *left, const void *right) {
  const share *one = left;
  const share *other = right;
  if (one->size.bytes != other->size.bytes) return compare(other->size.bytes, one->size.bytes);
  if (one->size.blocks != other->size.blocks) return compare(other->size.blocks, one->size.blocks);
  return compare(one->site, other->site);
}

void shares_sort(GArray *shares) {
  g_array_sort(shares, largest_first);
}

static int by_leak_and_site(const void *left, const void *right) {
  const capture_held *one = left;
  const capture_held *other = right;
  return one->leak != other->leak ? compare(one->leak, other->leak) : compare(one->site, other->site);
}

typedef struct {
  findings *found;
  suppressor matcher;
  amount *shown_lost;  // by site
  amount *kept;        // by site
} tally;

static int rule_for(tally *sums, uint64_t site) {
  return suppressor_match_leak(&sums->matcher, site_at(sums->found->from, site)->stack);
}

// Books lost blocks of `site`, and gives whether they are to be shown.
static bool book_lost(tally *sums, uint64_t site, amount size, int rule_index) {
  findings *found = sums->found;
  sums->kept[site].bytes -= size.bytes;
  sums->kept[site].blocks -= size.blocks;
  if (rule_index >= 0) amount_add(&found->rule_uses[rule_index].lost, size);
  amount_add(rule_index >= 0 ? &found->suppressed_total : &sums->shown_lost[site], size);
  return rule_index < 0;
}

static void add_held(findings *found, leak *holder, share more) {
  amount_add(&holder->whole.size, more.size);
  share *last = holder->held_count ? &g_array_index(found->held, share, found->held->len - 1) : NULL;
  if (last && last->site == more.site) {
    amount_add(&last->size, more.size);
  } else {
    g_array_append_val(found->held, more);
    holder->held_count++;
  }
}

// As in LeakSanitizer, a rule that matches a leak also covers what hangs from it.
static void add_leak(tally *sums, guint site, const capture_held *held, guint held_count) {
  findings *found = sums->found;
  const capture_site *head = site_at(found->from, site);
  amount direct = {head->direct_bytes, head->direct_blocks};
  leak fresh = {.whole = {direct, site}, .direct = direct, .first_held = found->held->len};
  int leak_rule = rule_for(sums, site);
  book_lost(sums, site, direct, leak_rule);
  for (const capture_held *each = held; each < held + held_count; each++) {
    share part = {{each->bytes, each->blocks}, (guint)each->site};
    if (book_lost(sums, part.site, part.size, leak_rule >= 0 ? leak_rule : rule_for(sums, part.site)))
      add_held(found, &fresh, part);
  }
  if (leak_rule >= 0) return;
  if (fresh.held_count)
    qsort(&g_array_index(found->held, share, fresh.first_held), fresh.held_count, sizeof(share),
          largest_first);
  fresh.system_module = blame_system_module(found->from, found->owners, head->stack);
  g_array_append_val(found->leaks, fresh);
}

static void add_leaks(tally *sums) {
  const capture *from = sums->found->from;
  g_autoptr(GArray) held = g_array_copy(from->held_table);
  g_array_sort(held, by_leak_and_site);
  const capture_held *all_held = (const capture_held *)held->data;
  guint next = 1;
  for (guint site = 1; site < from->site_table->len; site++) {
    guint first = next;
    while (next < held->len && all_held[next].leak == site) next++;
    if (next == first && !site_at(from, site)->direct_blocks) continue;
    progress_show("sorting leaks: site %u of %u", site, from->site_table->len - 1);
    add_leak(sums, site, all_held + first, next - first);
  }
  shares_sort(sums->found->leaks);
}

static GArray *shares_of(const amount *by_site, guint site_count, amount *total) {
  GArray *shares = g_array_new(FALSE, FALSE, sizeof(share));
  for (guint site = 1; site < site_count; site++) {
    if (!by_site[site].blocks) continue;
    g_array_append_vals(shares, &(share){by_site[site], site}, 1);
    amount_add(total, by_site[site]);
  }
  shares_sort(shares);
  return shares;
}

// The first error is often the cause of the rest.
static int earliest_first(const void *left, const void *right, void *from) {
  return compare(error_at(from, *(const guint *)left)->time_ns,
                 error_at(from, *(const guint *)right)->time_ns);
}

static void add_errors(findings *found, suppressor *matcher) {
  for (guint index = 1; index < found->from->error_table->len; index++) {
    const capture_error *error = error_at(found->from, index);
    int rule_index = suppressor_match_error(matcher, error);
    if (rule_index < 0) {
      g_array_append_val(found->errors, index);
      found->error_total += error_count(error);
    } else {
      found->rule_uses[rule_index].errors += error_count(error);
      found->suppressed_errors += error_count(error);
    }
  }
  g_array_sort_with_data(found->errors, earliest_first, (void *)found->from);
}

findings *findings_new(const capture *from, const GArray *rules) {
  findings *found = g_new(findings, 1);
  *found = (findings){.from = from,
                      .names = symbols_new(from),
                      .owners = blame_modules(from),
                      .rules = rules,
                      .rule_uses = g_new0(rule_use, rules->len),
                      .leaks = g_array_new(FALSE, FALSE, sizeof(leak)),
                      .held = g_array_new(FALSE, FALSE, sizeof(share)),
                      .errors = g_array_new(FALSE, FALSE, sizeof(guint)),
                      .growing = g_array_new(FALSE, FALSE, sizeof(share))};
  guint site_count = from->site_table->len;
  g_autofree amount *shown_lost = g_new0(amount, site_count);
  g_autofree amount *kept = g_new0(amount, site_count);
  for (guint site = 0; site < site_count; site++) kept[site] = site_live(site_at(from, site));
  tally sums = {found, suppressor_make(rules, from, found->names), shown_lost, kept};
  add_leaks(&sums);
  add_errors(found, &sums.matcher);
  suppressor_clear(&sums.matcher);
  found->lost = shares_of(shown_lost, site_count, &found->lost_total);
  found->kept = shares_of(kept, site_count, &found->kept_total);
  found->play = from->play ? play_findings_new(from) : NULL;
  return found;
}

void findings_free(findings *unwanted) {
  GArray *lists[] = {unwanted->leaks, unwanted->held,   unwanted->lost,
                     unwanted->kept,  unwanted->errors, unwanted->growing};
  for (size_t index = 0; index < G_N_ELEMENTS(lists); index++) g_array_unref(lists[index]);
  if (unwanted->play) play_findings_free(unwanted->play);
  symbols_free(unwanted->names);
  g_free(unwanted->owners);
  g_free(unwanted->rule_uses);
  g_free(unwanted);
}
