// The folders and files in which the user has said that names may be found.

#pragma once

// Sets where to look beyond the usual places. Each is a list with colons between its items, or NULL.
// Ends the process if one cannot be used.
void debug_files_configure(const char *folders, const char *files);

// Each is NULL until then, and ends with NULL.
extern char **user_folders, **user_files;
