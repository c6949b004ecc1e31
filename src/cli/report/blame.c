#include "cli/report/blame.h"

#include "cli/report/words.h"

static owner owner_of(const capture_module *module) {
  static const char *const runtimes[] = {
      "libc.so",  "libc-2.",  "libstdc++.so", "libc++.so",  "libc++abi.so", "libgcc_s.so", "libpthread.so",
      "libdl.so", "ld-linux", "ld-2.",        "linux-vdso", "linux-gate",   "libpoolhall", NULL};
  static const char *const macos_runtimes[] = {"/usr/lib/system/", "/usr/lib/libc++", "/usr/lib/dyld", NULL};
  static const char *const drivers[] = {"_dri.so",     "/libgallium", "/libGLX_", "/libEGL_",   "/libvulkan_",
                                        "/libnvidia-", "/libcuda.so", "/libdrm_", "/libamdvlk", NULL};
  static const char *const system_roots[] = {"/lib/",      "/lib32/",          "/lib64/",
                                             "/usr/lib/",  "/usr/lib32/",      "/usr/lib64/",
                                             "/run/host/", "/System/Library/", NULL};
  static const char *const steam_runtimes[] = {"/steam-runtime/", "/gameoverlayrenderer.so", NULL};
  const char *path = module->path.bytes;
  if (module->is_program) return OWNER_GAME;
  if (starts_with_any(file_name_of(path), runtimes) || starts_with_any(path, macos_runtimes))
    return OWNER_RUNTIME;
  if (holds_any(path, drivers)) return OWNER_DRIVER;
  if (starts_with_any(path, system_roots) && !strstr(path, "/games/")) return OWNER_SYSTEM;
  return holds_any(path, steam_runtimes) ? OWNER_SYSTEM : OWNER_GAME;
}

owner *blame_modules(const capture *from) {
  owner *owners = g_new0(owner, from->module_table->len);
  for (guint index = 0; index < from->module_table->len; index++)
    owners[index] = owner_of(module_at(from, index));
  return owners;
}

guint blame_system_module(const capture *from, const owner *owners, uint64_t stack) {
  guint answerable = 0;
  capture_frame frame;
  for (frame_cursor cursor = frames_of(from, stack); frame_next(&cursor, &frame);) {
    owner whose = owners[frame.module];
    if (whose == OWNER_GAME) return 0;
    // A driver gives the game handles, never its blocks, so who called it does not matter.
    if (whose == OWNER_DRIVER) return frame.module;
    if (!answerable || (owners[answerable] == OWNER_RUNTIME && whose == OWNER_SYSTEM))
      answerable = frame.module;
  }
  return answerable;
}

bool blame_is_plumbing(const source_frame *frame) {
  static const char *const scopes[] = {"std::",
                                       "__gnu_cxx::",
                                       "operator new",
                                       "operator delete",
                                       "boost::container::",
                                       "eastl::",
                                       "absl::",
                                       "alloc::",
                                       "FMemory::",
                                       "CowData<>::",
                                       "Memory::alloc_static",
                                       "Memory::realloc_static",
                                       "ph::",
                                       "ph_pool_",
                                       "ph_arena_",
                                       "ph_frame_",
                                       "ph_ring_",
                                       NULL};
  static const char *const wrappers[] = {"xmalloc",    "xcalloc",     "xrealloc",   "xstrdup",
                                         "MallocT<>",  "CallocT<>",   "ReallocT<>", "SDL_malloc",
                                         "SDL_calloc", "SDL_realloc", NULL};
  static const char *const headers[] = {"/usr/include/", "/include/c++/", "/rustc/", NULL};
  if (frame->file && holds_any(frame->file, headers)) return true;
  return frame->brief && (starts_with_any(frame->brief, scopes) || g_strv_contains(wrappers, frame->brief));
}

GArray *blame_calls(const capture *from, symbols *names, const owner *owners, uint64_t stack, bool thorough) {
  GArray *calls = g_array_new(FALSE, FALSE, sizeof(call));
  call each = {0};
  for (frame_cursor cursor = frames_of(from, stack); frame_next(&cursor, &each.frame);) {
    if (!thorough && owners[each.frame.module] != OWNER_GAME) {
      g_array_append_vals(calls, &(call){.frame = each.frame}, 1);
      continue;
    }
    const GArray *sources = symbols_sources(names, symbols_locate(names, each.frame));
    for (guint index = 0; index < sources->len; index++) {
      each.source = g_array_index(sources, source_frame, index);
      each.inlined = index + 1 < sources->len;
      g_array_append_val(calls, each);
    }
  }
  return calls;
}

char *blame_name(const capture *from, const call *each) {
  return each->source.function ? g_strdup(each->source.function) : address_in_words(from, each->frame);
}

guint blame_lead(const GArray *calls, const owner *owners) {
  guint best = 0;
  int best_score = 0;
  for (guint index = 0; index < calls->len; index++) {
    const call *each = &g_array_index(calls, call, index);
    owner whose = owners[each->frame.module];
    if (whose == OWNER_GAME && !blame_is_plumbing(&each->source)) return index;
    int score = (whose == OWNER_GAME) + (whose != OWNER_RUNTIME);
    if (score > best_score) best = index, best_score = score;
  }
  return best;
}
