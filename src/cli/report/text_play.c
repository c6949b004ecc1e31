#include "cli/report/text_play.h"

#include "cli/report/text_stack.h"

enum { CULPRITS_SHOWN = 3, ADVICE_SHOWN = 5, RANKED = 3 };

words frame_time_in_words(uint64_t ns) {
  if (ns >= NS_PER_SECOND) return time_in_words(ns);
  words result;
  g_snprintf(result.text, sizeof result.text, "%.2f ms", (double)ns / NS_PER_MS);
  return result;
}

static words average_in_words(double count) {
  if (count >= 10 || count == (double)(int)count) return number_in_words((uint64_t)MIN(count + 0.5, 0x1p62));
  words result;
  g_snprintf(result.text, sizeof result.text, "%.2g", count);
  return result;
}

words rate_in_words(double bytes) {
  if (bytes >= 10) return bytes_in_words((uint64_t)MIN(bytes + 0.5, 0x1p62));
  words result = average_in_words(bytes);
  g_strlcat(result.text, " bytes", sizeof result.text);
  return result;
}

char *hitch_in_words(const capture *from, const play_findings *play, const hitch *slow) {
  const capture_worst_frame *frame = slow->frame;
  words memory = frame_time_in_words(slow->memory_ns);
  switch (slow->cause) {
    case CAUSE_MEMORY:
      return g_strdup_printf("Allocating, freeing and page faults took about %s more than usual.",
                             memory.text);
    case CAUSE_ALLOCATING_WORK:
      return g_strdup_printf("Memory took only about %s; the sites show what work was running.", memory.text);
    case CAUSE_COMPUTING:
      return g_strdup_printf("Not about memory: the game computed for %s, usually %s.",
                             frame_time_in_words(frame->cpu_ns).text,
                             frame_time_in_words(play->ordinary.cpu_ns).text);
    case CAUSE_PRESENTING:
      return g_strdup_printf("Not about memory: %s took %s.", from->play->source.bytes,
                             frame_time_in_words(frame->present_ns).text);
    case CAUSE_WAITING:
      return g_strdup_printf(
          "Not about memory: for %s the thread slept, or waited for a file, a lock or a core.",
          frame_time_in_words(frame->duration_ns - MIN(frame->cpu_ns, frame->duration_ns)).text);
    default:
      return g_strdup("Much like an ordinary frame.");
  }
}

static uint64_t stack_of(const page *sheet, uint64_t site) {
  return site_at(sheet->found->from, site)->stack;
}

static const char *frame_noun(const page *sheet) {
  return sheet->found->from->play->sliced ? "slice" : "frame";
}

static bool is_about_memory(const hitch *slow) {
  return slow->cause == CAUSE_MEMORY || slow->cause == CAUSE_ALLOCATING_WORK;
}

// Puts the worst frame, and those after it that stand out. Half of the room is kept for those that were about
// memory, so that a busy machine's stalls do not crowd them out.
static void put_hitches(page *sheet, guint most, void (*put_one)(page *, guint rank, const hitch *)) {
  const GArray *hitches = sheet->found->play->hitches;
  guint shown = 0;
  guint others = 0;
  for (guint index = 0; index < hitches->len && shown < most; index++) {
    const hitch *slow = &g_array_index(hitches, hitch, index);
    if (index && (slow->cause == CAUSE_NONE || (!is_about_memory(slow) && others >= most / 2))) continue;
    put_one(sheet, index + 1, slow);
    shown++;
    others += !is_about_memory(slow);
  }
}

static void put_culprit(page *sheet, const culprit *each, bool with_stack) {
  const capture_frame_site *did = each->did;
  bool mostly_freed = did->frees / 2 > did->allocations;
  amount size = mostly_freed ? (amount){did->freed_bytes, did->frees}
                             : (amount){did->allocated_bytes, did->allocations};
  put(sheet, PLAIN, "    %s ", mostly_freed ? "Freed" : "Allocated");
  put(sheet, STRONG, "%s", amount_in_words(size).text);
  put(sheet, PLAIN, " (usually %s) from ",
      average_in_words(mostly_freed ? each->usual_frees : each->usual_allocations).text);
  put_lead(sheet, stack_of(sheet, did->site));
  put_line(sheet, PLAIN, "%s", with_stack ? ":" : "");
  if (with_stack) put_stack(sheet, stack_of(sheet, did->site));
}

static void put_hitch_headline(page *sheet, const hitch *slow) {
  const capture_play *play = sheet->found->from->play;
  const capture_worst_frame *frame = slow->frame;
  put(sheet, PLAIN, "%s %s", frame_noun(sheet), number_in_words(frame->id - 1).text);
  if (play->sliced) {
    put(sheet, PLAIN, " made ");
    put(sheet, STRONG, "%s", count_in_words(frame->allocations + frame->frees, "call").text);
  } else {
    put(sheet, PLAIN, " took ");
    put(sheet, frame->duration_ns > play->budget_ns ? BAD : STRONG, "%s",
        frame_time_in_words(frame->duration_ns).text);
  }
}

static void put_hitch(page *sheet, guint rank, const hitch *slow) {
  const findings *found = sheet->found;
  const capture_worst_frame *frame = slow->frame;
  const capture_period *usual = &found->play->ordinary;
  put(sheet, STRONG, "F%-2u ", rank);
  put_hitch_headline(sheet, slow);
  put_line(sheet, PLAIN, ", %s into the run", time_in_words(frame->start_ns).text);
  g_autofree char *verdict = hitch_in_words(found->from, found->play, slow);
  put_line(sheet, PLAIN, "    %s", verdict);
  put(sheet, FAINT, "    %s (usually %s) of %s", count_in_words(frame->allocations, "allocation").text,
      number_in_words(usual->allocations).text, bytes_in_words(frame->allocated_bytes).text);
  put_line(sheet, FAINT, ", %s kept; %s; %s in slow paths", bytes_in_words(frame->kept_bytes).text,
           count_in_words(frame->faults, "page fault").text, frame_time_in_words(frame->slow_ns).text);
  guint count =
      sheet->full ? slow->culprits->len : is_about_memory(slow) * MIN(slow->culprits->len, CULPRITS_SHOWN);
  for (guint index = 0; index < count; index++)
    put_culprit(sheet, &g_array_index(slow->culprits, culprit, index), sheet->full || !index);
  end_line(sheet);
}

static void put_growth(page *sheet, guint rank, const growing_site *each) {
  put(sheet, STRONG, "G%-2u ", rank);
  put(sheet, BAD, "%s more a second", rate_in_words(each->bytes_per_second).text);
  put(sheet, PLAIN, " from ");
  put_lead(sheet, stack_of(sheet, each->held.site));
  end_line(sheet);
  put_line(sheet, PLAIN,
           "    %s a %s since about %s %s, up to %s:", rate_in_words(each->bytes_per_frame).text,
           frame_noun(sheet), frame_noun(sheet), number_in_words(each->first_frame).text,
           amount_in_words(each->held.size).text);
  put_stack(sheet, stack_of(sheet, each->held.site));
  end_line(sheet);
}

static void put_advice(page *sheet, const GPtrArray *uses, bool is_pool) {
  if (!uses->len) return;
  put_line(
      sheet, STRONG, "%s",
      is_pool
          ? "A pool (ph_pool) would suit these busy sites of one size:"
          : "A frame allocator (ph_frame) would suit these sites, whose blocks all die within their frame:");
  guint count = MIN(uses->len, sheet->full ? G_MAXUINT : MIN(sheet->top, ADVICE_SHOWN));
  for (guint index = 0; index < count; index++) {
    const capture_site_use *use = uses->pdata[index];
    put(sheet, PLAIN, "    %s a %s",
        average_in_words(play_per_frame(sheet->found->play, use->allocations)).text, frame_noun(sheet));
    if (is_pool) {
      put(sheet, PLAIN, " of %s, prewarm %s: ", bytes_in_words(use->only_size).text,
          number_in_words(use->peak_blocks).text);
    } else {
      put(sheet, PLAIN, ", at most %s: ", bytes_in_words(use->peak_frame_bytes).text);
    }
    put_lead_and_caller(sheet, stack_of(sheet, use->site));
    end_line(sheet);
    if (sheet->full) put_stack(sheet, stack_of(sheet, use->site));
  }
  if (count < uses->len)
    put_line(sheet, FAINT, "    and %s", count_in_words(uses->len - count, "more site").text);
  end_line(sheet);
}

void put_play(page *sheet) {
  const play_findings *play = sheet->found->play;
  put_hitches(sheet, sheet->top, put_hitch);
  for (guint index = 0; index < MIN(play->growing->len, sheet->top); index++)
    put_growth(sheet, index + 1, &g_array_index(play->growing, growing_site, index));
  put_omitted(sheet, play->growing->len, "slower site");
  put_advice(sheet, play->short_lived, false);
  put_advice(sheet, play->single_sized, true);
}

void put_frame_times(page *sheet) {
  const capture_play *play = sheet->found->from->play;
  words budget = frame_time_in_words(play->budget_ns);
  put_label(sheet, "frames");
  if (play->sliced) {
    put_line(sheet, PLAIN, "none found, so %s of %s by the timer; --frame-at can name a call that ends one",
             count_in_words(play->count, "slice").text, budget.text);
    return;
  }
  put_line(sheet, PLAIN, "%s, ended by %s", number_in_words(play->count).text, play->source.bytes);
  if (play->count < 2) return;
  put_label(sheet, "times");
  put(sheet, PLAIN, "median %s, 1%% low %s; ", frame_time_in_words(play->median_ns).text,
      frame_time_in_words(play->low_ns).text);
  put_line(sheet, play->over_budget ? BAD : GOOD, "%s over the budget of %s",
           play->over_budget ? number_in_words(play->over_budget).text : "none", budget.text);
}

static void put_ranked_hitch(page *sheet, guint rank, const hitch *slow) {
  put(sheet, PLAIN, "    F%-2u ", rank);
  put_hitch_headline(sheet, slow);
  if (!is_about_memory(slow)) {
    put(sheet, PLAIN, slow->cause == CAUSE_NONE ? ", much like any other" : ", not about memory");
  } else if (slow->culprits->len) {
    put(sheet, PLAIN, ": ");
    put_lead_and_caller(sheet, stack_of(sheet, g_array_index(slow->culprits, culprit, 0).did->site));
  } else {
    put(sheet, PLAIN, ", with %s", count_in_words(slow->frame->faults, "page fault").text);
  }
  end_line(sheet);
}

void put_play_summary(page *sheet) {
  const play_findings *play = sheet->found->play;
  put_frame_times(sheet);
  put_hitches(sheet, MIN(sheet->top, RANKED), put_ranked_hitch);
  put_label(sheet, "growing");
  if (!play->growing->len) put_line(sheet, GOOD, "nothing");
  if (play->growing->len) put_line(sheet, BAD, "%s", count_in_words(play->growing->len, "site").text);
  for (guint index = 0; index < MIN(play->growing->len, MIN(sheet->top, RANKED)); index++) {
    const growing_site *each = &g_array_index(play->growing, growing_site, index);
    put(sheet, PLAIN, "    G%-2u %s a second: ", index + 1, rate_in_words(each->bytes_per_second).text);
    put_lead_and_caller(sheet, stack_of(sheet, each->held.site));
    end_line(sheet);
  }
}
