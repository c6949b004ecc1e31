// The heap's slow paths leave addresses of blocks on the stack, where they would hide a leak: the scan cannot
// tell which part of a waiting fiber's stack is dead.

#pragma once

// Clears the stack below the caller, which should hold no such address itself. Gives `result` back.
void *wipe_stack(void *result);

// The same in a third of the time, after calls that kept the address in their first few frames.
void *wipe_near_stack(void *result);
