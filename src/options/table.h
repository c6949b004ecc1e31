// Every option of the library, once. The environment parser, the command's flags, --help and the
// manual all expand this table.

#pragma once

// The subcommands that take an option, as a mask. With none, it is set in the environment only.
enum {
  FOR_RUN = 1 << 0,
  FOR_LEAKS = 1 << 1,
  FOR_FRAMES = 1 << 2,
  FOR_CHECK = 1 << 3,
  FOR_EVERY_COMMAND = 0xff,  // that starts a game
  FOR_REPORT = 1 << 8,
  FOR_DIFF = 1 << 9,
  FOR_COMPARE = 1 << 10,
  FOR_TOP = 1 << 11,
  FOR_TRACKING = FOR_LEAKS | FOR_FRAMES | FOR_CHECK,
  FOR_REPORTING = FOR_TRACKING | FOR_REPORT,
};

// X(field, name, KIND, default, value's name or its choices, subcommands, help)
// The option "foo-bar" is --foo-bar to the command and POOLHALL_FOO_BAR in the environment.
// clang-format off
#define OPTION_TABLE(X)                                                                                     \
  X(stats, "stats", FLAG, false, "", FOR_EVERY_COMMAND,                                                     \
    "Print a table of the size classes at exit")                                                            \
  X(forgive, "forgive", FLAG, false, "", FOR_RUN,                                                           \
    "Keep a buggy game running: pad and zero blocks, delay their reuse, and ignore bad frees")              \
  X(background, "background", CHOICE, BACKGROUND_AUTO, "auto|on|off", FOR_EVERY_COMMAND,                    \
    "Fault memory ahead and give it back on a thread of its own; auto waits for the game's first thread")   \
  X(prewarm, "prewarm", SIZE, 0, "SIZE", FOR_EVERY_COMMAND,                                                 \
    "Fault this much memory at start and keep it; the heap may still grow")                                 \
  X(budget, "budget", SIZE, 0, "SIZE", FOR_EVERY_COMMAND & ~FOR_FRAMES,                                     \
    "Fault this much memory at start and never take more; past it, malloc gives NULL")                      \
  X(leaks, "leaks", FLAG, false, "", 0,                                                                     \
    "Track every allocation and report what is lost at exit")                                               \
  X(check, "check", FLAG, false, "", 0,                                                                     \
    "Look for misuse of the heap too")                                                                      \
  X(guard_pages, "guard-pages", RANGE, OPTION_NO_RANGE, "sample|all|off|SIZE-SIZE", FOR_CHECK,              \
    "Which blocks get a page that stops a stray read or write at its instruction")                          \
  X(guard_side, "guard-side", CHOICE, GUARD_SIDE_AUTO, "auto|end|start", FOR_CHECK,                         \
    "Which end of a block touches that page; auto is the start for a quarter of the sample")                \
  X(quarantine, "quarantine", SIZE, 1 << 20, "SIZE", FOR_RUN | FOR_CHECK,                                   \
    "Under check and --forgive, reuse a block only once this much (1M) is freed after it")                  \
  X(abort, "abort", FLAG, false, "", FOR_CHECK,                                                             \
    "Stop with SIGABRT at the first error that is not suppressed, for a debugger or a core")              \
  X(frames, "frames", FLAG, false, "", 0,                                                                   \
    "Record memory frame by frame too")                                                                     \
  X(frame_budget, "frame-budget", TIME, 16666667, "MS", FOR_FRAMES,                                         \
    "How long a frame may take, as 16.67 (the default), 8ms or 30fps; also the length of a time slice")     \
  X(frame_at, "frame-at", TEXT, NULL, "FUNCTION", FOR_FRAMES | FOR_COMPARE,                                 \
    "End a frame at each call of this function of a shared library")                                        \
  X(log, "log", FLAG, false, "", FOR_FRAMES,                                                                \
    "Print a line on standard error as each frame ends")                                                    \
  X(log_file, "log-file", TEXT, NULL, "PATH", FOR_FRAMES,                                                   \
    "Append those lines to this file")                                                                      \
  X(frame_times, "frame-times", TEXT, NULL, "FOLDER", 0,                                                    \
    "Set by compare: where each process leaves its frames' times")                                          \
  X(spool, "spool", TEXT, NULL, "FOLDER", 0,                                                                \
    "Set by the command: where each process leaves its capture")                                            \
  X(stack_depth, "stack-depth", NUMBER, 64, "FRAMES", FOR_TRACKING,                                         \
    "Record this many frames of each stack, from 1 to 1024")                                                \
  X(stack_verify, "stack-verify", FLAG, false, "", FOR_TRACKING,                                            \
    "Compare every remembered stack with a plain unwind, which is slow")                                    \
  X(output, "output", TEXT, NULL, "PATH", FOR_REPORTING | FOR_DIFF,                                         \
    "Write the report to this file instead of the terminal; %p is the process's id")                        \
  X(json, "json", TEXT, NULL, "PATH", FOR_REPORTING | FOR_DIFF,                                             \
    "Write the report as JSON; %p is the process's id")                                                     \
  X(html, "html", TEXT, NULL, "PATH", FOR_REPORTING | FOR_DIFF,                                             \
    "Write the report as one page for a browser; %p is the process's id")                                   \
  X(csv, "csv", TEXT, NULL, "PATH", FOR_REPORTING | FOR_DIFF,                                               \
    "Write the findings as CSV, a row a site; %p is the process's id")                                      \
  X(frames_csv, "frames-csv", TEXT, NULL, "PATH", FOR_REPORT | FOR_FRAMES,                                  \
    "Write the frames as CSV, a row a frame; %p is the process's id")                                       \
  X(trace, "trace", TEXT, NULL, "PATH", FOR_REPORTING,                                                      \
    "Write a Chrome trace for Perfetto; %p is the process's id")                                            \
  X(capture, "capture", TEXT, NULL, "PATH", FOR_TRACKING,                                                   \
    "Keep the capture for `poolhall report`; %p is the process's id")                                       \
  X(top, "top", NUMBER, 10, "COUNT", FOR_REPORTING | FOR_DIFF,                                              \
    "Show this many leaks, errors or sites in the text")                                                    \
  X(full, "full", FLAG, false, "", FOR_REPORTING | FOR_DIFF,                                                \
    "Fold nothing: show every leak, frame and template argument, and a script's shells")                    \
  X(reachable, "reachable", FLAG, false, "", FOR_REPORTING,                                                 \
    "Also list the blocks that are still reachable")                                                        \
  X(suppressions, "suppressions", LIST, NULL, "FILE", FOR_REPORTING,                                        \
    "Leave out what matches a rule in this file, written as for LeakSanitizer")                             \
  X(gen_suppressions, "gen-suppressions", FLAG, false, "", FOR_REPORTING,                                   \
    "End the report with a suppression for each finding")                                                   \
  X(error_exitcode, "error-exitcode", NUMBER, 0, "STATUS", FOR_REPORTING,                                   \
    "Exit with this status if anything is lost or misused")                                                 \
  X(debug_dir, "debug-dir", LIST, NULL, "FOLDER", FOR_REPORTING | FOR_DIFF | FOR_TOP,                       \
    "Also look in this folder for programs, libraries and their debug files")                               \
  X(debug_file, "debug-file", LIST, NULL, "FILE", FOR_REPORTING | FOR_DIFF | FOR_TOP,                       \
    "Take names from this unstripped copy or debug file of a program or library")
// clang-format on

// A choice's value is its position in the table's list.
enum { BACKGROUND_AUTO, BACKGROUND_ON, BACKGROUND_OFF };
enum { GUARD_SIDE_AUTO, GUARD_SIDE_END, GUARD_SIDE_START };
