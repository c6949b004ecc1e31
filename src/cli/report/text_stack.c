#include "cli/report/text_stack.h"

#include <string.h>

#include "cli/report/words.h"

enum { MAX_ROWS = 12, MAX_NAME_COLUMN = 48 };

typedef struct {
  page *sheet;
  GArray *calls;
  guint lead;
} view;

static void clear_view(view *unwanted) {
  g_array_unref(unwanted->calls);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(view, clear_view)

static view view_of(page *sheet, uint64_t stack) {
  const findings *found = sheet->found;
  GArray *calls = blame_calls(found->from, found->names, found->owners, stack, sheet->full);
  return (view){sheet, calls, blame_lead(calls, found->owners)};
}

static call *call_at(const view *stack, guint index) {
  return &g_array_index(stack->calls, call, index);
}

static owner owner_at(const view *stack, guint index) {
  return stack->sheet->found->owners[call_at(stack, index)->frame.module];
}

static char *address_of(const view *stack, guint index) {
  return address_in_words(stack->sheet->found->from, call_at(stack, index)->frame);
}

static const source_frame *source_of(const view *stack, guint index) {
  call *which = call_at(stack, index);
  if (!which->source.function && !which->inlined && owner_at(stack, index) != OWNER_GAME) {
    source_frame named = symbols_function(stack->sheet->found->names, which->frame);
    which->source.function = named.function;
    which->source.brief = named.brief;
  }
  return &which->source;
}

// As a JIT compiler makes: it lies in no file.
static bool is_generated(const view *stack, guint index) {
  return !call_at(stack, index)->frame.module;
}

static char *name_of(const view *stack, guint index) {
  const source_frame *source = source_of(stack, index);
  if (is_generated(stack, index)) return g_strdup("generated code");
  if (!source->function) return address_of(stack, index);
  return g_strdup(stack->sheet->full ? source->function : source->brief);
}

static char *place_of(const view *stack, guint index, bool with_folder) {
  const source_frame *source = source_of(stack, index);
  if (!source->file)
    return source->function || is_generated(stack, index) ? address_of(stack, index) : g_strdup("");
  const char *file = with_folder ? source->file : file_name_of(source->file);
  if (g_str_has_prefix(file, stack->sheet->folder)) file += strlen(stack->sheet->folder);
  return source->line ? g_strdup_printf("%s:%u", file, source->line) : g_strdup(file);
}

static void put_call(const view *stack, guint index) {
  if (index >= stack->calls->len) {
    put(stack->sheet, FAINT, "an unknown caller");
    return;
  }
  g_autofree char *name = name_of(stack, index);
  g_autofree char *place = place_of(stack, index, false);
  put(stack->sheet, LEAD, "%s", name);
  if (*place) put(stack->sheet, PLAIN, " at ");
  if (*place) put(stack->sheet, PLACE, "%s", place);
}

void put_lead(page *sheet, uint64_t stack) {
  g_auto(view) shown = view_of(sheet, stack);
  put_call(&shown, shown.lead);
}

void put_lead_and_callee(page *sheet, uint64_t stack) {
  g_auto(view) shown = view_of(sheet, stack);
  put_call(&shown, shown.lead);
  g_autofree char *callee = shown.lead ? name_of(&shown, shown.lead - 1) : NULL;
  if (callee) put(sheet, FAINT, ", in %s", callee);
}

void put_lead_and_caller(page *sheet, uint64_t stack) {
  g_auto(view) shown = view_of(sheet, stack);
  put_call(&shown, shown.lead);
  guint caller = shown.lead + 1;
  while (caller < shown.calls->len &&
         (owner_at(&shown, caller) != OWNER_GAME || blame_is_plumbing(&call_at(&shown, caller)->source)))
    caller++;
  if (caller >= shown.calls->len || g_strcmp0(call_at(&shown, shown.lead)->source.function, "main") == 0)
    return;
  g_autofree char *name = name_of(&shown, caller);
  put(sheet, FAINT, ", from %s", name);
}

// Gives the index past the last frame worth showing: how main or a thread was started is always the same.
static guint end_of_interest(const view *stack, bool cut) {
  guint end = stack->calls->len;
  if (cut) return end;
  bool ends_in_start = end > stack->lead + 2 && owner_at(stack, end - 1) == OWNER_GAME &&
                       owner_at(stack, end - 2) == OWNER_RUNTIME;
  if (ends_in_start) end--;
  if (owner_at(stack, stack->lead) == OWNER_RUNTIME) return end;
  while (end > stack->lead + 1 &&
         (owner_at(stack, end - 1) == OWNER_RUNTIME || blame_is_plumbing(&call_at(stack, end - 1)->source)))
    end--;
  return end;
}

// One line, for `count` calls. It names the outermost, which is the one that the game called.
typedef struct {
  guint index, count;
  bool is_recursion;
} row;

static bool is_aside(const view *stack, guint index) {
  if (index == stack->lead) return false;
  if (owner_at(stack, stack->lead) != OWNER_GAME) return false;
  return owner_at(stack, index) != OWNER_GAME || blame_is_plumbing(&call_at(stack, index)->source);
}

static bool repeats(const view *stack, guint index) {
  const call *one = call_at(stack, index - 1);
  const call *other = call_at(stack, index);
  return index - 1 != stack->lead && !one->inlined && one->frame.offset == other->frame.offset &&
         one->frame.module == other->frame.module && one->source.function == other->source.function;
}

static GArray *rows_of(const view *stack, guint end) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(row));
  for (guint index = 0; index < end; index++) {
    row *last = rows->len && !stack->sheet->full ? &g_array_index(rows, row, rows->len - 1) : NULL;
    if (last && is_aside(stack, index) && is_aside(stack, index - 1)) {
      *last = (row){index, last->count + 1, false};
    } else if (last && repeats(stack, index)) {
      *last = (row){index, last->count + 1, true};
    } else {
      g_array_append_vals(rows, &(row){index, 1, false}, 1);
    }
  }
  return rows;
}

static void put_row(const view *stack, row line, int column) {
  page *sheet = stack->sheet;
  bool aside = is_aside(stack, line.index);
  bool leads = line.index == stack->lead;
  style look = aside ? FAINT : PLAIN;
  g_autofree char *name = name_of(stack, line.index);
  g_autofree char *place = place_of(stack, line.index, sheet->full || !aside);
  put(sheet, leads ? LEAD : look, "    %c %s", leads ? '>' : ' ', name);
  if (*place) put(sheet, PLAIN, "%*s  ", MAX(column - (int)strlen(name), 0), "");
  if (*place) put(sheet, aside ? FAINT : PLACE, "%s", place);
  if (line.is_recursion) {
    put(sheet, FAINT, " (%u times)", line.count);
  } else if (line.count > 1) {
    put(sheet, FAINT, " (and %s inside it)", count_in_words(line.count - 1, "call").text);
  } else if (call_at(stack, line.index)->inlined) {
    put(sheet, FAINT, " (inlined)");
  }
  end_line(sheet);
}

void put_stack(page *sheet, uint64_t stack) {
  g_auto(view) shown = view_of(sheet, stack);
  if (!shown.calls->len) {
    put_line(sheet, FAINT, "      (no stack was recorded)");
    return;
  }
  bool cut = stack_at(sheet->found->from, stack)->record.cut;
  guint end = sheet->full ? shown.calls->len : end_of_interest(&shown, cut);
  g_autoptr(GArray) rows = rows_of(&shown, end);
  guint row_count = sheet->full || rows->len <= MAX_ROWS + 1 ? rows->len : MAX_ROWS;
  int column = 0;
  for (guint index = 0; index < row_count; index++) {
    g_autofree char *name = name_of(&shown, g_array_index(rows, row, index).index);
    if (strlen(name) <= MAX_NAME_COLUMN) column = MAX(column, (int)strlen(name));
  }
  for (guint index = 0; index < row_count; index++) put_row(&shown, g_array_index(rows, row, index), column);
  if (row_count < rows->len) {
    guint left = end - 1 - g_array_index(rows, row, row_count - 1).index;
    put_line(sheet, FAINT, "      ... %s", count_in_words(left, "more frame").text);
  } else if (cut) {
    put_line(sheet, FAINT, "      ... the stack is cut here");
  }
}
