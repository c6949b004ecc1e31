// Reads a program's file to tell, before it starts, what will stand between it and a preloaded malloc.

#pragma once

typedef enum {
  PROGRAM_PLAIN,        // nothing was found, or the file could not be read
  PROGRAM_LINKS_RIVAL,  // a preloaded malloc takes over from one that is not glibc's
  PROGRAM_UNREACHABLE,  // it runs, but never calls a preloaded malloc
  PROGRAM_SANITIZED,    // it would not survive a preloaded malloc
} program_verdict;

// Looks at `name`, found as execvp finds it, or at its interpreter if it is a script. Unless the verdict
// is PROGRAM_PLAIN, stores the cause as a sentence for the user, which the caller frees.
program_verdict program_inspect(const char *name, char **cause);
