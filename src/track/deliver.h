// Gets the process's last capture to the command, as capture/handover.h describes.

#pragma once

#include "track/describe.h"

// Gives whether the report asks the process to end with the option `error_exitcode`.
bool deliver_capture(const occasion *why, const os_paused *paused);

// Gives whether a suppression covers the error. Needs a stack as for a capture.
bool deliver_for_judgement(const folded_error *error, void *stack_top);
