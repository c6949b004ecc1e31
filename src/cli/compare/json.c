// Writes a comparison as JSON, in the shape that docs/command.md gives.

#include <json.h>
#include <math.h>

#include "cli/compare/results.h"

// A path or an argument may hold any bytes; JSON may not.
static json_object *text_or_null(const char *text) {
  if (!text) return NULL;
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_object_new_string(valid);
}

static json_object *number_or_null(double value) {
  if (!isfinite(value)) return NULL;
  // json-c's 17 digits would show 0.1 as 0.10000000000000001.
  g_autofree char *text = g_strdup_printf("%.15g", value);
  return json_object_new_double_s(value, text);
}

static json_object *texts(char **list) {
  json_object *array = json_object_new_array();
  for (; *list; list++) json_object_array_add(array, text_or_null(*list));
  return array;
}

static json_object *measure_json(const summary *figures, const GArray *samples) {
  json_object *measure = json_object_new_object();
  json_object_object_add(measure, "median", number_or_null(figures->median));
  json_object_object_add(measure, "min", number_or_null(figures->min));
  json_object_object_add(measure, "max", number_or_null(figures->max));
  json_object_object_add(measure, "spread", number_or_null(figures->spread));
  json_object_object_add(measure, "ratio", number_or_null(figures->ratio));
  json_object *list = json_object_new_array();
  for (guint index = 0; index < samples->len; index++)
    json_object_array_add(list, number_or_null(g_array_index(samples, double, index)));
  json_object_object_add(measure, "samples", list);
  return measure;
}

static json_object *contender_json(const results *all, const contender *who) {
  json_object *entry = json_object_new_object();
  json_object_object_add(entry, "name", text_or_null(who->name));
  json_object_object_add(entry, "library", text_or_null(who->library));
  json_object_object_add(entry, "variables", texts(who->variables));
  json_object_object_add(entry, "failure", text_or_null(who->failure));
  json_object *measures = json_object_new_object();
  for (guint index = 0; index < all->measures->len; index++) {
    const char *name = all->measures->pdata[index];
    summary figures;
    if (results_summarise(all, who, name, &figures))
      json_object_object_add(measures, name, measure_json(&figures, contender_samples(who, name)));
  }
  json_object_object_add(entry, "measures", measures);
  return entry;
}

char *results_as_json(const results *all) {
  const contender *baseline = results_baseline(all);
  json_object *root = json_object_new_object();
  json_object_object_add(root, "command", texts(all->command));
  json_object_object_add(root, "rounds", json_object_new_int(all->rounds));
  json_object_object_add(root, "baseline", text_or_null(baseline ? baseline->name : NULL));
  json_object *list = json_object_new_array();
  for (guint index = 0; index < all->contenders->len; index++)
    json_object_array_add(list, contender_json(all, all->contenders->pdata[index]));
  json_object_object_add(root, "contenders", list);
  int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
  char *text = g_strdup(json_object_to_json_string_ext(root, style));
  json_object_put(root);
  return text;
}
