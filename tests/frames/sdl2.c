// usage: sdl2 gl|render|surface|two-windows
// Presents 25 frames through SDL 2.

#include <SDL2/SDL.h>
#include <string.h>

int main(int count, char **arguments) {
  if (count != 2 || SDL_Init(SDL_INIT_VIDEO) != 0) return 1;
  int is_gl = strcmp(arguments[1], "gl") == 0;
  SDL_Window *window = SDL_CreateWindow("", 0, 0, 64, 64, is_gl ? SDL_WINDOW_OPENGL : 0);
  SDL_Window *second =
      strcmp(arguments[1], "two-windows") == 0 ? SDL_CreateWindow("", 0, 0, 64, 64, 0) : NULL;
  SDL_Renderer *renderer = strcmp(arguments[1], "render") == 0 ? SDL_CreateRenderer(window, -1, 0) : NULL;
  if (is_gl && !SDL_GL_CreateContext(window)) return 1;
  for (int frame = 0; frame < 25; frame++) {
    if (is_gl) {
      SDL_GL_SwapWindow(window);
    } else if (renderer) {
      SDL_RenderPresent(renderer);
    } else if (!SDL_GetWindowSurface(window) || SDL_UpdateWindowSurface(window) != 0) {
      return 1;
    }
    if (second && (!SDL_GetWindowSurface(second) || SDL_UpdateWindowSurface(second) != 0)) return 1;
  }
  SDL_Quit();
  return 0;
}
