// Creates the files that reports go to. None is ever written through, or over, what another user put there.

#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Whether the path is "-", a device or a pipe, which many processes can write to in turn.
bool output_is_stream(const char *path);

bool output_is_standard_output(const char *path);

bool output_names_process(const char *pattern);

// Gives `pattern` with %p as `pid`. If it has no %p and is not to be `plain`, the id goes before its
// extension. The caller frees it.
char *output_path(const char *pattern, uint64_t pid, bool plain);

// Gives why `path` cannot be written, or NULL. A private file is for its owner's eyes, and is never written
// through a link. The text is not to be freed.
const char *output_obstacle(const char *path, bool is_private);

// Gives NULL after telling the user why.
FILE *output_open(const char *path, bool is_private);

// Gives whether all was written, and tells the user if not.
bool output_close(FILE *out, const char *path);

// Saves a capture as a private file. Gives false after telling the user why.
bool output_save_capture(const char *path, GBytes *file);
