#include "cli/report/reporter.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report/debug_paths.h"
#include "cli/report/output.h"
#include "cli/report/progress.h"
#include "cli/report/words.h"
#include "cli/variables.h"

renderer *const reporter_renderers[] = {NULL,         render_text, render_json,      render_html,
                                        render_trace, render_csv,  render_frames_csv};

static bool name_one_file(const char *one, const char *other) {
  if (!one || !other || output_is_stream(one)) return false;
  g_autofree char *whole_one = g_canonicalize_filename(one, NULL);
  g_autofree char *whole_other = g_canonicalize_filename(other, NULL);
  return g_str_equal(whole_one, whole_other);
}

static void refuse_shared_files(const option_values *options) {
  const char *patterns[] = REPORTER_PATHS(*options);
  for (size_t index = 0; index < REPORTER_PATH_COUNT; index++) {
    for (size_t other = 0; other < index; other++) {
      if (name_one_file(patterns[other], patterns[index]))
        fail_usage("two outputs cannot share the file %s", patterns[index]);
    }
  }
}

static void ignore_variable(const char *variable, const char *expected) {
  (void)variable, (void)expected;
}

const reporter *reporter_start(char *const *settings) {
  enum { MAX_EXIT_STATUS = 255 };
  static reporter how = {.options = OPTION_DEFAULTS};
  variables_set(settings);
  options_from_environment(environ, &how.options, ignore_variable);
  if (how.options.error_exitcode > MAX_EXIT_STATUS)
    fail_usage("--error-exitcode cannot be %u: an exit status is at most %d", how.options.error_exitcode,
               MAX_EXIT_STATUS);
  refuse_shared_files(&how.options);
  how.rules = suppressions_read(how.options.suppressions);
  debug_files_configure(how.options.debug_dir, how.options.debug_file);
  return &how;
}

// Gives up early on what is plainly no capture, which may be endless.
static GBytes *read_all(const char *path) {
  enum { STEP_BYTES = 1 << 20 };
  int descriptor = g_str_equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot read %s: %s", path, g_strerror(errno));
  GString *bytes = g_string_new(NULL);
  for (ssize_t got = 1;
       got && memcmp(bytes->str, CAPTURE_MAGIC, MIN(bytes->len, CAPTURE_MAGIC_BYTES)) == 0;) {
    size_t length = bytes->len;
    got = read(descriptor, g_string_set_size(bytes, length + STEP_BYTES)->str + length, STEP_BYTES);
    if (got < 0) fail("cannot read %s: %s", path, g_strerror(errno));
    g_string_truncate(bytes, length + (size_t)got);
  }
  close(descriptor);
  return g_string_free_to_bytes(bytes);
}

capture *reporter_load(const char *path) {
  g_autoptr(GBytes) file = read_all(path);
  g_autofree char *problem = NULL;
  capture *loaded = capture_parse(file, &problem);
  if (!loaded) fail("%s %s", g_str_equal(path, "-") ? "standard input" : path, problem);
  return loaded;
}

bool reporter_write(const reporter *how, const findings *found, renderer *render, const char *path) {
  FILE *out = output_open(path, false);
  if (!out) return false;
  if (render == render_text || !isatty(fileno(out))) progress_begin();
  render(out, found, &how->options);
  progress_end();
  return output_close(out, path);
}

// The run cannot be had again, so what could not be written must not take the capture with it.
static void rescue(const capture *from) {
  g_autofree char *path = NULL;
  int descriptor = g_file_open_tmp("poolhall-XXXXXX.capture", &path, NULL);
  if (descriptor < 0) return;
  close(descriptor);
  if (output_save_capture(path, from->file))
    say("the capture is kept as %s; `poolhall report` reads it", path);
}

static const capture *endangered;

__attribute__((destructor)) static void rescue_endangered(void) {
  if (endangered) rescue(endangered);
}

void reporter_rescue_at_exit(const capture *from) {
  endangered = from;
}

static char *path_for(const char *pattern, const capture *from, naming names) {
  if (!pattern || (names == NAME_IF_ASKED && !output_names_process(pattern))) return NULL;
  return output_path(pattern, from->process->pid, names == NAME_PLAIN);
}

static bool wants_file_beside(const reporter *how, const capture *from, naming names) {
  const char *patterns[] = REPORTER_PATHS(how->options);
  for (size_t index = REPORTER_FIRST_BESIDE; index < REPORTER_PATH_COUNT; index++) {
    g_autofree char *path = path_for(patterns[index], from, names);
    if (path) return true;
  }
  return false;
}

static bool write_files_beside(const reporter *how, const findings *found, naming names) {
  const char *patterns[] = REPORTER_PATHS(how->options);
  bool written = true;
  for (size_t index = REPORTER_FIRST_BESIDE; index < REPORTER_PATH_COUNT; index++) {
    g_autofree char *path = path_for(patterns[index], found->from, names);
    if (path) written &= reporter_write(how, found, reporter_renderers[index], path);
  }
  return written;
}

// Gives false if the text was lost. Whoever closed the stream, or left it as `head` does, wanted no more.
static bool show(const reporter *how, const findings *found, FILE *terminal) {
  if (!terminal) return false;
  clearerr(terminal);
  render_text(terminal, found, &how->options);
  return !ferror(terminal) || errno == EPIPE || errno == EBADF;
}

delivery reporter_deliver(const reporter *how, const capture *from, naming names, FILE *terminal) {
  g_autofree char *capture_path = path_for(how->options.capture, from, names);
  bool has_file_beside = wants_file_beside(how, from, names);
  g_autofree char *text_path = path_for(how->options.output, from, names);
  bool saved = capture_path && output_save_capture(capture_path, from->file);
  delivery done = {.failed = capture_path && !saved};
  if (names != NAME_IF_ASKED || has_file_beside || text_path) {
    progress_begin();
    g_autoptr(findings) found = findings_new(from, how->rules);
    done.found_bad = names != NAME_IF_ASKED && findings_are_bad(found);
    if (text_path) done.failed |= !reporter_write(how, found, render_text, text_path);
    bool wants_terminal = !how->options.output && names != NAME_IF_ASKED;
    if (wants_terminal && !show(how, found, terminal)) done.failed |= !has_file_beside && !saved;
    done.failed |= !write_files_beside(how, found, names);
    progress_end();
  }
  if (done.failed && !saved) rescue(from);
  return done;
}
