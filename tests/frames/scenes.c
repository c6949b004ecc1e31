// usage: scenes SCENE [FRAMES]
// Games without a window. Unless a scene says otherwise, a call of getpgrp ends each frame.

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "frames/scene.h"

static int frames = 1000;

static void end_frame(void) {
  (void)getpgrp();
}

typedef struct node {
  struct node *next;
} node;

#define push(list, size)        \
  do {                          \
    node *added = malloc(size); \
    added->next = *(list);      \
    *(list) = added;            \
  } while (0)

static void pop(node **list, int count) {
  for (; *list && count; count--) {
    node *first = *list;
    *list = first->next;
    free(first);
  }
}

// --- Only the sites named grows_ do.

enum { LIST_COUNT = 8 };
static node *lists[LIST_COUNT];
static void *array;

// clang-format off
SITE void grows_steadily(void) { push(&lists[0], 1000); }
SITE void grows_late(void) { push(&lists[1], 500); }
SITE void grows_under_garbage(void) { push(&lists[2], 100); }
SITE void grows_by_doubling(int frame) { array = realloc(array, 64 * (size_t)frame); }
SITE void cache_that_fills(void) { push(&lists[3], 4000); }
SITE void cache_that_slows(void) { push(&lists[4], 4000); }
SITE void level_load(void) { push(&lists[5], 20000); }
SITE void garbage(void) { push(&lists[6], 3000); }
SITE void wavering(void) { push(&lists[7], 3000); }
// clang-format on

static void trends(void) {
  unsigned seed = 1;
  for (int frame = 0; frame < frames; frame++) {
    int percent = (int)(100L * frame / frames);
    grows_steadily();
    if (percent >= 65) grows_late();
    for (int each = 0; each < 4; each++) grows_under_garbage();
    if (frame % 20 == 19) pop(&lists[2], 60);
    if (frame && !(frame & (frame - 1))) grows_by_doubling(frame);
    if (percent < 70) cache_that_fills();
    if (rand_r(&seed) % 1024 < 1024 >> percent / 10) cache_that_slows();
    if (percent == 90 || percent == 91) level_load();
    garbage();
    if (frame % (frames / 7) == 0) pop(&lists[6], -1);
    pop(&lists[7], -1);
    for (int each = rand_r(&seed) % 8; each >= 0; each--) wavering();
    end_frame();
  }
  for (size_t each = 0; each < LIST_COUNT; each++) pop(&lists[each], -1);
  free(array);
}

// --- Advice

// clang-format off
SITE void scratch_text(int size) { push(&lists[0], (size_t)size); }
SITE void bullet(void) { push(&lists[1], 72); }
SITE void message(int size) { push(&lists[2], (size_t)size); }
SITE void survives_once(int size) { push(&lists[3], (size_t)size); }
// clang-format on

static void advice(void) {
  for (int frame = 0; frame < frames; frame++) {
    for (int each = 0; each < 20; each++) scratch_text(16 + each);
    pop(&lists[0], -1);
    pop(&lists[1], -1);
    for (int each = 0; each < (frame == 500 ? 300 : 30); each++) bullet();
    pop(&lists[2], -1);
    for (int each = 0; each < 20; each++) message(16 + each);
    for (int each = 0; each < 20; each++) survives_once(16 + each);
    pop(&lists[3], frame == 500 ? 19 : -1);
    end_frame();
  }
}

// --- Frame 10 sleeps, 20 computes and 30 allocates.

SITE void spawn_wave(void) {
  for (int each = 0; each < 400000; each++) push(&lists[0], 200);
  pop(&lists[0], -1);
}

static void causes(void) {
  for (int frame = 0; frame < 40; frame++) {
    if (frame == 10) usleep(60000);
    for (clock_t start = clock(); frame == 20 && clock() - start < CLOCKS_PER_SEC / 20;) continue;
    if (frame == 30) spawn_wave();
    end_frame();
  }
}

// --- Each frame, a new thread makes 3000 blocks of 40 bytes in every way, and the main thread frees them.

static void *make_blocks(void *blocks) {
  for (int each = 0; each < 3000; each += 3) {
    ((void **)blocks)[each] = calloc(5, 8);
    ((void **)blocks)[each + 1] = aligned_alloc(64, 40);
    void *big = realloc(realloc(malloc(100000), 200000), 41);
    ((void **)blocks)[each + 2] = realloc(big, 40);
  }
  return NULL;
}

static void threads(void) {
  static void *blocks[3000];
  for (int frame = 0; frame < frames; frame++) {
    for (int each = 0; each < 3000; each++) free(blocks[each]);
    pthread_t thread;
    pthread_create(&thread, NULL, make_blocks, (void *)blocks);
    pthread_join(thread, NULL);
    end_frame();
  }
}

// --- The rest

static void idle(void) {
  for (int frame = 0; frame < frames; frame++) {
    errno = EDOM;
    end_frame();
    if (errno != EDOM) exit(1);
  }
}

static void big_calloc(void) {
  enum { BYTES = 3 << 20 };
  for (int round = 0; round < 8; round++) {
    free(filled(BYTES));
    char *block = calloc(BYTES, 1);
    if (block[0] || memcmp(block, block + 1, BYTES - 1) != 0) exit(1);
    free(block);
  }
}

static void forks(void) {
  idle();
  frames = 7;
  if (fork() == 0) idle();
  wait(NULL);
}

// Frames end while every descriptor that the game may have is its own, so the log can borrow none.
static void descriptors(void) {
  closefrom(STDERR_FILENO + 1);
  end_frame();
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1, limit.rlim_max});
  idle();
  setrlimit(RLIMIT_NOFILE, &limit);
  if (dup(STDIN_FILENO) != STDERR_FILENO + 1) exit(1);
}

static void endless(void) {
  for (;; usleep(1000)) {
    grows_steadily();
    end_frame();
  }
}

static void probes(void) {
  const char *names[] = {"SDL_GL_SwapWindow", "SDL_Flip", "glXSwapBuffers", "eglGetProcAddress",
                         "vkQueuePresentKHR"};
  void *handles[] = {RTLD_DEFAULT, RTLD_NEXT, dlopen(NULL, RTLD_LAZY), dlopen("libc.so.6", RTLD_LAZY)};
  for (size_t name = 0; name < sizeof names / sizeof *names; name++) {
    for (size_t handle = 0; handle < sizeof handles / sizeof *handles; handle++) {
      if (dlsym(handles[handle], names[name]) || !dlerror()) printf("%s looks present\n", names[name]);
    }
  }
  if (!dlsym(RTLD_NEXT, "puts") || dlerror()) puts("puts looks absent");
}

int main(int count, char **arguments) {
  if (count > 2) frames = (int)strtol(arguments[2], NULL, 10);
#define SCENE(name) \
  if (count > 1 && strcmp(arguments[1], #name) == 0) name()
  SCENE(trends);
  SCENE(advice);
  SCENE(causes);
  SCENE(threads);
  SCENE(idle);
  SCENE(big_calloc);
  SCENE(forks);
  SCENE(descriptors);
  SCENE(endless);
  SCENE(probes);
  return 0;
}
