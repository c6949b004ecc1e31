#include "report/fuzz.h"

#include <zlib.h>

#include "cli/report/growth.h"
#include "cli/report/render.h"

GBytes *sealed(const void *records, size_t length) {
  GString *file = g_string_append_c(g_string_new(CAPTURE_MAGIC), CAPTURE_VERSION);
  g_string_append_len(file, records, (gssize)length);
  uint32_t checksum = GUINT32_TO_LE(crc32_z(0, (const Bytef *)file->str, file->len));
  g_string_append(g_string_append_len(file, (const char *)&checksum, sizeof checksum), CAPTURE_END_MARK);
  // A copy of the exact size lets AddressSanitizer see a read past the end.
  GBytes *exact = g_bytes_new(file->str, file->len);
  g_string_free(file, TRUE);
  return exact;
}

bool read_and_render(const void *records, size_t length) {
  static const char rules_text[] = "leak:libsound\nerror:^game+0x1200$\n";
  static renderer *const formats[] = {render_text, render_json,  render_folded, render_pprof,
                                      render_html, render_trace, render_csv,    render_frames_csv};
  g_autoptr(GBytes) file = sealed(records, length);
  g_autofree char *problem = NULL;
  g_autoptr(capture) from = capture_parse(file, &problem);
  if (!from) return false;
  g_autoptr(GArray) rules = suppressions_new();
  if (length % 3 == 0) suppressions_parse(rules, rules_text, sizeof rules_text - 1);
  g_autoptr(findings) found = findings_new(from, rules);
  option_values options = {.top = 10, .full = length % 2, .reachable = true, .gen_suppressions = true};
  FILE *nowhere = fopen("/dev/null", "w");
  for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) formats[index](nowhere, found, &options);
  growth_find(found, from);
  g_assert(found->growing->len == 0);
  render_text(nowhere, found, &options);
  fclose(nowhere);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
  read_and_render(bytes, length);
  return 0;
}
