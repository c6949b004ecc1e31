#include "cli/report/stack_numbers.h"

#include "cli/report/json_values.h"
#include "cli/report/progress.h"
#include "cli/report/words.h"

struct stack_numbers {
  const findings *found;
  GArray *stacks;   // of uint64_t, by number
  guint *by_stack;  // the number plus 1, or 0
};

stack_numbers *stack_numbers_new(const findings *found) {
  stack_numbers *fresh = g_new(stack_numbers, 1);
  *fresh = (stack_numbers){found, g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                           g_new0(guint, found->from->stack_table->len)};
  return fresh;
}

void stack_numbers_free(stack_numbers *unwanted) {
  g_array_unref(unwanted->stacks);
  g_free(unwanted->by_stack);
  g_free(unwanted);
}

guint stack_number(stack_numbers *numbers, uint64_t stack) {
  if (!numbers->by_stack[stack]) numbers->by_stack[stack] = g_array_append_val(numbers->stacks, stack)->len;
  return numbers->by_stack[stack] - 1;
}

// The calls at one address, inlined ones included, have numbers in a row.
typedef struct {
  GArray *calls;              // of call, by number
  GArray *first_by_location;  // of guint: the number plus 1, or 0
} call_numbers;

static void write_stack(FILE *out, const findings *found, uint64_t stack, call_numbers *known) {
  g_autoptr(GArray) calls = blame_calls(found->from, found->names, found->owners, stack, true);
  fprintf(out, "{\"lead\":%u,\"cut\":%s,\"calls\":[", blame_lead(calls, found->owners),
          stack_at(found->from, stack)->record.cut ? "true" : "false");
  for (guint index = 0, inlined_before = 0; index < calls->len; index++) {
    const call *each = &g_array_index(calls, call, index);
    guint place = symbols_locate(found->names, each->frame)->number;
    if (place >= known->first_by_location->len) g_array_set_size(known->first_by_location, place + 1);
    guint *first = &g_array_index(known->first_by_location, guint, place);
    if (!*first) *first = known->calls->len + 1;
    guint number = *first - 1 + inlined_before;
    if (number == known->calls->len) g_array_append_vals(known->calls, each, 1);
    fprintf(out, "%s%u", index ? "," : "", number);
    inlined_before = each->inlined ? inlined_before + 1 : 0;
  }
  fputs("]}", out);
}

static json_object *new_named_call(const findings *found, const call *each) {
  g_autofree char *address = address_in_words(found->from, each->frame);
  bool is_own = found->owners[each->frame.module] == OWNER_GAME && !blame_is_plumbing(&each->source);
  json_object *object = new_call(found->from, each);
  set(object, "brief", text_or_null(each->source.function ? each->source.brief : NULL));
  set(object, "address", text_or_null(address));
  set(object, "own", json_object_new_boolean(is_own));
  return object;
}

void stack_numbers_write(const stack_numbers *numbers, FILE *out) {
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(call));
  g_autoptr(GArray) first_by_location = g_array_new(FALSE, TRUE, sizeof(guint));
  fputs("\"stacks\":[", out);
  for (guint number = 0; number < numbers->stacks->len; number++) {
    progress_show("naming stacks: %u of %u", number, numbers->stacks->len);
    fputs(number ? ",\n" : "\n", out);
    write_stack(out, numbers->found, g_array_index(numbers->stacks, uint64_t, number),
                &(call_numbers){calls, first_by_location});
  }
  fputs("],\n\"calls\":[", out);
  for (guint number = 0; number < calls->len; number++)
    write_value(out, number ? ",\n" : "\n",
                new_named_call(numbers->found, &g_array_index(calls, call, number)));
  fputc(']', out);
}
