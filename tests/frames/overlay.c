// Wraps glXSwapBuffers as a game overlay does, and asks the library itself for the real one.

#include <dlfcn.h>
#include <stdio.h>

void glXSwapBuffers(void *display, unsigned long window) {
  void *library = dlopen("libGL.so.1", RTLD_LAZY);
  puts("overlay");
  ((void (*)(void *, unsigned long))dlsym(library, "glXSwapBuffers"))(display, window);
}
