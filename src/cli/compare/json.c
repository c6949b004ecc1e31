// Writes a comparison as JSON, in the shape that docs/command.md gives.

#include <math.h>

#include "cli/compare/results.h"
#include "cli/report/json_values.h"

static json_object *number_or_null(double value) {
  if (!isfinite(value)) return NULL;
  // json-c's 17 digits would show 0.1 as 0.10000000000000001.
  g_autofree char *text = g_strdup_printf("%.15g", value);
  return json_object_new_double_s(value, text);
}

static json_object *measure_json(const summary *figures, const GArray *samples) {
  json_object *measure = json_object_new_object();
  set(measure, "median", number_or_null(figures->median));
  set(measure, "min", number_or_null(figures->min));
  set(measure, "max", number_or_null(figures->max));
  set(measure, "spread", number_or_null(figures->spread));
  set(measure, "ratio", number_or_null(figures->ratio));
  set(measure, "beyond_noise", json_object_new_boolean(figures->beyond_noise));
  json_object *list = json_object_new_array();
  for (guint index = 0; index < samples->len; index++)
    json_object_array_add(list, number_or_null(g_array_index(samples, double, index)));
  set(measure, "samples", list);
  return measure;
}

static json_object *contender_json(const results *all, const contender *who) {
  json_object *entry = json_object_new_object();
  set(entry, "name", text_or_null(who->name));
  set(entry, "library", text_or_null(who->library));
  set(entry, "variables", new_texts(who->variables));
  set(entry, "failure", text_or_null(who->failure));
  json_object *measures = json_object_new_object();
  for (guint index = 0; index < all->measures->len; index++) {
    const char *name = all->measures->pdata[index];
    summary figures;
    if (results_summarise(all, who, name, &figures))
      set(measures, name, measure_json(&figures, contender_samples(who, name)));
  }
  set(entry, "measures", measures);
  return entry;
}

char *results_as_json(const results *all) {
  const contender *baseline = results_baseline(all);
  json_object *root = json_object_new_object();
  set(root, "command", new_texts(all->command));
  set(root, "rounds", json_object_new_int(all->rounds));
  set(root, "baseline", text_or_null(baseline ? baseline->name : NULL));
  json_object *list = json_object_new_array();
  for (guint index = 0; index < all->contenders->len; index++)
    json_object_array_add(list, contender_json(all, all->contenders->pdata[index]));
  set(root, "contenders", list);
  int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
  char *text = g_strdup(json_object_to_json_string_ext(root, style));
  json_object_put(root);
  return text;
}
