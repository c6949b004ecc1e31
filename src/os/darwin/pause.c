// Pauses threads by suspending them. Nothing here takes a lock once the first is suspended.

#include "os/pause.h"

#include <mach/mach.h>
#include <string.h>

#include "os/darwin/darwin.h"
#include "os/os.h"
#include "os/signals.h"

enum { THREAD_LIMIT = 1 << 14 };  // the kernel allows no more

typedef struct {
  os_thread_state state;
  os_thread_stack stack;  // all zero for a thread that started during the pause
  bool suspended;
} known_thread;

// Only the thread that pauses the others touches these.
static known_thread *known;
static size_t known_count;

static known_thread *find(int id) {
  for (known_thread *thread = known; thread < known + known_count; thread++) {
    if (thread->state.id == id) return thread;
  }
  return NULL;
}

// Keeps one right to each port until the pause ends, so that no name is used again meanwhile.
static known_thread *take_port(thread_act_t port) {
  known_thread *thread = find((int)port);
  if (thread || known_count == THREAD_LIMIT) {
    mach_port_deallocate(mach_task_self(), port);
    return thread;
  }
  known[known_count].state.id = (int)port;
  return &known[known_count++];
}

// These calls take libpthread's lock. They give a small error number for a thread that has just ended.
static bool note_stack(known_thread *thread, os_paused *paused) {
  (void)paused;
  pthread_t handle = pthread_from_mach_thread_np((mach_port_t)thread->state.id);
  if (!handle) return false;
  size_t size = pthread_get_stacksize_np(handle);
  uintptr_t end = (uintptr_t)pthread_get_stackaddr_np(handle);
  thread->state.handle = (uintptr_t)handle;
  if (end > size) thread->stack = (os_thread_stack){end - size, end, end - size, true};
  return false;
}

// A thread that cannot be suspended has ended.
static bool suspend(known_thread *thread, os_paused *paused) {
  if (thread->suspended || thread->state.id == os_thread_id() ||
      thread_suspend((thread_act_t)thread->state.id) != KERN_SUCCESS) {
    return false;
  }
  thread->suspended = true;
  paused->missed += !darwin_copy_registers(&thread->state);
  thread->state.next = paused->threads;
  paused->threads = &thread->state;
  return true;
}

// Gives whether any visit did.
static bool visit_threads(bool (*visit)(known_thread *, os_paused *), os_paused *paused) {
  thread_act_array_t ports = NULL;
  mach_msg_type_number_t count = 0;
  paused->unlisted = task_threads(mach_task_self(), &ports, &count) != KERN_SUCCESS;
  if (paused->unlisted) return false;
  bool any = false;
  for (size_t index = 0; index < count; index++) {
    known_thread *thread = take_port(ports[index]);
    paused->missed += !thread;
    any |= thread && visit(thread, paused);
  }
  vm_deallocate(mach_task_self(), (vm_address_t)ports, count * sizeof *ports);
  return any;
}

os_paused os_pause_threads(void) {
  known = os_map(NULL, THREAD_LIMIT * sizeof *known);
  os_paused paused = {.unlisted = !known};
  if (known) visit_threads(note_stack, &paused);
  while (known && visit_threads(suspend, &paused)) continue;
  return paused;
}

void os_resume_threads(void) {
  for (const known_thread *thread = known; thread < known + known_count; thread++) {
    if (thread->suspended) thread_resume((thread_act_t)thread->state.id);
    mach_port_deallocate(mach_task_self(), (thread_act_t)thread->state.id);
  }
  if (known) os_unmap(known, THREAD_LIMIT * sizeof *known);
  os_forget_pause();
}

void os_forget_pause(void) {
  known = NULL;
  known_count = 0;
}

// libpthread unmaps a stack when its thread ends, so only running threads have one.
os_thread_stack os_stack_of(uintptr_t handle) {
  for (const known_thread *thread = known; thread < known + known_count; thread++) {
    bool runs = thread->suspended || thread->state.id == os_thread_id();
    if (runs && thread->state.handle == handle) return thread->stack;
  }
  return (os_thread_stack){0};
}

bool os_awaits_join(uintptr_t handle) {
  (void)handle;
  return false;
}

// The id of a thread that has ended may now name any port, which must not be sent a message.
bool os_thread_name(int id, char name[OS_THREAD_NAME_BYTES]) {
  thread_extended_info_data_t about = {0};
  bool runs = find(id) && thread_info((thread_act_t)id, THREAD_EXTENDED_INFO, (thread_info_t)&about,
                                      &(mach_msg_type_number_t){THREAD_EXTENDED_INFO_COUNT}) == KERN_SUCCESS;
  strlcpy(name, about.pth_name, OS_THREAD_NAME_BYTES);
  return runs;
}
