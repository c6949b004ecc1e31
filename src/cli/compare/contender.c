// Turns compare's --with, --variant and --only into the list of contenders.

#include "cli/compare/contender.h"

#include <string.h>

#include "cli/message.h"
#include "cli/preload.h"
#include "cli/variables.h"

static const struct {
  const char *name, *library;
} rivals[] = {{"jemalloc", "libjemalloc.so.2"},
              {"mimalloc", "libmimalloc.so.2"},
              {"mimalloc3", "libmimalloc.so.3"},
              {"tcmalloc", "libtcmalloc_minimal.so.4"}};

static void free_contender(void *entry) {
  contender *who = entry;
  g_free(who->name);
  g_free(who->library);
  g_strfreev(who->variables);
  g_free(who->failure);
  g_hash_table_unref(who->samples);
  g_free(who);
}

contender *contender_find(const GPtrArray *all, const char *name) {
  for (guint index = 0; index < all->len; index++) {
    contender *who = all->pdata[index];
    if (g_ascii_strcasecmp(who->name, name) == 0) return who;
  }
  return NULL;
}

// The user has asked for it by name, so it may no longer be left out in silence.
static contender *require(const GPtrArray *all, const char *name, const char *flag) {
  contender *who = contender_find(all, name);
  if (who) {
    who->is_optional = false;
    return who;
  }
  g_autofree char **known = g_new0(char *, all->len + 1);
  for (guint index = 0; index < all->len; index++) known[index] = ((contender *)all->pdata[index])->name;
  g_autofree char *list = g_strjoinv(", ", known);
  g_autofree char *hint = g_strconcat("; there are ", list, NULL);
  fail_usage("%s names %s, which is not a contender%s", flag, name, did_you_mean(name, known, hint));
}

static contender *add(GPtrArray *all, const char *name, const char *library) {
  if (!*name || strchr(name, ','))
    fail_usage("a contender cannot be called \"%s\"; give it another NAME=", name);
  if (contender_find(all, name)) fail_usage("two contenders are called %s; give one another NAME=", name);
  contender *who = g_new0(contender, 1);
  who->name = g_strdup(name);
  who->library = g_strdup(library);
  who->variables = g_new0(char *, 1);
  who->samples = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
  g_ptr_array_add(all, who);
  return who;
}

static void add_variables(contender *who, char **variables) {
  g_autoptr(GStrvBuilder) joined = g_strv_builder_new();
  g_strv_builder_addv(joined, (const char **)who->variables);
  g_strv_builder_addv(joined, (const char **)variables);
  g_strfreev(who->variables);
  who->variables = g_strv_builder_end(joined);
}

// A path is made absolute, since the command may change folder. Any other name is left to the loader.
static char *locate(const char *library) {
  if (g_file_test(library, G_FILE_TEST_IS_REGULAR)) return g_canonicalize_filename(library, NULL);
  if (!*library || strchr(library, '/')) fail_usage("--with names \"%s\", which is not a file", library);
  return g_strdup(library);
}

// "/opt/libsnmalloc.so.1" gives "snmalloc".
static char *name_after(const char *library) {
  g_autofree char *file = g_path_get_basename(library);
  char *suffix = strstr(file, ".so");
  if (suffix) *suffix = '\0';
  return g_strdup(g_str_has_prefix(file, "lib") && file[3] ? file + 3 : file);
}

static void add_library(GPtrArray *all, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  bool is_named = parts[0] && parts[1] && !g_file_test(text, G_FILE_TEST_EXISTS);
  g_autofree char *library = locate(is_named ? parts[1] : text);
  g_autofree char *name = is_named ? g_strdup(g_strstrip(parts[0])) : name_after(text);
  contender *namesake = contender_find(all, name);
  if (is_named && namesake && namesake->is_optional) g_ptr_array_remove(all, namesake);
  add(all, !is_named && namesake ? text : name, library);
}

static void add_variant(GPtrArray *all, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, "=", 2);
  g_auto(GStrv) words = NULL;
  if (!parts[0] || !parts[1] || !g_shell_parse_argv(g_strstrip(parts[1]), NULL, &words, NULL))
    fail_usage("--variant cannot be \"%s\": expected NAME=BASE VAR=VALUE...", text);
  for (char **word = words + 1; *word; word++) {
    if (**word == '=' || !strchr(*word, '='))
      fail_usage("--variant %s has \"%s\": expected VAR=VALUE", parts[0], *word);
  }
  variables_refuse_wrong(words + 1);
  const contender *base = require(all, words[0], "--variant");
  contender *who = add(all, g_strstrip(parts[0]), base->library);
  add_variables(who, base->variables);
  add_variables(who, words + 1);
}

static void keep_only(GPtrArray *all, char **lists) {
  g_autofree char *list = g_strjoinv(",", lists);
  g_auto(GStrv) names = g_strsplit(list, ",", -1);
  guint kept = 0;
  for (char **name = names; *name; name++) {
    if (!*g_strstrip(*name)) continue;
    guint index = 0;
    g_ptr_array_find(all, require(all, *name, "--only"), &index);
    if (index >= kept) g_ptr_array_insert(all, (int)kept++, g_ptr_array_steal_index(all, index));
  }
  if (kept == 0) fail_usage("--only needs names, as in --only glibc,poolhall");
  g_ptr_array_set_size(all, (int)kept);
}

GPtrArray *contenders_choose(const contender_choices *choices) {
  GPtrArray *all = g_ptr_array_new_with_free_func(free_contender);
  add(all, "glibc", NULL);
  g_autofree char *ours = preload_find_library();
  add_variables(add(all, "poolhall", ours), choices->poolhall_settings);
  for (size_t index = 0; index < G_N_ELEMENTS(rivals); index++)
    add(all, rivals[index].name, rivals[index].library)->is_optional = true;
  for (char **text = choices->libraries; text && *text; text++) add_library(all, *text);
  for (char **text = choices->variants; text && *text; text++) add_variant(all, *text);
  if (choices->only) keep_only(all, choices->only);
  return all;
}

void contender_add_sample(contender *who, const char *measure, double value) {
  GArray *samples = g_hash_table_lookup(who->samples, measure);
  if (!samples) {
    samples = g_array_new(FALSE, FALSE, sizeof value);
    g_hash_table_insert(who->samples, (char *)g_intern_string(measure), samples);
  }
  g_array_append_val(samples, value);
}

const GArray *contender_samples(const contender *who, const char *measure) {
  return who->failure ? NULL : g_hash_table_lookup(who->samples, measure);
}
