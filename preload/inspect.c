// glibc's calls that describe and tune the heap, answered for ours.

#include <errno.h>
#include <malloc.h>
#include <stdio.h>

#include "alias.h"
#include "heap/big_block.h"
#include "heap/heap.h"
#include "heap/stats.h"
#include "heap/upkeep.h"
#include "start.h"
#include "track/check/quarantine.h"

static struct mallinfo2 summarise(const heap_stats *stats) {
  size_t taken = stats->small_bytes + stats->medium_bytes;
  size_t held = min_size(quarantine_total(), taken);
  size_t in_use = taken - held;
  size_t unused = stats->pooled_bytes + stats->warm_bytes + held;
  return (struct mallinfo2){.arena = in_use + unused,
                            .hblks = stats->large_count,
                            .hblkhd = excess(stats->large_bytes, excess(quarantine_total(), held)),
                            .fsmblks = stats->pooled_bytes,
                            .uordblks = in_use,
                            .fordblks = unused,
                            .keepcost = stats->warm_bytes};
}

static struct mallinfo2 summary(void) {
  ensure_started();
  heap_stats stats = heap_get_stats();
  return summarise(&stats);
}

EXPORT struct mallinfo2 mallinfo2(void) {
  return summary();
}

// The figures wrap round as glibc's do; programs read them as unsigned.
EXPORT struct mallinfo mallinfo(void) {
  struct mallinfo2 wide = summary();
  return (struct mallinfo){.arena = (int)wide.arena,
                           .hblks = (int)wide.hblks,
                           .hblkhd = (int)wide.hblkhd,
                           .fsmblks = (int)wide.fsmblks,
                           .uordblks = (int)wide.uordblks,
                           .fordblks = (int)wide.fordblks,
                           .keepcost = (int)wide.keepcost};
}

EXPORT int malloc_trim(size_t pad) {
  (void)pad;
  ensure_started();
  return heap_trim();
}

// Real-time programs set these two to avoid faults. The others tune what only glibc's heap has.
EXPORT int mallopt(int parameter, int value) {
  if (parameter == M_TRIM_THRESHOLD) upkeep_keep_free(value < 0 ? SIZE_MAX : (size_t)value);
  if (parameter == M_MMAP_MAX) big_block_allow_mappings(value > 0);
  return 1;
}

// Scripts read this, so the labels are glibc's.
EXPORT void malloc_stats(void) {
  struct mallinfo2 info = summary();
  fprintf(stderr,
          "Arena 0:\nsystem bytes     = %10zu\nin use bytes     = %10zu\n"
          "Total (incl. mmap):\nsystem bytes     = %10zu\nin use bytes     = %10zu\n"
          "max mmap regions = %10zu\nmax mmap bytes   = %10zu\n",
          info.arena, info.uordblks, info.arena + info.hblkhd, info.uordblks + info.hblkhd, info.hblks,
          info.hblkhd);
}

static void print_totals(FILE *stream, const struct mallinfo2 *info, size_t pooled_blocks) {
  fprintf(
      stream,
      "<total type=\"fast\" count=\"%zu\" size=\"%zu\"/>\n<total type=\"rest\" count=\"%d\" size=\"%zu\"/>\n"
      "<system type=\"current\" size=\"%zu\"/>\n<system type=\"max\" size=\"%zu\"/>\n"
      "<aspace type=\"total\" size=\"%zu\"/>\n<aspace type=\"mprotect\" size=\"%zu\"/>\n",
      pooled_blocks, info->fsmblks, info->keepcost > 0, info->keepcost, info->arena, info->arena, info->arena,
      info->arena);
}

EXPORT int malloc_info(int flags, FILE *stream) {
  if (flags) return EINVAL;
  ensure_started();
  heap_stats stats = heap_get_stats();
  struct mallinfo2 info = summarise(&stats);
  size_t pooled_blocks = 0;
  fputs("<malloc version=\"1\">\n<heap nr=\"0\">\n<sizes>\n", stream);
  for (size_class cls = 1; cls < CLASS_COUNT; cls++) {
    size_t count = excess(stats.classes[cls].capacity, stats.classes[cls].in_use);
    size_t from = cls > 1 ? class_bytes(cls - 1) + 1 : 1;
    if (count)
      fprintf(stream, "  <size from=\"%zu\" to=\"%zu\" total=\"%zu\" count=\"%zu\"/>\n", from,
              class_bytes(cls), count * class_bytes(cls), count);
    pooled_blocks += count;
  }
  fputs("</sizes>\n", stream);
  print_totals(stream, &info, pooled_blocks);
  fprintf(stream, "</heap>\n<total type=\"mmap\" count=\"%zu\" size=\"%zu\"/>\n", info.hblks, info.hblkhd);
  print_totals(stream, &info, pooled_blocks);
  fputs("</malloc>\n", stream);
  return 0;
}

ALIAS(__libc_mallinfo, mallinfo);
ALIAS(__libc_mallopt, mallopt);
