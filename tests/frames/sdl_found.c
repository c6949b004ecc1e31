// usage: sdl_found LIBRARY gl|render|surface
// Presents 25 frames through an SDL 2 or 3 that it loads itself. Exits with 77 if there is no such library.

#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

#define SDL(type, name, ...) ((type(*)(__VA_ARGS__))dlsym(library, "SDL_" #name))

int main(int count, char **arguments) {
  enum { VIDEO = 0x20, OPENGL = 2 };
  void *library = count == 3 ? dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  if (!library) return 77;
  int is_third = strstr(arguments[1], "SDL3") != NULL;
  uint32_t flags = strcmp(arguments[2], "gl") == 0 ? OPENGL : 0;
  SDL(int, Init, uint32_t)(VIDEO);
  void *window = is_third ? SDL(void *, CreateWindow, const char *, int, int, uint64_t)("", 64, 64, flags)
                          : SDL(void *, CreateWindow, const char *, int, int, int, int, uint32_t)(
                                "", 0, 0, 64, 64, flags);
  void *subject = window;
  const char *presenter = "SDL_UpdateWindowSurface";
  if (flags) {
    if (!SDL(void *, GL_CreateContext, void *)(window)) return 1;
    presenter = "SDL_GL_SwapWindow";
  } else if (strcmp(arguments[2], "render") == 0) {
    subject = is_third ? SDL(void *, CreateRenderer, void *, const char *)(window, NULL)
                       : SDL(void *, CreateRenderer, void *, int, uint32_t)(window, -1, 0);
    presenter = "SDL_RenderPresent";
  } else if (!SDL(void *, GetWindowSurface, void *)(window)) {
    return 1;
  }
  for (int frame = 0; subject && frame < 25; frame++) ((void (*)(void *))dlsym(library, presenter))(subject);
  return !subject;
}
