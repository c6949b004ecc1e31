// The engine as the heap sees it: what free(), realloc() and fork() do about its memory and its locks.

#pragma once

// Any thread may call, any number of times.
void tenant_move_in(void);
