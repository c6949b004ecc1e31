#include "track/birth.h"

#include <stdio.h>
#include <string.h>

#include "os/os.h"
#include "os/signals.h"
#include "os/system.h"

birth_facts *birth;

// Enough for a copy of the strings, and of the list itself.
static size_t list_bytes(char *const *list) {
  size_t bytes = sizeof *list;
  for (; *list; list++) bytes += sizeof *list + strlen(*list) + 1;
  return bytes;
}

static char *copy_string(char *to, const char *string) {
  size_t size = strlen(string) + 1;
  memcpy(to, string, size);
  return to + size;
}

static void find_library_folder(char path[OS_PATH_BYTES]) {
  os_module library;
  if (!os_module_at((uintptr_t)birth_note, &library)) return;
  os_module_path(&library, path);
  os_resolve_path(path);
  char *slash = strrchr(path, '/');
  if (slash) *slash = '\0';
}

bool birth_note(const char *spool) {
  char *const *variables = os_environment();
  size_t bytes = sizeof *birth + list_bytes(variables) + list_bytes(os_arguments());
  birth = os_map(NULL, round_up(bytes, os_page_size()));
  if (!birth) return false;
  size_t count = 0;
  while (variables[count]) count++;
  char **kept = birth->environment = (char **)(birth + 1);
  char *text = (char *)(kept + count + 1);
  for (; *variables; variables++) {
    if (strstr(*variables, OS_PRELOAD_VARIABLE "=") != *variables)
      text = copy_string(*kept++ = text, *variables);
  }
  birth->command.bytes = text;
  for (char *const *argument = os_arguments(); *argument; argument++) text = copy_string(text, *argument);
  birth->command.length = (size_t)(text - birth->command.bytes);

  if (spool) (void)snprintf(birth->spool, sizeof birth->spool, "%s", spool);
  os_working_folder(birth->folder);
  find_library_folder(birth->library_folder);
  os_identify_standard_error(&birth->standard_error);
  return true;
}
