// Turns the names in a binary into those that a programmer wrote.

#pragma once

// One function of a call stack. What is unknown is NULL or 0. The strings are never freed.
typedef struct {
  const char *function;  // in full, as "void Pool<int>::grow(unsigned long)"
  const char *brief;     // as "Pool<>::grow"
  const char *file;
  unsigned line;
} source_frame;

// Sets `function` and `brief` from a symbol, mangled or not.
void names_set(source_frame *frame, const char *symbol);
