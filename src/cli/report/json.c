// The report for programs. Lists are written an entry at a time, so that a million sites never sit in memory.

#include "cli/report/json_report.h"

#include "cli/report/error_kinds.h"
#include "cli/report/json_play.h"
#include "cli/report/page.h"
#include "cli/report/text_error.h"
#include "cli/report/words.h"

typedef struct {
  FILE *out;
  const findings *found;
  GPtrArray *encoded_locations;  // by number: its frames as JSON, with commas between them
  const leak **leak_by_site;
  stack_numbers *numbers;  // NULL if stacks are spelt out
} document;

static const char *encoded_location(document *doc, capture_frame frame) {
  location *where = symbols_locate(doc->found->names, frame);
  GPtrArray *known = doc->encoded_locations;
  if (where->number >= known->len) g_ptr_array_set_size(known, (int)where->number + 1);
  if (known->pdata[where->number]) return known->pdata[where->number];
  GString *encoded = g_string_new(NULL);
  const GArray *sources = symbols_sources(doc->found->names, where);
  for (guint index = 0; index < sources->len; index++) {
    call each = {frame, g_array_index(sources, source_frame, index), index + 1 < sources->len};
    json_object *object = new_call(doc->found->from, &each);
    g_string_append_printf(encoded, "%s%s", index ? "," : "",
                           json_object_to_json_string_ext(object, JSON_FORMAT));
    json_object_put(object);
  }
  return known->pdata[where->number] = g_string_free(encoded, FALSE);
}

static json_object *stack_or_null(document *doc, uint64_t stack, bool null_if_none) {
  if (!stack && null_if_none) return NULL;
  if (doc->numbers) return json_object_new_uint64(stack_number(doc->numbers, stack));
  GString *encoded = g_string_new("[");
  capture_frame frame;
  for (frame_cursor cursor = frames_of(doc->found->from, stack); frame_next(&cursor, &frame);) {
    if (encoded->len > 1) g_string_append_c(encoded, ',');
    g_string_append(encoded, encoded_location(doc, frame));
  }
  json_object *array = json_object_new_array_ext(1);
  json_object_set_serializer(array, json_object_userdata_to_json_string,
                             g_string_free(g_string_append_c(encoded, ']'), FALSE),
                             json_object_free_userdata);
  return array;
}

static json_object *stack_of_site(void *context, uint64_t site) {
  document *doc = context;
  return stack_or_null(doc, site_at(doc->found->from, site)->stack, false);
}

static json_object *thread_or_null(const capture *from, uint64_t thread) {
  if (!thread) return NULL;
  json_object *object = json_object_new_object();
  set_number(object, "id", thread_at(from, thread)->system_id);
  set(object, "name", text_or_null(thread_at(from, thread)->name.bytes));
  return object;
}

static json_object *new_site(document *doc, const share *part) {
  const capture *from = doc->found->from;
  const capture_site *site = site_at(from, part->site);
  json_object *object = new_amount(part->size);
  set_number(object, "site", site->id);
  set(object, "tag", text_or_null(tag_at(from, site->tag)->name.bytes));
  set(object, "thread", thread_or_null(from, site->thread));
  set_time(object, "first_ms", site->first_ns);
  set_time(object, "last_ms", site->last_ns);
  set(object, "stack_cut", json_object_new_boolean(stack_at(from, site->stack)->record.cut != 0));
  set(object, "stack", stack_or_null(doc, site->stack, false));
  return object;
}

typedef json_object *entry_maker(document *doc, const GArray *list, guint index);

static json_object *site_entry(document *doc, const GArray *list, guint index) {
  return new_site(doc, &g_array_index(list, share, index));
}

static json_object *lost_entry(document *doc, const GArray *list, guint index) {
  const findings *found = doc->found;
  const share *part = &g_array_index(list, share, index);
  const leak *head = doc->leak_by_site[part->site] ? doc->leak_by_site[part->site] : &(leak){0};
  json_object *object = new_site(doc, part);
  set(object, "direct", new_amount(head->direct));
  set(object, "leak", new_amount(head->whole.size));
  json_object *holds = json_object_new_array_ext(1);
  for (guint each = 0; each < head->held_count; each++) {
    const share *held = &g_array_index(found->held, share, head->first_held + each);
    json_object *entry = new_amount(held->size);
    set_number(entry, "site", site_at(found->from, held->site)->id);
    json_object_array_add(holds, entry);
  }
  set(object, "holds", holds);
  set(object, "system_module", text_or_null(module_at(found->from, head->system_module)->path.bytes));
  return object;
}

static json_object *error_entry(document *doc, const GArray *list, guint index) {
  const capture *from = doc->found->from;
  const capture_error *error = error_at(from, g_array_index(list, guint, index));
  g_autofree char *found = hex_of(error->found, "");
  g_autofree char *message = error_in_words(doc->found, error);
  json_object *object = json_object_new_object();
  set(object, "kind", text_or_null(error_kind_name(error->kind)));
  set(object, "message", text_or_null(message));
  set_number(object, "count", error_count(error));
  set(object, "noticed", text_or_null(error_noticed_name(error->noticed)));
  set_time(object, "time_ms", error->time_ns);
  set(object, "thread", thread_or_null(from, error->thread));
  set_number_if(object, "address", error->address, error->address);
  set_number_if(object, "bytes", error->has_block, error->block_bytes);
  set(object, "offset", error->has_block ? json_object_new_int64(error->offset) : NULL);
  if (error->has_block) set_time(object, "age_ms", error->age_ns);
  if (!error->has_block) set(object, "age_ms", NULL);
  set(object, "tag", text_or_null(tag_at(from, error->tag)->name.bytes));
  set(object, "found", text_or_null(found));
  set_number_if(object, "given_bytes", error->kind == CAPTURE_WRONG_SIZE, error->given_bytes);
  set(object, "blamed", text_or_null(error_blamed_stack(error) == error->stack ? "stack" : "allocated"));
  set(object, "stack", stack_or_null(doc, error->stack, false));
  set(object, "allocated", stack_or_null(doc, error->allocated_stack, true));
  set(object, "freed", stack_or_null(doc, error->freed_stack, true));
  return object;
}

static json_object *note_entry(document *doc, const GArray *list, guint index) {
  (void)list;
  return text_or_null(note_at(doc->found->from, index)->text.bytes);
}

static json_object *module_entry(document *doc, const GArray *list, guint index) {
  (void)list;
  const capture_module *module = module_at(doc->found->from, index);
  g_autofree char *build_id = hex_of(module->build_id, "");
  json_object *object = json_object_new_object();
  set(object, "path", text_or_null(module->path.bytes));
  set(object, "build_id", text_or_null(build_id));
  return object;
}

static json_object *size_class_entry(document *doc, const GArray *list, guint index) {
  (void)list;
  const capture_size_class *each = size_class_at(doc->found->from, index);
  json_object *object = new_amount((amount){each->live_bytes, each->live_blocks});
  set_number_if(object, "size", each->slot_bytes, each->slot_bytes);
  set_number(object, "slots", each->slots);
  set_number(object, "reserved_bytes", each->reserved_bytes);
  return object;
}

static json_object *allocator_entry(document *doc, const GArray *list, guint index) {
  (void)list;
  const capture_tag *each = tag_at(doc->found->from, index);
  json_object *object = json_object_new_object();
  set(object, "name", text_or_null(each->name.bytes));
  set(object, "kind", text_or_null(tag_kind_name(each)));
  set_number_if(object, "size", each->slot_bytes, each->slot_bytes);
  set_number(object, "chunks", each->chunks);
  set_number(object, "bytes", each->used_bytes);
  set_number(object, "reserved_bytes", each->reserved_bytes);
  set_number(object, "peak_bytes", each->peak_bytes);
  set_number(object, "failures", each->failures);
  set_number_if(object, "soft_budget", each->soft_budget, each->soft_budget);
  set_number_if(object, "hard_budget", each->hard_budget, each->hard_budget);
  return object;
}

static json_object *new_process(const capture_process *process) {
  static const char *const endings[] = {[CAPTURE_EXITED] = "exit",
                                        [CAPTURE_SIGNALLED] = "signal",
                                        [CAPTURE_CRASHED] = "crash",
                                        [CAPTURE_SNAPSHOT] = "snapshot",
                                        [CAPTURE_EXECUTED] = "exec"};
  json_object *object = json_object_new_object();
  g_auto(GStrv) arguments = arguments_of(process);
  set_number(object, "pid", process->pid);
  set_number(object, "parent_pid", process->parent_pid);
  set(object, "command", new_texts(arguments));
  set(object, "ending",
      text_or_null(process->ending < G_N_ELEMENTS(endings) ? endings[process->ending] : NULL));
  set_number(object, "status", process->status);
  set(object, "forked", json_object_new_boolean(process->forked != 0));
  set(object, "scanned", json_object_new_boolean(process->scanned != 0));
  set(object, "checked", json_object_new_boolean(process->checked != 0));
  set_time(object, "elapsed_ms", process->elapsed_ns);
  set_number(object, "allocations", process->allocations);
  set_number_if(object, "peak_bytes", process->peak_bytes, process->peak_bytes);
  return object;
}

static json_object *new_totals(const findings *found) {
  json_object *object = json_object_new_object();
  set(object, "lost", new_amount(found->lost_total));
  set(object, found->from->process->scanned ? "reachable" : "live", new_amount(found->kept_total));
  set(object, "suppressed", new_amount(found->suppressed_total));
  set_number(object, "errors", found->error_total);
  set_number(object, "suppressed_errors", found->suppressed_errors);
  return object;
}

typedef struct {
  document *doc;
  const GArray *list;
  guint first;
  entry_maker *make;
} listing;

static json_object *listed_entry(const void *context, guint index) {
  const listing *self = context;
  return self->make(self->doc, self->list, self->first + index);
}

static void write_list(document *doc, const char *key, const GArray *list, guint first, entry_maker *make) {
  fprintf(doc->out, ",\n\"%s\"", key);
  write_entries(doc->out, ":", &(listing){doc, list, first, make}, list->len - MIN(first, list->len),
                listed_entry);
}

void write_json_report(FILE *out, const findings *found, const option_values *options,
                       stack_numbers *numbers) {
  const capture *from = found->from;
  g_autoptr(GPtrArray) encoded_locations = g_ptr_array_new_with_free_func(g_free);
  const leak **leak_by_site = g_new0(const leak *, from->site_table->len);
  for (guint index = 0; index < found->leaks->len; index++) {
    const leak *each = &g_array_index(found->leaks, leak, index);
    leak_by_site[each->whole.site] = each;
  }
  document doc = {out, found, encoded_locations, leak_by_site, numbers};
  write_value(out, "{\"process\":", new_process(from->process));
  write_value(out, ",\n\"totals\":", new_totals(found));
  write_list(&doc, "notes", from->note_table, 1, note_entry);
  write_list(&doc, "errors", found->errors, 0, error_entry);
  write_list(&doc, "lost", found->lost, 0, lost_entry);
  if (from->process->scanned && options->reachable) write_list(&doc, "reachable", found->kept, 0, site_entry);
  if (!from->process->scanned && !found->earlier) write_list(&doc, "live", found->kept, 0, site_entry);
  write_list(&doc, "size_classes", from->size_class_table, 1, size_class_entry);
  write_list(&doc, "allocators", from->tag_table, 1, allocator_entry);
  write_list(&doc, "modules", from->module_table, 1, module_entry);
  if (found->play && !found->earlier) {
    write_json_play(out, found, (stack_speller){stack_of_site, &doc});
  } else {
    write_list(&doc, "growing", found->growing, 0, site_entry);
    fputs(",\n\"frames\":{\"source\":null,\"count\":0,\"worst\":[]}", out);
  }
  fputs("}\n", out);
  g_free(leak_by_site);
}

void render_json(FILE *out, const findings *found, const option_values *options) {
  write_json_report(out, found, options, NULL);
}
