// Ids mean nothing outside their capture, so a site is known by a 64-bit hash of its frames and its tag.

#include "cli/report/growth.h"

static uint64_t mixed(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

static uint64_t hash_text(capture_text text) {
  uint64_t hash = 1;
  for (size_t index = 0; index < text.length; index++) hash = mixed(hash, (unsigned char)text.bytes[index]);
  return hash;
}

typedef struct {
  uint64_t key;
  amount change;  // negative, modulo 2^64, for the earlier capture
  guint site;     // in the later capture, or 0
} keyed_site;

static amount add_sites(GArray *sites, const capture *from, bool is_later) {
  uint64_t *modules = g_new0(uint64_t, from->module_table->len);
  for (guint index = 0; index < from->module_table->len; index++) {
    const capture_module *module = module_at(from, index);
    modules[index] = hash_text(module->build_id.length ? module->build_id : module->path);
  }
  amount total = {0};
  for (guint index = 1; index < from->site_table->len; index++) {
    const capture_site *site = site_at(from, index);
    amount live = site_live(site);
    keyed_site keyed = {hash_text(tag_at(from, site->tag)->name), live, index};
    if (!is_later) keyed = (keyed_site){keyed.key, {-live.bytes, -live.blocks}, 0};
    capture_frame frame;
    for (frame_cursor cursor = frames_of(from, site->stack); frame_next(&cursor, &frame);)
      keyed.key = mixed(mixed(keyed.key, modules[frame.module]), frame.offset);
    g_array_append_val(sites, keyed);
    amount_add(&total, live);
  }
  g_free(modules);
  return total;
}

static int by_key(const void *left, const void *right) {
  uint64_t one = ((const keyed_site *)left)->key;
  uint64_t other = ((const keyed_site *)right)->key;
  return (one > other) - (one < other);
}

void growth_find(findings *found, const capture *earlier) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(keyed_site));
  found->earlier = earlier;
  found->live_before = add_sites(sites, earlier, false);
  found->live_after = add_sites(sites, found->from, true);
  g_array_sort(sites, by_key);
  const keyed_site *all = (const keyed_site *)sites->data;
  for (guint next = 0; next < sites->len;) {
    share grown = {0};
    for (uint64_t key = all[next].key; next < sites->len && all[next].key == key; next++) {
      amount_add(&grown.size, all[next].change);
      grown.site = MAX(grown.site, all[next].site);
    }
    if ((int64_t)grown.size.bytes > 0) g_array_append_val(found->growing, grown);
  }
  shares_sort(found->growing);
}
