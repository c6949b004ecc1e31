#include "cli/report/dwarf_index.h"

#include <dwarf.h>

#include "cli/report/names.h"
#include "cli/report/spans.h"

enum { MAX_NESTING = 256 };

typedef struct {
  Dwarf_Die root;
  Dwarf_Die lines;  // differs from `root` where the unit is split off into a .dwo file
  GArray *spans;    // of `functions`; NULL until needed
  GArray *functions;
  bool searched_deep;
} unit;

struct dwarf_index {
  GArray *spans;  // of `units`
  GArray *units;
};

static bool add_ranges(GArray *spans, Dwarf_Die *die, guint item) {
  guint count_before = spans->len;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
    spans_add(spans, start, end, item);
  return spans->len > count_before;
}

// .debug_aranges would be quicker, but clang leaves it out.
dwarf_index *dwarf_index_new(Dwarf *dwarf) {
  dwarf_index *index = g_new(dwarf_index, 1);
  *index = (dwarf_index){spans_new(), g_array_new(FALSE, FALSE, sizeof(unit))};
  unit each = {0};
  for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, &each.lines, NULL) == 0;) {
    if (each.lines.addr && add_ranges(index->spans, &each.lines, index->units->len))
      g_array_append_val(index->units, each);
  }
  spans_sort(index->spans);
  return index;
}

#define FOR_EACH_CHILD(child, parent) \
  for (int ended = dwarf_child(parent, &(child)); !ended; ended = dwarf_siblingof(&(child), &(child)))

static void index_functions(unit *within, Dwarf_Die *parent, int depth) {
  Dwarf_Die child;
  FOR_EACH_CHILD(child, parent) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram && add_ranges(within->spans, &child, within->functions->len))
      g_array_append_val(within->functions, child);
    if (depth < MAX_NESTING && (within->searched_deep || tag == DW_TAG_namespace))
      index_functions(within, &child, depth + 1);
  }
}

static void index_unit(unit *within) {
  if (!within->spans) {
    within->spans = spans_new();
    within->functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die split = {0};
    dwarf_cu_info(within->lines.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    within->root = split.addr ? split : within->lines;
  }
  index_functions(within, &within->root, 0);
  spans_sort(within->spans);
}

static Dwarf_Die *function_at(unit *within, uint64_t address) {
  if (!within->spans) index_unit(within);
  const span *found = spans_find(within->spans, address);
  // Most of a unit lies inside its types and functions, where only lambdas and the like are defined.
  if (!found && !within->searched_deep) {
    within->searched_deep = true;
    index_unit(within);
    found = spans_find(within->spans, address);
  }
  return found ? &g_array_index(within->functions, Dwarf_Die, found->item) : NULL;
}

// Appends the inlined calls under `parent` that hold `address`, outermost first.
static bool add_inlined_calls(Dwarf_Die *parent, uint64_t address, GArray *calls, int depth) {
  Dwarf_Die child;
  FOR_EACH_CHILD(child, parent) {
    int tag = dwarf_tag(&child);
    if (depth == MAX_NESTING || (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)) continue;
    int holds = dwarf_haspc(&child, address);
    if (holds == 1) {
      if (tag == DW_TAG_inlined_subroutine) g_array_append_val(calls, child);
      add_inlined_calls(&child, address, calls, depth + 1);
      return true;
    }
    bool has_ranges = dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges);
    if (!has_ranges && tag == DW_TAG_lexical_block && add_inlined_calls(&child, address, calls, depth + 1))
      return true;
  }
  return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
  Dwarf_Attribute link;
  for (int step = 0; step < MAX_NESTING; step++) {
    if (!dwarf_attr(&die, DW_AT_abstract_origin, &link) && !dwarf_attr(&die, DW_AT_specification, &link))
      break;
    if (!dwarf_formref_die(&link, &die)) break;
  }
  return die;
}

// Appends "space::Class::" for the scopes around `wanted`. A DIE lies between its parent and the parent's
// next sibling, so the search never enters a branch in vain.
static void append_scopes(GString *name, Dwarf_Die *wanted) {
  Dwarf_Die scope;
  if (!dwarf_diecu(wanted, &scope, NULL, NULL) || dwarf_srclang(&scope) == DW_LANG_C11) return;
  for (int depth = 0; depth < MAX_NESTING; depth++) {
    Dwarf_Die around = {0};
    Dwarf_Die child;
    FOR_EACH_CHILD(child, &scope) {
      if (child.addr > wanted->addr) break;
      around = child;
    }
    if (!around.addr || around.addr == wanted->addr) return;
    scope = around;
    const char *part = dwarf_diename(&scope);
    if (!part && dwarf_tag(&scope) == DW_TAG_namespace) part = "(anonymous namespace)";
    if (part) g_string_append_printf(name, "%s::", part);
  }
}

static void name_function(source_frame *frame, Dwarf_Die *die, const char *symbol) {
  const char *linkage = text_attribute(die, DW_AT_linkage_name);
  if (!linkage) linkage = text_attribute(die, DW_AT_MIPS_linkage_name);
  const char *plain = text_attribute(die, DW_AT_name);
  // C has a linkage name only for an assembler alias, as all over glibc.
  if (linkage && plain && !g_str_has_prefix(linkage, "_Z") && !g_str_has_prefix(linkage, "_R"))
    linkage = NULL;
  // GCC gives none to a C++ function that is private to its file.
  if (!linkage && symbol && (!plain || g_str_has_prefix(symbol, "_Z"))) linkage = symbol;
  if (linkage) {
    names_set(frame, linkage);
  } else if (plain) {
    g_autoptr(GString) name = g_string_new(NULL);
    Dwarf_Die declaration = declaration_of(*die);
    append_scopes(name, &declaration);
    names_set(frame, g_string_append(name, plain)->str);
  }
}

static const char *whole_path(unit *within, const char *file) {
  if (!file) return NULL;
  const char *folder = text_attribute(&within->lines, DW_AT_comp_dir);
  if (!g_path_is_absolute(file) && !(folder && g_path_is_absolute(folder))) return file;
  g_autofree char *path = g_canonicalize_filename(file, g_path_is_absolute(file) ? NULL : folder);
  return g_intern_string(path);
}

static source_frame place_of_address(unit *within, uint64_t address) {
  Dwarf_Line *row = dwarf_getsrc_die(&within->lines, address);
  int line = 0;
  if (!row || dwarf_lineno(row, &line) != 0) return (source_frame){0};
  return (source_frame){.file = whole_path(within, dwarf_linesrc(row, NULL, NULL)), .line = (unsigned)line};
}

static source_frame place_of_call(unit *within, Dwarf_Die *call) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files *files = NULL;
  if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_getsrcfiles(&within->lines, &files, NULL) != 0)
    return (source_frame){0};
  dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
  return (source_frame){.file = whole_path(within, dwarf_filesrc(files, file, NULL, NULL)),
                        .line = (unsigned)line};
}

void dwarf_index_find(dwarf_index *index, uint64_t address, const char *symbol, GArray *frames) {
  const span *found = spans_find(index->spans, address);
  if (!found) return;
  unit *within = &g_array_index(index->units, unit, found->item);
  Dwarf_Die *function = function_at(within, address);
  source_frame frame = place_of_address(within, address);
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
  if (function) add_inlined_calls(function, address, calls, 0);
  for (guint left = calls->len; left; left--) {
    Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, left - 1);
    name_function(&frame, call, NULL);
    g_array_append_val(frames, frame);
    frame = place_of_call(within, call);
  }
  if (function) name_function(&frame, function, symbol);
  if (!frame.function && symbol) names_set(&frame, symbol);
  g_array_append_val(frames, frame);
}
