#include "cli/frames/presenters.h"

#include <glib.h>

#include "cli/message.h"
#include "cli/preload.h"

#define FRAMES_LIBRARY_NAME "libpoolhall-frames.so"

// An implicit layer, unlike one that is asked for by name, cannot stop a game that is unable to load it.
static const char manifest[] =
    "{\"file_format_version\": \"1.1.0\", \"layer\": {\n"
    "  \"name\": \"VK_LAYER_POOLHALL_frames\", \"description\": \"Finds frames for poolhall\",\n"
    "  \"type\": \"GLOBAL\", \"api_version\": \"1.4.0\", \"implementation_version\": \"1\",\n"
    "  \"functions\": {\"vkNegotiateLoaderLayerInterfaceVersion\": \"poolhall_negotiate_layer\"},\n"
    "  \"disable_environment\": {\"DISABLE_VK_LAYER_POOLHALL_FRAMES\": \"1\"},\n"
    "  \"library_path\": \"" FRAMES_LIBRARY_NAME "\"}}\n";

static void offer_vulkan_layer(void) {
  g_autofree char *data = preload_own_folder("frames");
  g_autofree char *layers = preload_own_folder("frames/vulkan/implicit_layer.d");
  g_autofree char *path = g_build_filename(layers, "poolhall.json", NULL);
  g_autoptr(GError) error = NULL;
  if (!g_file_set_contents_full(path, manifest, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, &error))
    fail("%s", error->message);
  g_autofree char *before = g_strjoinv(":", (char **)g_get_system_data_dirs());
  g_autofree char *after = g_strjoin(":", before, data, NULL);
  g_setenv("XDG_DATA_DIRS", after, TRUE);
}

void presenters_watch(void) {
  g_autofree char *library = preload_find_file(FRAMES_LIBRARY_NAME);
  g_autofree char *name = preload_name(library);
  preload_add(name);
  offer_vulkan_layer();
}
