// Whether memory creeps over a long session: changes level again and again, loading on short-lived threads.
#include <stdio.h>

#include "bench.h"

enum {
  LOADERS = 4,
  MIB_PER_LOADER = 24,
  SURVIVORS = 20000,
  SURVIVORS_PER_FRAME = 50,
  PLAY_FRAMES = 100,
  IDLE_US = 3000,
  SETTLING_CYCLES = 4,
  MOST_SECONDS = 86400,
};

typedef struct {
  _Alignas(128) dice die;  // loaders share no cache line
  block_list blocks;
} loader;

static dice die = {9};
static loader loaders[LOADERS];
static block_list survivors;

static void *load(void *argument) {
  loader *self = argument;
  // Levels differ in their mix of sizes, so memory has to move between uses.
  size_t common_size = roll_between(&self->die, 256, 8 * KIB);
  add_blocks(&self->blocks, &self->die, MIB_PER_LOADER * MIB / 4 / common_size, common_size, common_size);
  add_level_blocks(&self->blocks, &self->die, MIB_PER_LOADER * MIB / 4 * 3);
  return NULL;
}

static void *run_job(void *seed) {
  churn_temporaries(seed, 2000);
  return NULL;
}

static void play_frame(void) {
  dice job_die = {roll(&die)};
  pthread_t job = start_thread(run_job, &job_die);
  churn_temporaries(&die, 4000);
  // These are made among the level's blocks and outlive them.
  for (size_t i = 0; i < SURVIVORS_PER_FRAME; i++) {
    void **survivor = &survivors.blocks[roll_below(&die, SURVIVORS)];
    free(*survivor);
    *survivor = new_block(roll_small_size(&die));
  }
  pthread_join(job, NULL);
  sleep_us(IDLE_US);
}

// Gives the resident memory at the end of play, when every cycle has the same number of bytes live.
static double play_level(void) {
  pthread_t threads[LOADERS];
  for (size_t i = 0; i < LOADERS; i++) threads[i] = start_thread(load, &loaders[i]);
  for (size_t i = 0; i < LOADERS; i++) pthread_join(threads[i], NULL);
  for (size_t frame = 0; frame < PLAY_FRAMES; frame++) play_frame();
  double resident = resident_mib();
  for (size_t i = 0; i < LOADERS; i++) {
    shuffle_blocks(&loaders[i].blocks, &die);
    free_blocks(&loaders[i].blocks, loaders[i].blocks.count);
  }
  return resident;
}

int main(int argc, char **argv) {
  char *rest = NULL;
  double seconds = argc == 2 ? strtod(argv[1], &rest) : 0;
  if (!(seconds > 0 && seconds <= MOST_SECONDS) || *rest) {
    fputs("usage: soak SECONDS (at most a day)\n", stderr);
    return 2;
  }
  size_t most_cycles = (size_t)(seconds * 1e6 / (PLAY_FRAMES * IDLE_US)) + SETTLING_CYCLES + 2;
  double *resident = new_records(most_cycles * sizeof *resident);
  for (size_t i = 0; i < LOADERS; i++) {
    loaders[i] = (loader){{i}, new_block_list((size_t)MIB_PER_LOADER * LEVEL_BLOCKS_PER_MIB)};
  }
  survivors = new_block_list(SURVIVORS);
  add_small_blocks(&survivors, &die, SURVIVORS);
  start_sleeping_thread();

  size_t cycles = 0;
  for (double end = now_us() + seconds * 1e6; cycles < SETTLING_CYCLES + 2 || now_us() < end; cycles++) {
    resident[cycles] = play_level();
    printf("cycle %zu %.1f MiB\n", cycles, resident[cycles]);
    fflush(stdout);
  }
  size_t third = (cycles - SETTLING_CYCLES + 1) / 3;
  print_metric("early_mib", sort_for_median(resident + SETTLING_CYCLES, third));
  print_metric("late_mib", sort_for_median(resident + cycles - third, third));
  return 0;
}
