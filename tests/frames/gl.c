// usage: gl glx|egl linked|dlsym|proc
// Presents 25 frames, by a function that is linked, or found by dlsym or by the API's own GetProcAddress.

#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <string.h>

enum { FRAMES = 25 };

static int with_glx(Display *display, Window window, const char *how) {
  XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
  if (!visual || !glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True))) return 1;
  void *library = dlopen("libGL.so.1", RTLD_LAZY);
  __typeof__(glXSwapBuffers) *swap = glXSwapBuffers;
  if (strcmp(how, "dlsym") == 0) swap = (__typeof__(swap))dlsym(library, "glXSwapBuffers");
  if (strcmp(how, "proc") == 0) {
    __typeof__(glXGetProcAddress) *find = (__typeof__(find))dlsym(library, "glXGetProcAddressARB");
    swap = (__typeof__(swap))find((const GLubyte *)"glXSwapBuffers");
  }
  for (int frame = 0; frame < FRAMES; frame++) swap(display, window);
  return 0;
}

static int with_egl(Display *native, Window window, const char *how) {
  EGLDisplay display = eglGetDisplay(native);
  EGLConfig config = NULL;
  EGLint count = 0;
  if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
      !eglChooseConfig(display, (EGLint[]){EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE},
                       &config, 1, &count))
    return 1;
  EGLSurface surface = eglCreateWindowSurface(display, config, window, NULL);
  if (!eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, NULL)))
    return 1;
  __typeof__(eglSwapBuffers) *swap = eglSwapBuffers;
  if (strcmp(how, "dlsym") == 0)
    swap = (__typeof__(swap))dlsym(dlopen("libEGL.so.1", RTLD_LAZY), "eglSwapBuffers");
  if (strcmp(how, "proc") == 0) swap = (__typeof__(swap))eglGetProcAddress("eglSwapBuffers");
  for (int frame = 0; frame < FRAMES; frame++) {
    if (swap(display, surface) != EGL_TRUE) return 1;
  }
  return 0;
}

int main(int count, char **arguments) {
  Display *display = count == 3 ? XOpenDisplay(NULL) : NULL;
  if (!display) return 1;
  Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 64, 64, 0, 0, 0);
  XMapWindow(display, window);
  return (strcmp(arguments[1], "glx") == 0 ? with_glx : with_egl)(display, window, arguments[2]);
}
