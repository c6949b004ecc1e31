// The audio thread, which mixes and frees the sounds that the game sends it. There is no speaker.
#include <pthread.h>
#include <time.h>

#include "game.h"

enum { SAMPLES = 512, MIX_EVERY_NS = 10000000 };

typedef struct sound {
  struct sound *next;
  int16_t samples[SAMPLES];
} sound;

static pthread_t mixer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sound *waiting;  // under the lock
static int stopping;    // under the lock
static volatile int output[SAMPLES];

static void *mix(void *unused) {
  for (int last_round = 0; !last_round;) {
    nanosleep(&(struct timespec){.tv_nsec = MIX_EVERY_NS}, NULL);
    pthread_mutex_lock(&lock);
    sound *playing = waiting;
    waiting = NULL;
    last_round = stopping;
    pthread_mutex_unlock(&lock);
    while (playing) {
      for (int i = 0; i < SAMPLES; i++) output[i] = output[i] / 2 + playing->samples[i];
      sound *next = playing->next;
      free(playing);
      playing = next;
    }
  }
  return unused;
}

void audio_start(void) {
  if (pthread_create(&mixer, NULL, mix, NULL) != 0) abort();
}

void audio_play(int pitch) {
  sound *bang = checked(malloc(sizeof *bang));
  for (int i = 0; i < SAMPLES; i++) bang->samples[i] = (int16_t)(i * (pitch % 64) % 1024);
  pthread_mutex_lock(&lock);
  bang->next = waiting;
  waiting = bang;
  pthread_mutex_unlock(&lock);
}

void audio_stop(void) {
  pthread_mutex_lock(&lock);
  stopping = 1;
  pthread_mutex_unlock(&lock);
  pthread_join(mixer, NULL);
}
