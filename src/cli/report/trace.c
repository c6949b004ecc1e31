// The run in Chrome's trace event format, which Perfetto opens: frames as slices, memory as counters, and
// errors and leaks as instants.

#include "cli/frames/play.h"
#include "cli/report/error_kinds.h"
#include "cli/report/json_values.h"
#include "cli/report/render.h"
#include "cli/report/text_error.h"
#include "cli/report/words.h"

enum { MAX_LEAKS = 1000, NS_PER_US = 1000 };

// Each is a thread to the viewer.
typedef enum { WHOLE_PROCESS, FRAMES, WORST_FRAMES, ERRORS, LEAKS } track;

typedef struct {
  FILE *out;
  const findings *found;
  const char *separator;
} trace;

static json_object *new_event(const trace *self, const char *phase, track where, const char *name,
                              uint64_t ns) {
  json_object *event = json_object_new_object();
  set(event, "ph", text_or_null(phase));
  set(event, "name", text_or_null(name));
  set_number(event, "pid", self->found->from->process->pid);
  set_number(event, "tid", self->found->from->process->pid + where);
  set_number(event, "ts", ns / NS_PER_US);
  return event;
}

// Both ends are rounded alike, so that neighbours never overlap.
static json_object *new_slice(const trace *self, track where, const char *name, uint64_t start_ns,
                              uint64_t ns) {
  json_object *event = new_event(self, "X", where, name, start_ns);
  set_number(event, "dur", (start_ns + ns) / NS_PER_US - start_ns / NS_PER_US);
  return event;
}

static void write_event(trace *self, json_object *event, json_object *arguments) {
  set(event, "args", arguments);
  write_value(self->out, self->separator, event);
  self->separator = ",\n";
}

static json_object *new_pair(const char *key, json_object *value) {
  json_object *object = json_object_new_object();
  set(object, key, value);
  return object;
}

static void name_track(trace *self, track where, const char *name) {
  write_event(self, new_event(self, "M", where, where ? "thread_name" : "process_name", 0),
              new_pair("name", text_or_null(name)));
}

// Adds the stack to `arguments` under `key`, and gives the name of its lead. The caller frees that.
static char *set_stack(const trace *self, json_object *arguments, const char *key, uint64_t stack) {
  const findings *found = self->found;
  g_autoptr(GArray) calls = blame_calls(found->from, found->names, found->owners, stack, true);
  json_object *lines = json_object_new_array();
  for (guint index = 0; index < calls->len; index++) {
    const call *each = &g_array_index(calls, call, index);
    g_autofree char *name = blame_name(found->from, each);
    g_autofree char *line =
        each->source.file ? g_strdup_printf("%s at %s:%u", name, each->source.file, each->source.line) : NULL;
    json_object_array_add(lines, text_or_null(line ? line : name));
  }
  set(arguments, key, lines);
  if (!calls->len) return g_strdup("an unknown caller");
  return blame_name(found->from, &g_array_index(calls, call, blame_lead(calls, found->owners)));
}

static void write_counter(trace *self, const char *name, const char *unit, uint64_t ns, uint64_t value) {
  write_event(self, new_event(self, "C", WHOLE_PROCESS, name, ns),
              new_pair(unit, json_object_new_uint64(value)));
}

static void write_period(trace *self, const capture_period *period) {
  uint64_t frames = MAX(period->frames, 1);
  uint64_t start_ns = period->start_ns;
  g_autofree char *name = frames > 1 ? g_strdup_printf("%" PRIu64 " frames", frames) : g_strdup("frame");
  write_event(self, new_slice(self, FRAMES, name, start_ns, period->duration_ns), new_period(period));
  write_counter(self, "live", "bytes", start_ns + period->duration_ns, period->live_bytes);
  write_counter(self, "resident", "bytes", start_ns + period->duration_ns, period->resident_bytes);
  // The start-up would dwarf the frames in these.
  if (period_is_start_up(self->found->from, period)) return;
  write_counter(self, "longest frame", "microseconds", start_ns, period->longest_ns / NS_PER_US);
  write_counter(self, "allocations", "per frame", start_ns, period->allocations / frames);
  write_counter(self, "page faults", "per frame", start_ns, period->faults / frames);
}

static void write_hitch(trace *self, const hitch *worst) {
  json_object *arguments = new_worst_frame(worst->frame);
  json_object *sites = json_object_new_array();
  g_autofree char *name = NULL;
  for (guint index = 0; index < worst->culprits->len; index++) {
    const capture_frame_site *did = g_array_index(worst->culprits, culprit, index).did;
    json_object *site = new_amount((amount){did->allocated_bytes, did->allocations});
    g_autofree char *lead = set_stack(self, site, "stack", site_at(self->found->from, did->site)->stack);
    if (!name) name = g_strdup_printf("%s: %s", hitch_cause_name(worst->cause), lead);
    json_object_array_add(sites, site);
  }
  set(arguments, "sites", sites);
  write_event(self,
              new_slice(self, WORST_FRAMES, name ? name : hitch_cause_name(worst->cause),
                        worst->frame->start_ns, worst->frame->duration_ns),
              arguments);
}

static void write_play(trace *self, const play_findings *play) {
  name_track(self, FRAMES, "frames");
  name_track(self, WORST_FRAMES, "worst frames");
  for (guint index = 0; index < play->timeline->len; index++)
    write_period(self, &g_array_index(play->timeline, capture_period, index));
  for (guint index = 0; index < play->hitches->len; index++)
    write_hitch(self, &g_array_index(play->hitches, hitch, index));
}

static void write_error(trace *self, const capture_error *error) {
  g_autofree char *message = error_in_words(self->found, error);
  json_object *arguments = new_pair("message", text_or_null(message));
  set_number(arguments, "count", error_count(error));
  g_free(set_stack(self, arguments, "stack", error->stack));
  g_free(set_stack(self, arguments, "allocated", error->allocated_stack));
  g_free(set_stack(self, arguments, "freed", error->freed_stack));
  write_event(self, new_event(self, "i", ERRORS, error_kind_name(error->kind), error->time_ns), arguments);
}

static void write_leak(trace *self, const leak *each) {
  const capture_site *head = site_at(self->found->from, each->whole.site);
  json_object *arguments = new_amount(each->whole.size);
  g_autofree char *lead = set_stack(self, arguments, "stack", head->stack);
  write_event(self, new_event(self, "i", LEAKS, lead, head->first_ns), arguments);
}

void render_trace(FILE *out, const findings *found, const option_values *options) {
  (void)options;
  trace self = {out, found, "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"};
  name_track(&self, WHOLE_PROCESS, program_name(found->from));
  if (found->play) write_play(&self, found->play);
  if (found->errors->len) name_track(&self, ERRORS, "errors");
  for (guint index = 0; index < found->errors->len; index++)
    write_error(&self, error_at(found->from, g_array_index(found->errors, guint, index)));
  if (found->leaks->len) name_track(&self, LEAKS, "leaks");
  for (guint index = 0; index < MIN(found->leaks->len, MAX_LEAKS); index++)
    write_leak(&self, &g_array_index(found->leaks, leak, index));
  fputs("]}\n", out);
}
