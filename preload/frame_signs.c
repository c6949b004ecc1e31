#include "frame_signs.h"

#include "engine/watcher.h"
#include "heap/background.h"
#include "os/message.h"
#include "start.h"
#include "track/check/errors.h"
#include "track/frames/frames.h"
#include "track/tracker.h"

void poolhall_frame_sign(const frame_sign *sign) {
  // `poolhall compare` must show the heap as `poolhall run` gives it, which hears of no frames.
  if (!frames.on) return;
  frames_take_sign(sign);
  // A program that draws on a screen can bear a thread.
  if (sign->rank != RANK_PRESENTER || background_is_running()) return;
  background_start();
  if (background_is_running()) tracker_note_thread(background_thread());
}

static void on_engine_frame(const void *allocator) {
  frames_take_sign(&(frame_sign){.name = allocator ? "ph_frame_next" : "ph_frame_mark",
                                 .subject = allocator,
                                 .rank = allocator ? RANK_ENGINE_FRAME : RANK_MARK});
}

void frame_signs_start(void) {
  if (checking) {
    complain("frames are not recorded while misuse is checked");
  } else if (frames_start(&options)) {
    engine_watcher.frame_ended = on_engine_frame;
  } else {
    complain("there is no memory to record frames in; going on without");
  }
}
