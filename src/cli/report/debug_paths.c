#include "cli/report/debug_paths.h"

#include <errno.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/report/module_names.h"
#include "cli/report/words.h"

char **user_folders, **user_files;

void debug_files_configure(const char *folders, const char *files) {
  user_folders = split_list(folders);
  user_files = split_list(files);
  for (char **each = user_folders; *each; each++) {
    if (!g_file_test(*each, G_FILE_TEST_IS_DIR)) fail_usage("--debug-dir: %s is not a folder", *each);
  }
  for (char **each = user_files; *each; each++) {
    if (access(*each, R_OK) != 0) fail_usage("--debug-file: cannot read %s: %s", *each, g_strerror(errno));
    if (!is_debug_file(*each)) fail_usage("--debug-file: %s is not a program, library or debug file", *each);
  }
}
