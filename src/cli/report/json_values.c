#include "cli/report/json_values.h"

#include "cli/report/progress.h"
#include "cli/report/words.h"

json_object *text_or_null(const char *text) {
  if (!text || !*text) return NULL;
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_object_new_string(valid);
}

json_object *new_texts(char **list) {
  json_object *array = json_object_new_array();
  for (; *list; list++)
    json_object_array_add(array, **list ? text_or_null(*list) : json_object_new_string(""));
  return array;
}

void set(json_object *object, const char *key, json_object *value) {
  json_object_object_add_ex(object, key, value, JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT);
}

void set_number(json_object *object, const char *key, uint64_t value) {
  set(object, key, json_object_new_uint64(value));
}

void set_number_if(json_object *object, const char *key, bool known, uint64_t value) {
  set(object, key, known ? json_object_new_uint64(value) : NULL);
}

void set_time(json_object *object, const char *key, uint64_t ns) {
  g_autofree char *text = g_strdup_printf("%" PRIu64 ".%03" PRIu64, ns / NS_PER_MS, ns % NS_PER_MS / 1000);
  set(object, key, json_object_new_double_s((double)ns / NS_PER_MS, text));
}

json_object *new_amount(amount size) {
  json_object *object = json_object_new_object();
  set_number(object, "bytes", size.bytes);
  set(object, "blocks", json_object_new_int64((int64_t)size.blocks));
  return object;
}

json_object *new_call(const capture *from, const call *each) {
  json_object *object = json_object_new_object();
  set(object, "function", text_or_null(each->source.function));
  set(object, "file", text_or_null(each->source.file));
  set_number_if(object, "line", each->source.line, each->source.line);
  set(object, "module", text_or_null(module_at(from, each->frame.module)->path.bytes));
  set_number(object, "offset", each->frame.offset);
  set(object, "inlined", json_object_new_boolean(each->inlined));
  return object;
}

json_object *new_period(const capture_period *period) {
  json_object *object = json_object_new_object();
  set_number(object, "index", period->id - 1);
  set_number(object, "frames", period->frames);
  set_time(object, "start_ms", period->start_ns);
  set_time(object, "ms", period->duration_ns);
  set_time(object, "longest_ms", period->longest_ns);
  set_number(object, "allocations", period->allocations);
  set_number(object, "allocated_bytes", period->allocated_bytes);
  set_number(object, "frees", period->frees);
  set_number(object, "freed_bytes", period->freed_bytes);
  set_number(object, "kept_blocks", period->kept_blocks);
  set_number(object, "kept_bytes", period->kept_bytes);
  set_number(object, "live_bytes", period->live_bytes);
  set_number(object, "resident_bytes", period->resident_bytes);
  set_number(object, "faults", period->faults);
  set_time(object, "slow_ms", period->slow_ns);
  set_time(object, "cpu_ms", period->cpu_ns);
  set_time(object, "present_ms", period->present_ns);
  return object;
}

#define MEMBER_OF_WORST(number, kind, name) .name = worst->name,

json_object *new_worst_frame(const capture_worst_frame *worst) {
  return new_period(&(capture_period){CAPTURE_PERIOD_FIELDS(MEMBER_OF_WORST)});
}

void write_value(FILE *out, const char *before, json_object *value) {
  fputs(before, out);
  fputs(json_object_to_json_string_ext(value, JSON_FORMAT), out);
  json_object_put(value);
}

void write_entries(FILE *out, const char *before, const void *context, guint count, entry_source *make) {
  fprintf(out, "%s[", before);
  for (guint index = 0; index < count && !ferror(out); index++) {
    progress_show("writing JSON: %u of %u", index, count);
    write_value(out, index ? ",\n" : "\n", make(context, index));
  }
  fputc(']', out);
}
