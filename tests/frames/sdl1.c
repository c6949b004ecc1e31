// usage: sdl1 gl|flip|rect
// Presents 25 frames through SDL 1.2.

#include <SDL/SDL.h>
#include <string.h>

int main(int count, char **arguments) {
  if (count != 2 || SDL_Init(SDL_INIT_VIDEO) != 0) return 1;
  int is_gl = strcmp(arguments[1], "gl") == 0;
  SDL_Surface *screen = SDL_SetVideoMode(64, 64, 32, is_gl ? SDL_OPENGL : SDL_SWSURFACE);
  if (!screen) return 1;
  for (int frame = 0; frame < 25; frame++) {
    if (is_gl) SDL_GL_SwapBuffers();
    if (strcmp(arguments[1], "rect") == 0) SDL_UpdateRect(screen, 0, 0, 64, 64);
    if (strcmp(arguments[1], "flip") == 0 && SDL_Flip(screen) != 0) return 1;
  }
  SDL_Quit();
  return 0;
}
