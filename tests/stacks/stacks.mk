# The stack walker's unit tests, which replace malloc to take a stack at every allocation.

STACKS_SOURCES := $(wildcard src/track/stacks/*.c src/os/*.c src/os/linux/*.c) \
  src/heap/faults.c src/track/inner_locks.c tests/stacks/observer.c
STACKS_PLUGINS := $(UNIT)/stacks_plugin_small.so $(UNIT)/stacks_plugin_large.so
STACKS_FLAGS := -O2 -fPIC -fomit-frame-pointer -fno-optimize-sibling-calls -fno-builtin -Wl,-z,now

stacks_test_SOURCES := $(STACKS_SOURCES) $(STACKS_PLUGINS)
stacks_test_FLAGS := $(STACKS_FLAGS) -rdynamic
stacks_without_libunwind_test_SOURCES := $(STACKS_SOURCES)
stacks_without_libunwind_test_FLAGS := $(STACKS_FLAGS) -rdynamic -Wl,--wrap=dlopen

# The same code at the same addresses, with frames of two sizes.
FRAME_BYTES.small := 256
FRAME_BYTES.large := 1024
$(STACKS_PLUGINS): $(UNIT)/stacks_plugin_%.so: tests/stacks/plugin.c
	@mkdir -p $(@D)
	$(CC) $(TEST_FLAGS) $(CFLAGS) $(STACKS_FLAGS) -DFRAME_BYTES=$(FRAME_BYTES.$*) -shared -Wl,--build-id=sha1 -o $@ $<
