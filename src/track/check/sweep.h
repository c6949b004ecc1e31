// Looks for damage to blocks that nobody is freeing.

#pragma once

// Checks the next few hundred blocks. Any thread may call.
void sweep_slice(void);

// Checks every block. Other threads are paused. `noticed` is CAPTURE_AT_EXIT or CAPTURE_AT_SWEEP.
void sweep_all(unsigned noticed);
