// dlopen must search the RUNPATH of the program that called it, expand its $ORIGIN and report its own errors.
// Games find their bundled libraries so, and a wrapper makes itself the caller.
//
// flags: -Wl,--enable-new-dtags,-rpath,$ORIGIN

#include <dlfcn.h>

#include "case.h"

#define NAME "dlopen_searches_the_callers_runpath.so"

#ifdef PLUGIN

int answer = 42;

#else

static void expect_plugin(void *plugin, const char *how) {
  CHECK(plugin, "%s: %s", how, dlerror());
  CHECK(!dlerror(), "%s succeeded, but left an error", how);
  CHECK(*(int *)dlsym(plugin, "answer") == 42, "%s found something else", how);
  dlclose(plugin);
  CHECK(!dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD), "the plug-in stayed loaded after %s and dlclose",
        how);
}

int main(void) {
  for (int deep = 0; deep < 2; deep++) {
    int flags = RTLD_NOW | (deep ? RTLD_DEEPBIND : 0);
    expect_plugin(dlopen(NAME, flags), "dlopen by RUNPATH");
    expect_plugin(dlopen("$ORIGIN/" NAME, flags), "dlopen by $ORIGIN");
    expect_plugin(dlmopen(LM_ID_BASE, NAME, flags), "dlmopen by RUNPATH");
    CHECK(!dlopen("no_such_plugin.so", flags), "a missing plug-in was loaded");
    churn();
    const char *error = dlerror();
    CHECK(error && strstr(error, "no_such_plugin.so"), "dlerror says: %s", error ? error : "nothing");
  }
  return 0;
}

#endif
