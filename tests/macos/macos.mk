# What Linux can test of the macOS port: the command as a Mac builds it, on Mach-O files, and the parts of the
# library that need no Mach call. scripts/link-for-macos links the rest.

include src/cli/darwin/sources.mk

MACOS := $(BUILD)/tests/macos
TEST_PACKAGE_GROUPS += macho
macos_FIXTURES = $(MACOS)/poolhall $(BUILD)/tests/report/forge

# The files that read Mach-O are built with sanitizers.
MACHO_SOURCES := $(filter-out %/system.c,$(filter src/cli/darwin/% src/os/darwin/%,$(DARWIN_COMMAND_SOURCES)))
MACOS_SHARED_SOURCES := $(filter-out src/cli/darwin/% src/os/darwin/%,$(DARWIN_COMMAND_SOURCES)) src/cli/linux/system.c

$(MACOS)/poolhall: tests/macos/pretend.c $(MACHO_SOURCES) $(MACOS_SHARED_SOURCES:%.c=$(BUILD)/command/%.o) \
  $(wildcard src/cli/darwin/*.h src/os/darwin/macho.h)
	@mkdir -p $(@D)
	ln -sf ../../libpoolhall.so $(@D)
	$(CC) $(TEST_FLAGS) $(COMMAND_FLAGS) -g $(SANITIZE.asan) $(SANITIZE.ubsan) -o $@ $(filter %.c %.o,$^) \
	  $(shell pkg-config --libs glib-2.0 json-c zlib) -lm -lstdc++

darwin_test_SOURCES = src/os/darwin/thread_local.c $(MACOS)/emulated.o $(HEAP_SOURCES:%.c=$(BUILD)/library/%.o)

# gcc has no such option.
$(MACOS)/emulated.o: tests/macos/emulated.c
	@mkdir -p $(@D)
	clang -O2 -fPIC -femulated-tls -c $< -o $@
