// `poolhall report` and `poolhall diff`: reports from captures that were kept.

#include <unistd.h>

#include "cli/message.h"
#include "cli/report/growth.h"
#include "cli/report/module_names.h"
#include "cli/report/output.h"
#include "cli/report/progress.h"
#include "cli/report/reporter.h"
#include "cli/subcommand.h"
#include "cli/variables.h"

#define DIFF_FORMATS "text|json|html|csv|folded"
#define REPORT_FORMATS DIFF_FORMATS "|pprof|trace|frames-csv"

static char *format_name;

static renderer *chosen_format(bool for_diff) {
  static const struct {
    const char *name;
    renderer *render;
    bool for_diff;
  } formats[] = {{"text", render_text, true},     {"json", render_json, true},
                 {"html", render_html, true},     {"csv", render_csv, true},
                 {"folded", render_folded, true}, {"pprof", render_pprof, false},
                 {"trace", render_trace, false},  {"frames-csv", render_frames_csv, false}};
  const char *name = format_name ? format_name : "text";
  for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
    if (g_ascii_strcasecmp(name, formats[index].name) == 0 && (formats[index].for_diff || !for_diff))
      return formats[index].render;
  }
  fail_usage("--format cannot be \"%s\": expected %s", name, for_diff ? DIFF_FORMATS : REPORT_FORMATS);
}

static bool is_capture_file(const char *path) {
  g_autoptr(GMappedFile) mapped = output_is_stream(path) ? NULL : g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) file = mapped ? g_mapped_file_get_bytes(mapped) : NULL;
  return file && capture_is_whole(file);
}

static void write_or_fail(const reporter *how, const findings *found, renderer *render, const char *pattern) {
  g_autofree char *path = output_path(pattern, found->from->process->pid, true);
  if (is_capture_file(path)) fail_usage("not writing a report over the capture %s", path);
  if (!reporter_write(how, found, render, path)) exit(EXIT_FAILURE);
}

static void write_all_or_fail(const reporter *how, const findings *found, renderer *render) {
  const char *patterns[] = REPORTER_PATHS(how->options);
  bool stream_is_taken = false;
  for (size_t index = REPORTER_FIRST_BESIDE; index < REPORTER_PATH_COUNT; index++) {
    if (!patterns[index]) continue;
    write_or_fail(how, found, reporter_renderers[index], patterns[index]);
    stream_is_taken |= output_is_standard_output(patterns[index]);
  }
  const char *path = how->options.output;
  if (path || !stream_is_taken) write_or_fail(how, found, render, path ? path : "-");
}

// `earlier_path` is NULL except for a comparison.
static int render_files(const char *earlier_path, const char *path, char **settings) {
  variables_drop_wrong();
  const reporter *how = reporter_start(settings);
  const option_values *options = &how->options;
  renderer *render = chosen_format(earlier_path);
  if (render == render_pprof && !options->output && isatty(STDOUT_FILENO))
    fail_usage("a pprof profile is not text; give --output PATH");
  g_autoptr(capture) earlier = earlier_path ? reporter_load(earlier_path) : NULL;
  g_autoptr(capture) from = reporter_load(path);
  if (!from->play && (render == render_frames_csv || options->frames_csv))
    fail("%s holds no frames; `poolhall frames --capture PATH` records them", path);
  debug_files_name_strangers(from);
  progress_begin();
  g_autoptr(findings) found = findings_new(from, how->rules);
  if (earlier) growth_find(found, earlier);
  progress_end();
  if (earlier &&
      !g_str_equal(capture_program(earlier)->build_id.bytes, capture_program(from)->build_id.bytes))
    say("%s and %s are of different builds, so the program's sites cannot be matched", earlier_path, path);
  if (earlier && earlier->process->started_ns == from->process->started_ns &&
      earlier->process->elapsed_ns > from->process->elapsed_ns)
    say("%s was taken after %s, so this shows what shrank", earlier_path, path);
  write_all_or_fail(how, found, render);
  return !earlier && findings_are_bad(found) ? (int)options->error_exitcode : 0;
}

static int report(char **operands, char **settings) {
  if (g_strv_length(operands) != 1)
    fail_usage("report needs one capture, as in `poolhall report --html game.html game.capture`");
  return render_files(NULL, operands[0], settings);
}

static int diff(char **operands, char **settings) {
  if (g_strv_length(operands) != 2) fail_usage("diff needs two captures, as in `poolhall diff BEFORE AFTER`");
  return render_files(operands[0], operands[1], settings);
}

const subcommand report_subcommand = {
    .name = "report",
    .summary = "Make a report from a capture",
    .operands = "CAPTURE",
    .library_options = FOR_REPORT,
    .flags = (const GOptionEntry[]){{"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
                                     "What to write; folded stacks are for flame graphs", REPORT_FORMATS},
                                    {0}},
    .main = report,
};

const subcommand diff_subcommand = {
    .name = "diff",
    .summary = "Show what grew from one capture to another",
    .operands = "BEFORE AFTER",
    .library_options = FOR_DIFF,
    .flags = (const GOptionEntry[]){{"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
                                     "What to write; folded stacks are for flame graphs", DIFF_FORMATS},
                                    {0}},
    .main = diff,
};
