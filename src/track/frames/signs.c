#include "track/frames/signs.h"

static bool is_same(const frame_sign *one, const frame_sign *other) {
  return one->name == other->name && one->subject == other->subject;
}

sign_verdict signs_judge(sign_judge *judge, const frame_sign *sign, uint64_t now_ns) {
  enum { RIVAL_SILENCE_MAX = 16 };
  if (sign->rank < judge->source.rank) return (sign_verdict){0};
  bool is_first = sign->rank > judge->source.rank;
  if (is_first || is_same(sign, &judge->source)) {
    *judge = (sign_judge){.source = *sign, .ends_ns = {now_ns}};
    return (sign_verdict){1, is_first};
  }
  if (judge->rival_signs && !is_same(sign, &judge->rival)) {
    if (++judge->rival_silence < RIVAL_SILENCE_MAX) return (sign_verdict){0};
    judge->rival_signs = 0;
  }
  judge->rival = *sign;
  judge->rival_silence = 0;
  judge->ends_ns[judge->rival_signs++] = now_ns;
  if (judge->rival_signs < SIGNS_TO_TAKE_OVER) return (sign_verdict){0};
  judge->source = *sign;
  judge->rival_signs = 0;
  return (sign_verdict){SIGNS_TO_TAKE_OVER, false};
}
