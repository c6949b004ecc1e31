// Lines for the user on standard error. They bypass stdio, whose locks and buffers are the program's.

#pragma once

// Writes one line as it is. Long lines are cut. Use no format that makes printf allocate.
__attribute__((format(printf, 1, 2))) void print_line(const char *format, ...);

#define complain(...) print_line("poolhall: " __VA_ARGS__)

// Stops the program over a pointer that it should not have passed.
__attribute__((noreturn, cold)) void abort_on_misuse(const char *what, const void *block);
