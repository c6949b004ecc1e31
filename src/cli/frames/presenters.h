// Has the programs that this process starts find their frames.

#pragma once

// Preloads libpoolhall-frames.so ahead of the rest, and makes its Vulkan layer known.
void presenters_watch(void);
