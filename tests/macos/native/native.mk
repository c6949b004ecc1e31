# `make test` on a Mac. Linux's suites are of glibc, ELF and /proc, so these are the ones that run there.

NATIVE := $(BUILD)/tests/macos
NATIVE_FLAGS = $(CFLAGS) -Iinclude -Itests -Itests/macos/native -Wall -Wextra -fno-builtin
NATIVE_PROGRAMS := $(addprefix $(NATIVE)/,heap ends shapes shapes-frameless graph scenes missiles frame_loop)
NATIVE_UNITS := $(NATIVE)/options_test
LINK_LIBRARY = $(LIBRARY) -Wl,-rpath,@loader_path/../..
CMOCKA_FLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags cmocka))
CMOCKA_LIBRARIES = $(shell pkg-config --libs cmocka)

# The runner needs today's bash and GNU's timeout, nproc and realpath.
.PHONY: test test-programs
test:
	@pkg-config --exists glib-2.0 json-c cmocka && type gtimeout jq >/dev/null || \
	  { echo 'make test needs: brew install pkgconf glib json-c cmocka bash coreutils jq' >&2; false; }
	@$(MAKE) --silent test-programs
	@PATH="$$(brew --prefix coreutils)/libexec/gnubin:$$(brew --prefix)/bin:$$PATH" BUILD='$(BUILD)' \
	  tests/run $(NATIVE_UNITS) tests/macos/on_a_mac.sh

test-programs: all $(NATIVE_PROGRAMS) $(NATIVE_UNITS)

$(NATIVE)/%: tests/macos/native/%.c tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CC) $(NATIVE_FLAGS) $< -o $@

$(NATIVE)/%: tests/leaks/%.c tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CC) $(NATIVE_FLAGS) $< -o $@

$(NATIVE)/shapes-frameless: tests/leaks/shapes.c tests/leaks/planted.h
	@mkdir -p $(@D)
	$(CC) $(NATIVE_FLAGS) -fomit-frame-pointer $< -o $@

$(NATIVE)/%: docs/examples/%.c $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(NATIVE_FLAGS) $< $(LINK_LIBRARY) -o $@

$(NATIVE)/scenes: tests/engine/scenes.c tests/macos/native/malloc.h $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(NATIVE_FLAGS) $< $(LINK_LIBRARY) -o $@

$(NATIVE)/options_test: tests/unit/options_test.c src/options/options.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(NATIVE_FLAGS) $(CMOCKA_FLAGS) $^ $(CMOCKA_LIBRARIES) -o $@
