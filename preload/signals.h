// While tracking, stands in for the default action of each signal that ends a game, so that the report is
// made first. The program sees the actions that it set, and its own handlers run as ever.

#pragma once

// Call at start, after ending_watch.
void signals_watch(void);

// Gives the kernel the program's own actions again.
void signals_unwatch(void);
