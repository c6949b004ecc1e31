// Learns each site's rule once, and forgets it when its module is unloaded.

#include "track/stacks/sites.h"

#include "os/probe.h"
#include "track/stacks/modules.h"
#include "track/stacks/tables_lock.h"

enum { MOST_SITES = 1 << 22, WORD = sizeof(uintptr_t) };

typedef struct {
  site_key key;
  site_step step;
  const unwind_rule *rule;  // only for STEP_GENERAL
  uint32_t module;
  uint32_t next_in_module;  // among the sites whose step is in the map
  uint32_t same_key;        // a ring of the sites that different modules have had at this address
} site;

stable_map site_steps;
_Atomic uint32_t sites_generation;

static stable_list sites = STABLE_LIST(site, MOST_SITES);
static bool has_unwinder;

static site *site_at(uint32_t index) {
  return list_at(&sites, index);
}

const unwind_rule *site_rule(uint32_t index) {
  return site_at(index)->rule;
}

uintptr_t site_pc(uint32_t index) {
  return (uintptr_t)(site_at(index)->key & ~SITE_EXACT);
}

stack_frame site_frame(uint32_t index) {
  const site *place = site_at(index);
  uintptr_t bias = place->module == STACK_NO_MODULE ? 0 : stacks_module(place->module)->bias;
  return (stack_frame){site_pc(index) - bias, place->module, place->key & SITE_EXACT};
}

bool site_ends_stack(uint32_t index) {
  return site_at(index)->step & STEP_END;
}

bool sites_start(void) {
  uint32_t index;
  return map_start(&site_steps) && list_add(&sites, &(site){.step = STEP_END}, &index);
}

void sites_use_unwinder(void) {
  has_unwinder = true;
}

// A distance in bytes as a field of words, or 0 if it does not fit.
static uint64_t in_words(int64_t bytes, uint64_t most) {
  return bytes > 0 && bytes % WORD == 0 && (uint64_t)bytes / WORD <= most ? (uint64_t)bytes / WORD : 0;
}

static uint64_t words_below_caller(const unwind_rule *rule, unwind_place place) {
  return place.base == rule->sp.base ? in_words((int64_t)rule->sp.offset - place.offset, UINT8_MAX) : 0;
}

static site_step pack(const unwind_rule *rule) {
  if (rule->kind == UNWIND_END) return STEP_END;
  if (rule->kind == UNWIND_UNKNOWN) return STEP_CUT;
  site_step step = rule->signal ? STEP_SIGNAL : 0;
  if (rule->kind == UNWIND_UNUSUAL) return step | STEP_UNUSUAL;

  bool saves_fp = rule->fp.base != BASE_NONE;
  if (saves_fp) step |= STEP_SAVES_FP;
  if (rule->loaded.base == BASE_FP || rule->sp.base == BASE_FP || rule->pc.base == BASE_FP ||
      rule->fp.base == BASE_FP) {
    step |= STEP_USES_FP;
  }
  uint64_t sp = in_words(rule->sp.offset, UINT16_MAX);
  uint64_t pc = words_below_caller(rule, rule->pc);
  uint64_t fp = saves_fp ? words_below_caller(rule, rule->fp) : pc;
  if (rule->signal || rule->loaded.base != BASE_NONE || !sp || !pc || fp < pc) return step | STEP_GENERAL;
  return step | STEP_PLAIN | sp | pc << STEP_PC_SHIFT | fp << STEP_FP_SHIFT;
}

// `sibling` is a site with the same key, or SITE_NULL.
static site *add_site(site_key key, uint32_t module, uint32_t sibling) {
  unwind_rule rule = {.kind = UNWIND_UNKNOWN};
  // On Arm, the return from a signal needs no table, and so no module.
  if (has_unwinder && (module != STACK_NO_MODULE || OS_HAS_LINK_REGISTER)) {
    rule = os_unwind_rule((uintptr_t)(key & ~SITE_EXACT), key & SITE_EXACT);
  }
  uint32_t index = list_count(&sites);
  site added = {.key = key,
                .step = pack(&rule) | (site_step)index << STEP_INDEX_SHIFT,
                .module = module,
                .same_key = sibling ? site_at(sibling)->same_key : index};
  if (added.step & STEP_GENERAL) {
    unwind_rule *kept = storage_take(sizeof *kept);
    if (!kept) return NULL;
    *kept = rule;
    added.rule = kept;
  }
  if (!list_add(&sites, &added, &index)) return NULL;
  if (sibling) site_at(sibling)->same_key = index;
  return site_at(index);
}

static site *find_in_ring(uint32_t first, uint32_t module) {
  uint32_t index = first;
  do {
    if (site_at(index)->module == module) return site_at(index);
    index = site_at(index)->same_key;
  } while (index != first);
  return NULL;
}

site_step sites_learn(site_key key) {
  if (key == 0) return site_at(SITE_NULL)->step;
  site_step known = sites_find(key);
  if (known & STEP_KNOWN) return known;

  uint32_t module;
  if (!modules_find((uintptr_t)(key & SITE_EXACT ? key & ~SITE_EXACT : key - 1), &module)) return 0;
  site *place = known ? find_in_ring(step_site(known), module) : NULL;
  if (!place) place = add_site(key, module, step_site(known));
  if (!place || !map_put(&site_steps, key, place->step)) return 0;
  place->next_in_module = *modules_sites(module);
  *modules_sites(module) = step_site(place->step);
  return place->step;
}

// The index stays in the map, so that the same code coming back gets its old sites, and so its old stack ids.
static void forget_steps(uint32_t module) {
  uint32_t *first = modules_sites(module);
  if (*first == SITE_NULL) return;
  for (; *first != SITE_NULL; *first = site_at(*first)->next_in_module) {
    map_put(&site_steps, site_at(*first)->key, (site_step)*first << STEP_INDEX_SHIFT);
  }
  // Relaxed: a thread that runs the next module's code has synchronised with its loading.
  atomic_fetch_add_explicit(&sites_generation, 1, memory_order_relaxed);
}

static void forget_module(uint32_t module) {
  forget_steps(module);
  os_forget_readable();
  if (has_unwinder) os_unwind_forget();
}

void sites_review(void) {
  if (!stack_tables_lock()) return;
  modules_review(forget_module);
  // A module may be about to take the place of generated code.
  forget_steps(STACK_NO_MODULE);
  stack_tables_unlock();
}
