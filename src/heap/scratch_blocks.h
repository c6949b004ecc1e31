// Notices huge blocks that come and go, such as the buffer that each file is unpacked into. As runs they keep
// their memory from one use to the next, where a mapping would take every fault again. Any thread may call.

#pragma once

#include "os/base.h"

// Gaps between larger runs would waste too much.
#define SCRATCH_BYTES_MAX (72 * MIB)

// Notes that a huge block, which the program had filled, is being freed.
void scratch_blocks_note_free(size_t size);

// Whether a new huge block is likely to be one of those again. Each free earns one yes.
bool scratch_blocks_claim(size_t size);
