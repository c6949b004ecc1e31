// Gives Lua a tag with a hard budget, so that a greedy script gets an error and the game goes on.

#include <lauxlib.h>
#include <lua.h>
#include <poolhall.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate(void *tag, void *block, size_t old_size, size_t size) {
  (void)old_size;
  if (size) return block ? realloc(block, size) : ph_tag_alloc(tag, size, 0);
  free(block);
  return NULL;
}

int main(void) {
  ph_tag *scripts = ph_tag_create(&(ph_tag_desc){.name = "scripts", .hard_budget = 1 << 20});
  lua_State *lua = lua_newstate(allocate, scripts);
  if (!lua) return 1;
  if (luaL_dostring(lua, "local all = {} while true do all[#all + 1] = {} end"))
    printf("the script stopped: %s\n", lua_tostring(lua, -1));
  lua_close(lua);
  printf("%zu bytes are left\n", ph_get_stats(scripts).in_use);
  return 0;
}
