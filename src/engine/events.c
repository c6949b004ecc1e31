#include "engine/events.h"

#include "engine/stats.h"
#include "heap/heap.h"
#include "heap/upkeep.h"
#include "os/message.h"

// The list's lock guards this.
static struct {
  ph_handler *call;
  void *context;
} handler;

static _Thread_local bool handling;

void ph_set_handler(ph_handler *call, void *context) {
  engine_start();
  if (call && engine_watcher.involve_malloc) engine_watcher.involve_malloc();
  allocators_lock();
  handler.call = call;
  handler.context = context;
  allocators_unlock();
}

typedef enum { UNHEARD, HEARD, MADE_ROOM } answer;

static answer tell(const allocator *self, ph_event event) {
  if (handling || this_thread.busy) return UNHEARD;
  allocators_lock();
  ph_handler *call = handler.call;
  void *context = handler.context;
  allocators_unlock();
  if (!call) return UNHEARD;
  event.source = self ? self->handle : NULL;
  event.name = self ? self->name : "heap";
  handling = true;
  bool made_room = call(&event, context);
  handling = false;
  return made_room ? MADE_ROOM : HEARD;
}

static answer tell_misuse(allocator *self, ph_status status, const void *block) {
  return tell(self, (ph_event){.kind = PH_EVENT_MISUSE, .status = status, .block = block});
}

ph_status event_misuse(allocator *self, ph_status status, const void *block) {
  tell_misuse(self, status, block);
  return status;
}

void event_unseen_misuse(allocator *self, ph_status status, const void *block) {
  char shown[SHOWN_NAME_BYTES];
  if (tell_misuse(self, status, block) == UNHEARD && !(engine_watcher.guards && engine_watcher.tracker))
    complain("%s at %p in the %s \"%s\"", ph_status_text(status), block, self->kind->name,
             shown_name(shown, self->name));
}

void event_still_live(allocator *self, size_t slots) {
  char shown[SHOWN_NAME_BYTES];
  if (tell(self, (ph_event){.kind = PH_EVENT_MISUSE, .status = PH_STILL_LIVE, .size = slots}) == UNHEARD)
    complain("the pool \"%s\" was destroyed with %zu %s out; ph_pool_reset frees them all",
             shown_name(shown, self->name), slots, slots == 1 ? "slot" : "slots");
}

void event_over_budget(allocator *self, size_t in_use) {
  tell(self, (ph_event){.kind = PH_EVENT_OVER_BUDGET, .size = in_use});
}

void event_check_pressure(void) {
  if (load_relaxed(&upkeep_met_pressure) &&
      atomic_exchange_explicit(&upkeep_met_pressure, false, memory_order_relaxed))
    tell(NULL, (ph_event){.kind = PH_EVENT_PRESSURE});
}

ph_status event_show_tracker(const allocator *self, watched_misuse found) {
  if (engine_watcher.tracker) engine_watcher.tracker->misuse(self->label, &found);
  return found.status;
}

bool event_out_of_memory(allocator *self, size_t size) {
  ph_event event = {.kind = PH_EVENT_OUT_OF_MEMORY, .status = PH_NO_MEMORY, .size = size};
  return tell(self, event) == MADE_ROOM || (self && count_failure(self));
}

const char *ph_status_text(ph_status status) {
  // A switch, because a table of pointers would be relocated in every process that starts.
  switch (status) {
    case PH_OK:
      return "no error";
    case PH_NULL:
      return "null argument";
    case PH_WRONG_POOL:
      return "block of another allocator";
    case PH_FOREIGN:
      return "foreign pointer";
    case PH_INTERIOR:
      return "interior pointer";
    case PH_DOUBLE_FREE:
      return "double free";
    case PH_OVERRUN:
      return "overrun";
    case PH_UNDERRUN:
      return "underrun";
    case PH_USE_AFTER_FREE:
      return "use after free";
    case PH_OUT_OF_ORDER:
      return "free out of order";
    case PH_STILL_LIVE:
      return "slots still out";
    case PH_NO_MEMORY:
      return "out of memory";
  }
  return "unknown status";
}
