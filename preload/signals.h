// While tracking, stands in for the default action of each signal that ends a game, so that the report is
// made first. The program sees the actions that it set, and its own handlers run as ever.

#pragma once

// Call at start, after ending_watch.
void signals_watch(void);

// Gives the kernel the program's own actions again.
void signals_unwatch(void);

// For libc's older calls, which do not come through sigaction. `set` is the one that was wrapped.
typedef void signal_handler(int number);
typedef signal_handler *handler_setter(int number, signal_handler *handler);
signal_handler *signals_set_handler(handler_setter *set, int number, signal_handler *handler);
