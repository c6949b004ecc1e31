// How the command gets a capture from a process that is running.
//
// A process that is tracking has a mapping named SNAPSHOT_MARK. The command makes an empty private file,
// SNAPSHOT_NAME with a random number, in SNAPSHOT_FOLDER as the process sees it, and queues OS_TOOL_SIGNAL
// with that number. The process takes the name away and writes its capture, but only to a file of its own
// user's. While it is busy with another capture it does nothing, so the command asks until the name has gone.

#pragma once

#define SNAPSHOT_MARK "poolhall-tracking"
#define SNAPSHOT_FOLDER "/tmp"
#define SNAPSHOT_NAME "poolhall-snapshot-%u"

// With this bit in the number, a process that records frames pauses nothing, and gives only the latest.
enum { SNAPSHOT_GLANCE = 1 };
