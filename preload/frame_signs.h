// Brings the signs of a frame's end to the recorder: from the engine's calls, and from libpoolhall-frames.so.

#pragma once

// Call once, after the tracker has started.
void frame_signs_start(void);
