// Signs that a frame has ended, and which of them count. A game may give several for one frame: it has two
// windows, or a driver presents again on a thread of its own. Both preloaded libraries use this.

#pragma once

#include "os/base.h"

// A source that outranks the one in use takes over for good.
typedef enum { RANK_TIMER, RANK_ENGINE_FRAME, RANK_PRESENTER, RANK_MARK, RANK_NAMED_CALL } sign_rank;

typedef struct {
  const char *name;     // of the call; it lasts as long as the process
  const void *subject;  // the window, or whatever else tells two uses of the call apart
  sign_rank rank;
  uint64_t present_ns;  // spent inside the call
} frame_sign;

// How libpoolhall-frames.so tells libpoolhall.so. Any thread may call. A sign of RANK_TIMER only says that
// the former is loaded.
EXPORT void poolhall_frame_sign(const frame_sign *sign);

// An equal takes over once it has given this many signs while the source in use gave none.
enum { SIGNS_TO_TAKE_OVER = 3 };

// All zero is the timer.
typedef struct {
  frame_sign source, rival;
  uint64_t ends_ns[SIGNS_TO_TAKE_OVER];
  unsigned rival_signs, rival_silence;
} sign_judge;

typedef struct {
  unsigned frames;  // that have ended, at the judge's ends_ns
  bool is_first;    // of a better source, so all that came before was the start-up
} sign_verdict;

sign_verdict signs_judge(sign_judge *judge, const frame_sign *sign, uint64_t now_ns);
