// How a process's capture gets from the library to the command, which makes the report.
//
// Under the command, the option `spool` names a folder. The process writes its capture there, to a new
// file of any name, and carries on ending; the command takes a file once it has its end mark.
//
// With the bare preload, or when that file cannot be made, the process runs
//
//     poolhall collect START_FOLDER STDERR_DEVICE STDERR_INODE STDERR_PATH
//
// with the capture as standard input, and waits for it. The arguments describe the process as it started,
// since by now it may have changed its folder or closed its standard error. The environment is the one it
// started with, less LD_PRELOAD.

#pragma once

#define HANDOVER_SUBCOMMAND "collect"

// The exit status by which `collect` asks the process to end with the option `error_exitcode`.
enum { HANDOVER_FOUND = 3 };

// Suppressions match names, which only the command can find. So before the option `abort` stops at an error,
// the process runs this with the same arguments, and a capture of that error alone.
#define HANDOVER_JUDGE_SUBCOMMAND "judge"
enum { HANDOVER_SUPPRESSED = 4 };
