// The frames' part of a text report.

#pragma once

#include "cli/frames/play.h"
#include "cli/report/page.h"
#include "cli/report/words.h"

// An entry for each of the worst frames and growing sites, and the advice.
void put_play(page *sheet);

// The lines of the summary, and the first of them alone.
void put_play_summary(page *sheet);
void put_frame_times(page *sheet);

// One sentence on why a frame was slow. The caller frees it.
char *hitch_in_words(const capture *from, const play_findings *play, const hitch *slow);

words frame_time_in_words(uint64_t ns);  // 16.67 ms
words rate_in_words(double bytes);       // 0.4 bytes, 12.3 MiB
