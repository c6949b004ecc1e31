// A fork handler may wait for a lock whose holder is allocating. Libraries that start before a preloaded
// allocator have their handlers run after its own, when it may have locked the heap already.

#include <semaphore.h>

#include "case.h"

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t holding, forking;

static void lock_library(void) {
  sem_post(&forking);
  struct timespec limit = deadline();
  CHECK(pthread_mutex_timedlock(&library_lock, &limit) == 0, "the heap was locked before a fork handler ran");
}

static void unlock_library(void) {
  pthread_mutex_unlock(&library_lock);
}

static void register_handlers(void) {
  pthread_atfork(lock_library, unlock_library, unlock_library);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = register_handlers;

static void *allocate_under_lock(void *unused) {
  pthread_mutex_lock(&library_lock);
  sem_post(&holding);
  sem_wait(&forking);
  churn();
  unlock_library();
  return unused;
}

int main(void) {
  sem_init(&holding, 0, 0);
  sem_init(&forking, 0, 0);
  pthread_t thread = start_thread(allocate_under_lock, NULL);
  sem_wait(&holding);
  churn_in_child();
  pthread_join(thread, NULL);
  return 0;
}
