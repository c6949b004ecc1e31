// What the rest of the Linux layer may ask about the helper thread.

#pragma once

#include <stdbool.h>

// Call on the helper thread. False on kernels before 5.9, where it shares the program's descriptors.
bool linux_helper_may_open_files(void);
