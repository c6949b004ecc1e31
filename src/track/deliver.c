#include "track/deliver.h"

#include <inttypes.h>
#include <stdio.h>

#include "capture/handover.h"
#include "os/clock.h"
#include "os/message.h"
#include "os/signals.h"
#include "track/birth.h"

enum { LONG_PATH_BYTES = OS_PATH_BYTES + 64 };

static bool leave_in_spool(const occasion *why, const os_paused *paused) {
  if (!birth->spool[0]) return false;
  char path[LONG_PATH_BYTES];
  (void)snprintf(path, sizeof path, "%s/%d-%" PRIu64, birth->spool, os_process_id(), os_steady_ns());
  os_file file = os_create_private(path);
  if (file < 0) return false;
  bool written = describe_process(file, why, paused);
  os_close(file);
  return written;
}

// The command is beside the library in the build tree, and in ../bin or ../../bin once installed.
static int run_command(char *subcommand, os_file capture) {
  static const char places[][sizeof "../../bin"] = {".", "../bin", "../../bin"};
  char command[LONG_PATH_BYTES];
  char device[sizeof "18446744073709551615"];
  char inode[sizeof device];
  (void)snprintf(device, sizeof device, "%" PRIu64, birth->standard_error.device);
  (void)snprintf(inode, sizeof inode, "%" PRIu64, birth->standard_error.inode);
  char *arguments[] = {command, subcommand, birth->folder, device, inode, birth->standard_error.path, NULL};
  int status = OS_NOT_RUN;
  for (size_t place = 0; birth->library_folder[0] && place < sizeof places / sizeof *places; place++) {
    (void)snprintf(command, sizeof command, "%s/%s/poolhall", birth->library_folder, places[place]);
    status = os_run(arguments, birth->environment, capture);
    if (status != OS_NOT_RUN) break;
  }
  return status;
}

static void keep_for_later(os_file capture) {
  char path[LONG_PATH_BYTES];
  (void)snprintf(path, sizeof path, "%s/poolhall.%d.capture", birth->folder[0] ? birth->folder : ".",
                 os_process_id());
  os_file file = os_create_private(path);
  if (file >= 0 && os_copy_file(capture, file)) {
    complain("the poolhall command did not run; for the report, run: poolhall report %s", path);
  } else {
    complain("no report: the poolhall command did not run, and %s could not be written", path);
  }
  os_close(file);
}

bool deliver_capture(const occasion *why, const os_paused *paused) {
  if (leave_in_spool(why, paused)) return false;
  int status = OS_NOT_RUN;
  os_file capture = os_create_nameless();
  if (capture >= 0 && describe_process(capture, why, paused)) {
    status = run_command(HANDOVER_SUBCOMMAND, capture);
    if (status == OS_NOT_RUN) keep_for_later(capture);
  } else {
    complain("no report: the process has no memory or descriptor left for its capture");
  }
  os_close(capture);
  return status == HANDOVER_FOUND;
}

static void ask_judge(void *error) {
  os_allow_more_files();
  os_file capture = os_create_nameless();
  bool is_written = capture >= 0 && describe_error(capture, error);
  os_exit(is_written ? run_command(HANDOVER_JUDGE_SUBCOMMAND, capture) : OS_NOT_RUN);
}

bool deliver_for_judgement(const folded_error *error, void *stack_top) {
  int status = os_call_apart(ask_judge, (void *)error, stack_top);
  if (status != 0 && status != HANDOVER_SUPPRESSED)
    complain("the poolhall command could not apply the suppressions");
  return status == HANDOVER_SUPPRESSED;
}
