#include "cli/report/json_play.h"

#include "cli/report/text_play.h"

typedef struct {
  const findings *found;
  stack_speller stacks;
} source;

static void set_rate(json_object *object, const char *key, double value) {
  g_autofree char *text = g_strdup_printf("%.3f", value);
  set(object, key, json_object_new_double_s(value, text));
}

static json_object *new_site(const source *from, uint64_t site, amount size) {
  json_object *object = new_amount(size);
  set_number(object, "site", site_at(from->found->from, site)->id);
  set(object, "stack", from->stacks.make(from->stacks.context, site));
  return object;
}

static json_object *new_growth(const void *context, guint index) {
  const source *from = context;
  const play_findings *play = from->found->play;
  const growing_site *each = &g_array_index(play->growing, growing_site, index);
  json_object *object = new_site(from, each->held.site, each->held.size);
  set_rate(object, "bytes_per_frame", each->bytes_per_frame);
  set_rate(object, "bytes_per_second", each->bytes_per_second);
  set_number(object, "first_frame", each->first_frame);
  set_number(object, "frames_per_point", from->found->from->play->trend_frames);
  json_object *points = json_object_new_array();
  for (guint point = 0; point < play->trend_points; point++)
    json_object_array_add(points, json_object_new_uint64(each->points[point]));
  set(object, "points", points);
  return object;
}

static json_object *new_use(const source *from, const capture_site_use *use) {
  json_object *object = new_site(from, use->site, (amount){use->allocated_bytes, use->allocations});
  set_rate(object, "blocks_per_frame", play_per_frame(from->found->play, use->allocations));
  set_number(object, "peak_frame_bytes", use->peak_frame_bytes);
  set_number_if(object, "size", use->only_size, use->only_size);
  set_number(object, "prewarm", use->peak_blocks);
  return object;
}

static json_object *new_short_lived(const void *context, guint index) {
  const source *from = context;
  return new_use(from, from->found->play->short_lived->pdata[index]);
}

static json_object *new_single_sized(const void *context, guint index) {
  const source *from = context;
  return new_use(from, from->found->play->single_sized->pdata[index]);
}

static json_object *new_culprit(const source *from, const culprit *each) {
  const capture_frame_site *did = each->did;
  json_object *object = new_site(from, did->site, (amount){did->allocated_bytes, did->allocations});
  set_number(object, "frees", did->frees);
  set_number(object, "freed_bytes", did->freed_bytes);
  set_number(object, "kept_blocks", did->kept_blocks);
  set_number(object, "kept_bytes", did->kept_bytes);
  set_rate(object, "usual_blocks", each->usual_allocations);
  set_rate(object, "usual_bytes", each->usual_bytes);
  return object;
}

static json_object *new_hitch(const void *context, guint index) {
  const source *from = context;
  const findings *found = from->found;
  const hitch *slow = &g_array_index(found->play->hitches, hitch, index);
  g_autofree char *verdict = hitch_in_words(found->from, found->play, slow);
  json_object *object = new_worst_frame(slow->frame);
  set(object, "cause", text_or_null(hitch_cause_name(slow->cause)));
  set(object, "verdict", text_or_null(verdict));
  set_time(object, "memory_ms", slow->memory_ns);
  json_object *sites = json_object_new_array();
  for (guint each = 0; each < slow->culprits->len; each++)
    json_object_array_add(sites, new_culprit(from, &g_array_index(slow->culprits, culprit, each)));
  set(object, "sites", sites);
  return object;
}

// Leaves the object open.
static void write_times(FILE *out, const findings *found) {
  const capture_play *play = found->from->play;
  json_object *object = json_object_new_object();
  set(object, "source", text_or_null(play->source.bytes));
  set(object, "sliced", json_object_new_boolean(play->sliced != 0));
  set_number(object, "count", play->count);
  set_time(object, "budget_ms", play->budget_ns);
  set_number(object, "over_budget", play->over_budget);
  set_time(object, "median_ms", play->median_ns);
  set_time(object, "low_1_percent_ms", play->low_ns);
  set_time(object, "worst_ms", play->worst_ns);
  json_object *ordinary = new_period(&found->play->ordinary);
  json_object_object_del(ordinary, "index");
  json_object_object_del(ordinary, "start_ms");
  set(object, "ordinary", ordinary);
  size_t length = 0;
  const char *text = json_object_to_json_string_length(object, JSON_FORMAT, &length);
  fwrite(text, 1, length - 1, out);
  json_object_put(object);
}

void write_json_play(FILE *out, const findings *found, stack_speller stacks) {
  const play_findings *play = found->play;
  source from = {found, stacks};
  write_entries(out, ",\n\"growing\":", &from, play->growing->len, new_growth);
  write_entries(out, ",\n\"advice\":{\"frame_allocator\":", &from, play->short_lived->len, new_short_lived);
  write_entries(out, ",\n\"pool\":", &from, play->single_sized->len, new_single_sized);
  fputs("},\n\"frames\":", out);
  write_times(out, found);
  write_entries(out, ",\n\"worst\":", &from, play->hitches->len, new_hitch);
  fputc('}', out);
}
