# Programs with planted leaks, built as games are: optimised and without frame pointers.

PLANTED := $(BUILD)/tests/leaks
PLANTED_SOURCES := $(filter-out %/plugin.c,$(wildcard tests/leaks/*.c tests/leaks/*.cc))
PLANTED_FLAGS := -D_GNU_SOURCE -O2 -g -fomit-frame-pointer -Wall -Wextra -pthread $(addprefix -fno-builtin-,malloc calloc realloc free)
leaks_FIXTURES = $(patsubst tests/leaks/%,$(PLANTED)/%,$(basename $(PLANTED_SOURCES))) \
  $(PLANTED)/alpha.so $(PLANTED)/beta.so $(DROPIN_CASES)

# The loader's lazy binding, and gcc's own posix_memalign, leave pointers on the stack.
$(PLANTED)/fibers: PLANTED_FLAGS += -Wl,-z,now -fno-builtin

$(PLANTED)/%: tests/leaks/%.c tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CC) $(PLANTED_FLAGS) $< -o $@

$(PLANTED)/%: tests/leaks/%.cc tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CXX) $(PLANTED_FLAGS) $< -o $@

$(PLANTED)/beta.so: PLUGIN_FLAGS := -DNAME=beta_leak -DBYTES=2002
$(PLANTED)/%.so: tests/leaks/plugin.c tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CC) $(PLANTED_FLAGS) $(PLUGIN_FLAGS) -fPIC -shared $< -o $@
