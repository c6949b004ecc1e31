#include "cli/compare/frame_figures.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "capture/frame_times.h"
#include "cli/frames/presenters.h"
#include "cli/message.h"
#include "cli/preload.h"
#include "options/options.h"

char *frame_figures_ask(void) {
  g_autofree char *runs = preload_own_folder("times");
  char *folder = g_build_filename(runs, "XXXXXX", NULL);
  if (!g_mkdtemp(folder)) fail("cannot make a folder in %s: %s", runs, g_strerror(errno));
  g_setenv(OPTION_PREFIX "FRAME_TIMES", folder, TRUE);
  presenters_watch();
  return folder;
}

static frame_figures figures_in(const char *path) {
  const double ns_per_second = 1e9;
  g_autofree frame_times *times = NULL;
  size_t size = 0;
  if (!g_file_get_contents(path, (char **)&times, &size, NULL) || size < sizeof *times || !times->count)
    return (frame_figures){0};
  // As in a report, the frame that ends the start-up counts.
  return (frame_figures){(double)times->count + 1, (double)frame_times_median(times) / ns_per_second,
                         (double)frame_times_low(times) / ns_per_second,
                         (double)times->worst_ns / ns_per_second};
}

frame_figures frame_figures_collect(const char *folder) {
  frame_figures most = {0};
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    frame_figures found = figures_in(path);
    if (found.count > most.count) most = found;
    g_unlink(path);
  }
  g_rmdir(folder);
  return most;
}
